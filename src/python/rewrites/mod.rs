//! Every rewrite, in the order of a round.

pub(super) mod context;
mod idioms;
pub(super) mod local;
#[cfg(test)]
pub(super) mod testing;

use super::ast::{Block, Expr, Slot, Stmt};
use crate::shrink::Rewrite;

pub use context::Cx;
pub use local::{Edit, Spot, Tail};

/// Offers other spellings of an expression. The shortest is taken if it is shorter.
pub type ExprRule = fn(&Expr, Slot, &Cx) -> Vec<Expr>;

/// Offers edits to the statements that start at the first given, which run to the block's end.
pub type StmtRule = fn(&[Stmt], &Spot, &Cx) -> Vec<Edit>;

/// Edits the module as it sees fit, asking [`Cx::admits`] at each place.
pub type Pass = fn(&mut Block, &mut Cx);

pub const EXPR_RULES: &[(Rewrite, ExprRule)] = &[];

pub const STMT_RULES: &[(Rewrite, StmtRule)] = &[];

/// Run once, before the rounds.
pub const CLEANING: &[(Rewrite, Pass)] = &[];

/// Run once, before the last rounds of the rules, in which [`Cx::finishing`] is set.
pub const LATE: &[(Rewrite, Pass)] = &[(idioms::RETYPE, idioms::cheaper_types)];

/// Run once, after the rounds. They hide from other rewrites what they touch.
pub const FINISHING: &[(Rewrite, Pass)] = &[];

/// Run in each round, before the rules.
pub const PASSES: &[(Rewrite, Pass)] = &[];
