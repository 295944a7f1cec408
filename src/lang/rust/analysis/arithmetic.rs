//! Which operations on numbers can panic.

use crate::lang::rust::edit::Context;
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::precedence::Precedence;
use crate::lang::rust::syntax::{Node, literal};

impl<'t> Context<'t> {
    pub(super) fn may_overflow(&self, operation: Node<'t>) -> bool {
        let is_arithmetic = match operation.operator() {
            STAR => operation.kind() == BIN_EXPR,
            PLUS | MINUS | SLASH | PERCENT | SHL | SHR => true,
            EQ | AMPEQ | PIPEEQ | CARETEQ => false,
            _ => operation.kind() == BIN_EXPR && Precedence::of(operation) == Precedence::Assign,
        };
        let is_float = |operand: Node<'t>| {
            operand.operator() == FLOAT_NUMBER || self.type_is(operand, |ty| ty.peeled().is_float())
        };
        let divisor = operation.exprs().last().and_then(literal::integer);
        let divides_safely = !self.program.silences_checks
            && divisor.is_some_and(|(value, _)| match operation.operator() {
                SLASH | PERCENT => value > 0,
                SHR => value < 32 || self.is_screened,
                _ => false,
            });
        is_arithmetic
            && !divides_safely
            && !self.is_sound_constant(operation)
            && !operation.exprs().any(is_float)
    }

    /// A constant that does not panic. The compiler refuses one that would, but it has not yet
    /// seen those that inlining has just put together.
    pub fn is_sound_constant(&self, expr: Node) -> bool {
        let has_floats = || expr.holds(&[FLOAT_NUMBER]);
        self.is_constant(expr)
            && (self.is_screened || expr.kind() == LITERAL || has_floats() || value(expr).is_some())
    }
}

/// The value of arithmetic on integers, if no step leaves an `i32` or takes too much from a number
/// that could be unsigned.
fn value(expr: Node) -> Option<i32> {
    let expr = expr.without_parentheses();
    if expr.kind() == PREFIX_EXPR {
        return value(expr.expr().filter(|_| expr.operator() == MINUS)?)?.checked_neg();
    }
    let Some([left, right]) = expr.operands() else {
        return literal::integer(expr)?.0.try_into().ok();
    };
    let (left, right) = (value(left)?, value(right)?);
    match expr.operator() {
        PLUS => left.checked_add(right),
        MINUS => left
            .checked_sub(right)
            .filter(|rest| *rest >= 0 || left < 0),
        STAR => left.checked_mul(right),
        SLASH => left.checked_div(right),
        PERCENT => left.checked_rem(right),
        SHL => left.checked_mul(2i32.checked_pow(right.try_into().ok()?)?),
        _ => None,
    }
}
