//! Integer operators, and expressions as text.

/// From loosest to tightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Prec {
    Or,
    And,
    Compare,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Term,
    Cast,
    Unary,
    Power,
    Atom,
}

impl Prec {
    pub const COUNT: usize = Self::Atom as usize + 1;

    /// The bytes that brackets add to an expression which binds so, when it stands in `slot`.
    pub fn brackets_in(self, slot: Self) -> usize {
        if self < slot { 2 } else { 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Op {
    Power,
    Negate,
    Invert,
    Multiply,
    /// Rounds down.
    Divide,
    Modulo,
    /// Rounds toward zero.
    Quotient,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitXor,
    BitOr,
    Less,
    AtMost,
    Equal,
    Unequal,
    /// The left operand if it is zero, or else the right.
    And,
    Or,
}

impl Op {
    pub fn prec(self) -> Prec {
        use Op::*;
        match self {
            Power => Prec::Power,
            Negate | Invert => Prec::Unary,
            Multiply | Divide | Modulo | Quotient | Remainder => Prec::Term,
            Add | Subtract => Prec::Sum,
            ShiftLeft | ShiftRight => Prec::Shift,
            BitAnd => Prec::BitAnd,
            BitXor => Prec::BitXor,
            BitOr => Prec::BitOr,
            Less | AtMost | Equal | Unequal => Prec::Compare,
            And => Prec::And,
            Or => Prec::Or,
        }
    }

    /// How tightly an operand must bind. A unary operator has its operand on the right.
    pub fn slot(self, side: Side) -> Prec {
        match (self.prec(), side) {
            (Prec::Power, Side::Left) => Prec::Atom,
            (Prec::Power | Prec::Unary, _) => Prec::Unary,
            (Prec::Compare, _) => Prec::BitOr,
            (prec, Side::Left) => prec,
            (Prec::Term, _) => Prec::Cast,
            (Prec::Sum, _) => Prec::Term,
            (Prec::Shift, _) => Prec::Sum,
            (Prec::BitAnd, _) => Prec::Shift,
            (Prec::BitXor, _) => Prec::BitAnd,
            (Prec::BitOr, _) => Prec::BitXor,
            (Prec::And, _) => Prec::Compare,
            _ => Prec::And,
        }
    }

    pub fn is_unary(self) -> bool {
        self.prec() == Prec::Unary
    }

    pub fn is_keyword(self) -> bool {
        self.prec() <= Prec::And
    }

    pub fn commutes(self) -> bool {
        use Op::*;
        matches!(
            self,
            Multiply | Add | BitAnd | BitXor | BitOr | Equal | Unequal
        )
    }

    /// `None` for an error, a fraction or an overflow.
    #[inline]
    pub fn apply(self, left: i64, right: i64) -> Option<i64> {
        let rounds_down = || left % right != 0 && left ^ right < 0;
        match self {
            Self::Power => left.checked_pow(right.try_into().ok()?),
            Self::Negate => right.checked_neg(),
            Self::Invert => Some(!right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide => Some(left.checked_div(right)? - i64::from(rounds_down())),
            Self::Modulo => Some(left.checked_rem(right)? + if rounds_down() { right } else { 0 }),
            Self::Quotient => left.checked_div(right),
            Self::Remainder => left.checked_rem(right),
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::ShiftLeft if left == 0 => (right >= 0).then_some(0),
            Self::ShiftLeft => (0..63)
                .contains(&right)
                .then(|| left.checked_mul(1 << right))?,
            Self::ShiftRight => (right >= 0).then(|| left >> right.min(63)),
            Self::BitAnd => Some(left & right),
            Self::BitXor => Some(left ^ right),
            Self::BitOr => Some(left | right),
            Self::Less => Some((left < right).into()),
            Self::AtMost => Some((left <= right).into()),
            Self::Equal => Some((left == right).into()),
            Self::Unequal => Some((left != right).into()),
            Self::And => Some(if left == 0 { left } else { right }),
            Self::Or => Some(if left == 0 { right } else { left }),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub fn other(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }

    /// Left and right, given what is on this side and what is on the other.
    pub fn arrange<T>(self, this: T, other: T) -> (T, T) {
        match self {
            Self::Left => (this, other),
            Self::Right => (other, this),
        }
    }
}

/// An expression as source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    pub text: String,
    pub prec: Prec,
}

impl Piece {
    pub fn new(text: impl ToString, prec: Prec) -> Self {
        let text = text.to_string();
        Self { text, prec }
    }

    pub fn number(value: i64) -> Self {
        Self::new(value, if value < 0 { Prec::Unary } else { Prec::Atom })
    }

    /// In brackets if `slot` needs them.
    pub fn at(&self, slot: Prec) -> String {
        if self.prec < slot {
            format!("({})", self.text)
        } else {
            self.text.clone()
        }
    }
}

/// Whether a keyword before `text` needs a space.
pub fn starts_with_word(text: &str) -> bool {
    text.starts_with(is_in_word)
}

/// Whether a keyword after `text` needs a space. `0or` would start an octal number.
pub fn ends_with_word(text: &str) -> bool {
    let token = &text[text.trim_end_matches(is_in_word).len()..];
    token == "0" || !token.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// A language's integers.
#[derive(Clone, Debug)]
pub struct Arithmetic {
    /// With their spellings, tightest first.
    pub operators: Vec<(Op, &'static str)>,
    /// The least and greatest value, if there is any limit.
    pub range: Option<(i64, i64)>,
    pub widest_shift: i32,
    /// If not, only a whole answer can be a comparison, and an answer that is a test must be one.
    pub truth_is_a_number: bool,
}

impl Arithmetic {
    pub fn spelling(&self, op: Op) -> Option<&'static str> {
        let found = self.operators.iter().find(|(known, _)| *known == op);
        found.map(|(_, spelling)| *spelling)
    }

    pub fn holds(&self, value: i64) -> bool {
        (self.range).is_none_or(|(least, greatest)| (least..=greatest).contains(&value))
    }

    pub fn apply(&self, op: Op, left: i64, right: i64) -> Option<i64> {
        let is_too_wide = op.prec() == Prec::Shift && right > self.widest_shift.into();
        (op.apply(left, right)).filter(|value| !is_too_wide && self.holds(*value))
    }

    /// A unary operator ignores `left`.
    pub fn print(&self, op: Op, left: &Piece, right: &Piece) -> Piece {
        let spelling = self.spelling(op).expect("an operator of this language");
        let mut text = String::new();
        if !op.is_unary() {
            text = left.at(op.slot(Side::Left));
        }
        let right = right.at(op.slot(Side::Right));
        let space = |is_needed| {
            if op.is_keyword() && is_needed {
                " "
            } else {
                ""
            }
        };
        text.push_str(space(ends_with_word(&text)));
        text.extend([spelling, space(starts_with_word(&right)), &right]);
        Piece::new(text, op.prec())
    }
}
