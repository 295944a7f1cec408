//! The brackets that the grammar does not need and a reader does.

use super::Printer;
use crate::lang::python::syntax::ast::{BinOp, Expr, Fit, Prec};

impl Printer {
    /// The fit of an operand of `parent`, which the grammar would take from `prec` up.
    pub(super) fn operand(&self, parent: &Expr, operand: &Expr, prec: Prec) -> Fit {
        let is_plain = !self.style.brackets || reads_plainly(parent, operand);
        Fit::at(if is_plain { prec } else { Prec::Atom })
    }
}

/// What is taught at school, and chains of one operator.
fn reads_plainly(parent: &Expr, operand: &Expr) -> bool {
    if let (Expr::Binary(_, outer, _), Expr::Binary(_, inner, _)) = (parent, operand)
        && outer == inner
    {
        return !matches!(outer, BinOp::Pow | BinOp::Mod);
    }
    match (parent.prec(), operand.prec()) {
        (Prec::Unary | Prec::Power, Prec::Power) => false,
        (_, Prec::Unary | Prec::Power | Prec::Await | Prec::Atom) => true,
        (Prec::Sum | Prec::Compare, Prec::Sum | Prec::Term) => true,
        (Prec::Or, Prec::And) | (Prec::Test, Prec::Test) => false,
        (Prec::Test | Prec::Or | Prec::And, _) => true,
        (Prec::Not, Prec::Not) => true,
        _ => false,
    }
}
