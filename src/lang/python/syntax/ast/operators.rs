//! Operators, their spelling and how tightly they bind.

use super::Expr;

/// From loosest to tightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Prec {
    /// Lambdas and conditional expressions.
    Test,
    Or,
    And,
    Not,
    Compare,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Term,
    Unary,
    Power,
    Await,
    Atom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinOp {
    Add,
    Sub,
    Mul,
    MatMul,
    Div,
    FloorDiv,
    Mod,
    Pow,
    Shl,
    Shr,
    BitOr,
    BitXor,
    BitAnd,
}

impl BinOp {
    pub fn text(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Sub => "-",
            Self::Mul => "*",
            Self::MatMul => "@",
            Self::Div => "/",
            Self::FloorDiv => "//",
            Self::Mod => "%",
            Self::Pow => "**",
            Self::Shl => "<<",
            Self::Shr => ">>",
            Self::BitOr => "|",
            Self::BitXor => "^",
            Self::BitAnd => "&",
        }
    }

    pub fn prec(self) -> Prec {
        match self {
            Self::Add | Self::Sub => Prec::Sum,
            Self::Mul | Self::MatMul | Self::Div | Self::FloorDiv | Self::Mod => Prec::Term,
            Self::Pow => Prec::Power,
            Self::Shl | Self::Shr => Prec::Shift,
            Self::BitOr => Prec::BitOr,
            Self::BitXor => Prec::BitXor,
            Self::BitAnd => Prec::BitAnd,
        }
    }

    /// What the left and right operands must bind at least as tightly as.
    pub fn operand_precs(self) -> (Prec, Prec) {
        let right = match self.prec() {
            Prec::Power => return (Prec::Await, Prec::Unary),
            Prec::BitOr => Prec::BitXor,
            Prec::BitXor => Prec::BitAnd,
            Prec::BitAnd => Prec::Shift,
            Prec::Shift => Prec::Sum,
            Prec::Sum => Prec::Term,
            _ => Prec::Unary,
        };
        (self.prec(), right)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Neg,
    Pos,
    Invert,
    Not,
}

impl UnaryOp {
    pub fn text(self) -> &'static str {
        match self {
            Self::Neg => "-",
            Self::Pos => "+",
            Self::Invert => "~",
            Self::Not => "not",
        }
    }

    pub fn prec(self) -> Prec {
        if self == Self::Not {
            Prec::Not
        } else {
            Prec::Unary
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CmpOp {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Is,
    IsNot,
    In,
    NotIn,
}

impl CmpOp {
    pub fn text(self) -> &'static str {
        match self {
            Self::Eq => "==",
            Self::Ne => "!=",
            Self::Lt => "<",
            Self::Le => "<=",
            Self::Gt => ">",
            Self::Ge => ">=",
            Self::Is => "is",
            Self::IsNot => "is not",
            Self::In => "in",
            Self::NotIn => "not in",
        }
    }

    /// The operator, if it is spelt in letters.
    pub fn keyword(self) -> Option<Word> {
        match self {
            Self::Is | Self::IsNot => Some(Word::Is),
            Self::In => Some(Word::In),
            Self::NotIn => Some(Word::NotIn),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LogicOp {
    And,
    Or,
}

impl LogicOp {
    pub fn text(self) -> &'static str {
        self.keyword().text()
    }

    pub fn prec(self) -> Prec {
        match self {
            Self::And => Prec::And,
            Self::Or => Prec::Or,
        }
    }

    pub fn keyword(self) -> Word {
        match self {
            Self::And => Word::And,
            Self::Or => Word::Or,
        }
    }
}

/// A keyword that can follow an expression. It is one byte, since every walk passes one along.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    And,
    As,
    Else,
    For,
    If,
    In,
    Is,
    NotIn,
    Or,
}

impl Word {
    pub fn text(self) -> &'static str {
        match self {
            Self::And => "and",
            Self::As => "as",
            Self::Else => "else",
            Self::For => "for",
            Self::If => "if",
            Self::In => "in",
            Self::Is => "is",
            Self::NotIn => "not in",
            Self::Or => "or",
        }
    }
}

impl Expr {
    /// Tuples, `:=` and `yield` follow rules of their own, which [`super::Fit`] knows.
    pub fn prec(&self) -> Prec {
        match self {
            Self::Lambda(..) | Self::If(..) => Prec::Test,
            Self::Logic(op, _) => op.prec(),
            Self::Unary(op, _) => op.prec(),
            Self::Compare(..) => Prec::Compare,
            Self::Binary(_, op, _) => op.prec(),
            Self::Await(_) => Prec::Await,
            _ => Prec::Atom,
        }
    }
}
