//! The idioms of golf: other spellings of an expression or of a few statements, each offered only
//! where the types are known to allow it.

mod arithmetic;
mod assignments;
mod bold;
mod branches;
mod branchless;
mod choices;
mod comparisons;
mod comprehensions;
mod counting;
mod endings;
mod fold;
mod functions;
mod gathering;
mod headers;
mod iterables;
mod lists;
mod logic;
mod loops;
mod mappings;
mod patterns;
mod phrases;
mod printing;
mod queues;
pub mod records;
mod retype;
mod rows;
mod safety;
pub mod shapes;
mod tables;
#[cfg(test)]
pub mod testing;
mod text;
mod words;

use std::cell::Cell;

use super::Cx;
use crate::lang::python::syntax::ast::{Expr, Fit, Slot, Use};

pub use fold::Constant;
pub use phrases::{PHRASES, shared_phrases};
pub use retype::{RETYPE, cheaper_types};
pub use words::{JOIN_WORDS, join_words};

const TEST: Slot = Slot::new(Use::Test, Fit::NAMED).after(true);

/// The first of the shortest.
fn shortest(forms: impl IntoIterator<Item = Expr>, slot: Slot, cx: &Cx) -> Option<Expr> {
    forms
        .into_iter()
        .min_by_key(|form| cx.size.expr(form, slot))
}

/// A new node as the safe rules would leave it, so that an offer that holds it is priced fairly.
fn polished(mut expr: Expr, slot: Slot, cx: &Cx) -> Expr {
    /// Rules polish what they build in turn; past this depth they wait for the next round.
    const DEEPEST: u32 = 3;
    thread_local!(static DEPTH: Cell<u32> = const { Cell::new(0) });
    let depth = DEPTH.get();
    if depth >= DEEPEST {
        return expr;
    }
    DEPTH.set(depth + 1);
    loop {
        let safe = cx.expr_rules.iter().filter(|rule| !rule.id.bold);
        let mut size = None;
        let offers = safe
            .flat_map(|rule| rule.on_expr(&expr, slot, cx))
            .filter(|offer| {
                cx.size.expr(offer, slot) < *size.get_or_insert_with(|| cx.size.expr(&expr, slot))
                    && (cx.may_be_slower() || cx.keeps_growth(&expr, offer, slot))
            });
        match shortest(offers, slot, cx) {
            Some(shorter) => expr = shorter,
            None => break,
        }
    }
    DEPTH.set(depth);
    expr
}
