//! Short ways to make nodes and to ask what they are.

use num_bigint::{BigInt, Sign};

use super::{
    BinOp, CmpOp, Expr, Ident, LogicOp, Name, Param, ParamKind, Part, Stmt, StmtKind, UnaryOp,
    VarId,
};

impl Expr {
    /// Whether a set display of these items has an order that depends on their being constants.
    pub fn are_frozen(items: &[Self]) -> bool {
        // Text is ordered by a hash seed, and a few small numbers by size.
        fn is_numeric(expr: &Expr) -> bool {
            match expr {
                Expr::Int(_) | Expr::Bool(_) | Expr::Float(_) | Expr::Imaginary(_) => true,
                Expr::Unary(_, operand) => is_numeric(operand),
                Expr::Binary(left, _, right) => is_numeric(right) && is_numeric(left),
                Expr::Tuple(items) => items.iter().all(is_numeric),
                _ => false,
            }
        }
        let is_small = |item: &Self| matches!(item.as_i64(), Some(0..8));
        items.len() > 2
            && items.iter().all(is_numeric)
            && !(items.len() < 5 && items.iter().all(is_small))
    }

    pub fn builtin(name: Ident) -> Self {
        Self::Name(Name::plain(name))
    }

    pub fn int(value: impl Into<BigInt>) -> Self {
        match value.into().into_parts() {
            (Sign::Minus, magnitude) => Self::unary(UnaryOp::Neg, Self::Int(magnitude)),
            (_, magnitude) => Self::Int(magnitude),
        }
    }

    pub fn str(text: &str) -> Self {
        Self::Str(text.chars().map(u32::from).collect())
    }

    /// An f-string, or a plain string if it has no field.
    pub fn fstring(parts: Vec<Part>) -> Self {
        let mut parts = Part::joined(parts);
        match &mut parts[..] {
            [] => Self::Str(Vec::new()),
            [Part::Text(text)] => Self::Str(std::mem::take(text)),
            _ => Self::FString(parts),
        }
    }

    pub fn unary(op: UnaryOp, operand: Self) -> Self {
        Self::Unary(op, Box::new(operand))
    }

    pub fn binary(left: Self, op: BinOp, right: Self) -> Self {
        Self::Binary(Box::new(left), op, Box::new(right))
    }

    pub fn compare(left: Self, op: CmpOp, right: Self) -> Self {
        Self::Compare(Box::new(left), vec![(op, right)])
    }

    /// Joins one operand or more, flattening those that have the same operator.
    pub fn logic(op: LogicOp, operands: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for operand in operands {
            match operand {
                Self::Logic(inner, items) if inner == op => flat.extend(items),
                other => flat.push(other),
            }
        }
        if flat.len() == 1 {
            flat.remove(0)
        } else {
            Self::Logic(op, flat)
        }
    }

    pub fn conditional(test: Self, then: Self, otherwise: Self) -> Self {
        Self::If(Box::new(test), Box::new(then), Box::new(otherwise))
    }

    pub fn call(callee: Self, args: Vec<Self>) -> Self {
        Self::Call(Box::new(callee), args, Vec::new())
    }

    pub fn attribute(object: Self, name: Ident) -> Self {
        Self::Attribute(Box::new(object), name)
    }

    pub fn subscript(object: Self, index: Self) -> Self {
        Self::Subscript(Box::new(object), Box::new(index))
    }

    pub fn starred(value: Self) -> Self {
        Self::Starred(Box::new(value))
    }

    /// Moves the expression out, leaving `None`.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::None)
    }

    pub fn as_name(&self) -> Option<Name> {
        match self {
            Self::Name(name) => Some(*name),
            _ => None,
        }
    }

    /// The name of the builtin that this surely is.
    pub fn as_builtin(&self) -> Option<Ident> {
        self.as_name()
            .filter(|name| name.id == VarId::BUILTIN)
            .map(|name| name.text)
    }

    /// An integer literal, with its sign.
    pub fn as_i64(&self) -> Option<i64> {
        match self {
            Self::Int(value) => value.try_into().ok(),
            Self::Unary(UnaryOp::Neg, operand) if matches!(**operand, Self::Int(_)) => {
                operand.as_i64().map(|value| -value)
            }
            _ => None,
        }
    }

    /// A string literal that holds no lone surrogate.
    pub fn as_string(&self) -> Option<String> {
        match self {
            Self::Str(text) => text.iter().map(|&point| char::from_u32(point)).collect(),
            _ => None,
        }
    }

    /// The callee and arguments of a call with no keyword and no star.
    pub fn as_call(&self) -> Option<(&Self, &[Self])> {
        match self {
            Self::Call(callee, args, keywords)
                if keywords.is_empty() && !args.iter().any(Self::is_starred) =>
            {
                Some((callee, args))
            }
            _ => None,
        }
    }

    pub fn is_starred(&self) -> bool {
        matches!(self, Self::Starred(_))
    }

    /// A number with or without a sign, a string, bytes, `None`, a boolean or `...`.
    pub fn is_literal(&self) -> bool {
        match self {
            Self::None | Self::Ellipsis | Self::Bool(_) | Self::Str(_) | Self::Bytes(_) => true,
            Self::Unary(UnaryOp::Neg, operand) => operand.is_number(),
            _ => self.is_number(),
        }
    }

    fn is_number(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Float(_) | Self::Imaginary(_))
    }
}

impl Part {
    /// The same parts with no empty text and no two texts in a row.
    pub fn joined(parts: Vec<Self>) -> Vec<Self> {
        let mut joined = Vec::with_capacity(parts.len());
        for part in parts {
            match (joined.last_mut(), part) {
                (_, Self::Text(text)) if text.is_empty() => {}
                (Some(Self::Text(before)), Self::Text(text)) => before.extend(text),
                (_, part) => joined.push(part),
            }
        }
        joined
    }
}

impl Param {
    pub fn plain(name: Name) -> Self {
        Self {
            name,
            kind: ParamKind::Plain,
            annotation: None,
            default: None,
        }
    }
}

impl Stmt {
    /// Another statement from the same place in the input.
    pub fn with(&self, kind: StmtKind) -> Self {
        Self { at: self.at, kind }
    }

    /// It has a block, so it needs a line of its own.
    pub fn is_compound(&self) -> bool {
        use StmtKind::{Class, Def, For, If, Match, Try, While, With};
        matches!(
            self.kind,
            If(..) | While(..) | For(_) | With(_) | Try(_) | Match(..) | Def(_) | Class(_)
        )
    }

    /// The variable and value of `name = value`.
    pub fn as_definition(&self) -> Option<(Name, &Expr)> {
        match &self.kind {
            StmtKind::Assign(targets, value) => match targets[..] {
                [Expr::Name(name)] => Some((name, value)),
                _ => None,
            },
            _ => None,
        }
    }
}
