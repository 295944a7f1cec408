//! What the form of an expression alone says of its value.

use crate::lang::python::syntax::ast::{BinOp, CompKind, Expr, UnaryOp};

/// An expression whose value is plainly a number that needs no error to compute.
fn is_safe_arithmetic(expr: &Expr) -> bool {
    match expr {
        Expr::Int(_) | Expr::Bool(_) => true,
        Expr::Unary(_, operand) => is_safe_arithmetic(operand),
        Expr::Binary(
            left,
            BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::BitAnd | BinOp::BitOr | BinOp::BitXor,
            right,
        ) => is_safe_arithmetic(right) && is_safe_arithmetic(left),
        Expr::Binary(
            left,
            BinOp::Pow | BinOp::Shl | BinOp::Shr | BinOp::FloorDiv | BinOp::Mod,
            right,
        ) => matches!(right.as_i64(), Some(1..=4096)) && is_safe_arithmetic(left),
        _ => false,
    }
}

fn is_safe_real(expr: &Expr) -> bool {
    let is_divisor = |divisor: &Expr| {
        matches!(divisor, Expr::Float(value) if value.0 > 0.0)
            || divisor.as_i64().is_some_and(|value| value != 0)
    };
    match expr {
        Expr::Float(_) => true,
        Expr::Unary(UnaryOp::Neg, operand) => is_safe_real(operand),
        Expr::Binary(left, BinOp::Add | BinOp::Sub | BinOp::Mul, right) => {
            is_safe_real(right) && is_safe_real(left)
        }
        Expr::Binary(left, BinOp::Div, right) => is_divisor(right) && is_safe_real(left),
        _ => expr.as_i64().is_some(),
    }
}

fn is_constant_text(expr: &Expr) -> bool {
    match expr {
        Expr::Str(_) => true,
        Expr::Binary(left, BinOp::Add, right) => is_constant_text(right) && is_constant_text(left),
        Expr::Binary(left, BinOp::Mul, right) => {
            right.as_i64().is_some_and(|count| count < 1 << 20) && is_constant_text(left)
        }
        _ => false,
    }
}

impl Expr {
    /// Its value is immutable and always the same, and computing it cannot fail.
    pub fn is_constant(&self) -> bool {
        match self {
            Self::Tuple(items) => items.iter().all(Self::is_constant),
            _ => {
                self.is_literal()
                    || is_safe_arithmetic(self)
                    || is_safe_real(self)
                    || is_constant_text(self)
            }
        }
    }

    /// Iterating its value runs no code and uses nothing up.
    pub(super) fn is_container(&self) -> bool {
        match self {
            Self::Str(_)
            | Self::Bytes(_)
            | Self::FString(_)
            | Self::Tuple(_)
            | Self::List(_)
            | Self::Set(_)
            | Self::Dict(_)
            | Self::Binary(..) => true,
            Self::Comp(comp) => comp.kind != CompKind::Generator,
            Self::Subscript(_, index) => matches!(**index, Self::Slice(_)),
            Self::Call(callee, ..) => match **callee {
                Self::Attribute(_, method) => matches!(
                    method,
                    "split" | "lower" | "upper" | "strip" | "items" | "keys" | "values"
                ),
                _ => matches!(
                    callee.as_builtin(),
                    Some("range" | "str" | "list" | "tuple" | "set" | "sorted" | "input")
                ),
            },
            _ => false,
        }
    }
}
