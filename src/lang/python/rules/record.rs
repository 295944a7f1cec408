//! A rule's record, and the ways in which a rule is applied.

use super::{Cx, Edit, Spot};
use crate::core::rule::{Phase, RuleId};
use crate::lang::python::syntax::ast::{Block, Expr, Slot, Stmt};

pub type Rule = crate::core::rule::Rule<Action>;

/// Offers other spellings of an expression. The shortest is taken if it is shorter.
pub type ExprRule = fn(&Expr, Slot, &Cx) -> Vec<Expr>;

/// Offers edits to the statements that start at the first given, which run to the block's end.
pub type StmtRule = fn(&[Stmt], &Spot, &Cx) -> Vec<Edit>;

/// Edits the module as it sees fit, asking [`Cx::admits`] at each place.
pub type Pass = fn(&mut Block, &mut Cx);

type Examples = &'static [(&'static str, &'static str)];

#[derive(Clone, Copy)]
pub struct Action {
    pub finder: Finder,
    /// What the rule may cost before the last phase, since it lets others save more. No rule
    /// undoes one that has any.
    pub promise: isize,
}

#[derive(Clone, Copy)]
pub enum Finder {
    Expr(ExprRule),
    Stmt(StmtRule),
    Identities(&'static [&'static str]),
    /// It has its places in the schedule, or in the driver.
    Whole,
}

const fn record(id: RuleId, finder: Finder, summary: &'static str, examples: Examples) -> Rule {
    Rule {
        id,
        phase: Phase::Simplify,
        summary,
        examples,
        action: Action { finder, promise: 0 },
    }
}

pub const fn expr(name: &'static str, find: ExprRule, summary: &'static str, of: Examples) -> Rule {
    record(RuleId::safe(name), Finder::Expr(find), summary, of)
}

pub const fn stmt(name: &'static str, find: StmtRule, summary: &'static str, of: Examples) -> Rule {
    record(RuleId::safe(name), Finder::Stmt(find), summary, of)
}

pub const fn identities(
    name: &'static str,
    lines: &'static [&'static str],
    summary: &'static str,
    of: Examples,
) -> Rule {
    record(RuleId::safe(name), Finder::Identities(lines), summary, of)
}

pub const fn whole(id: RuleId, phase: Phase, summary: &'static str, of: Examples) -> Rule {
    Rule {
        phase,
        ..record(id, Finder::Whole, summary, of)
    }
}

impl Rule {
    pub const fn bold(mut self) -> Self {
        self.id.bold = true;
        self
    }

    pub const fn last(mut self) -> Self {
        self.phase = Phase::Finish;
        self
    }

    pub const fn promising(mut self, bytes: isize) -> Self {
        self.action.promise = bytes;
        self
    }

    pub fn is_local(&self) -> bool {
        !matches!(self.action.finder, Finder::Whole)
    }

    pub fn on_expr(&self, expr: &Expr, slot: Slot, cx: &Cx) -> Vec<Expr> {
        match self.action.finder {
            Finder::Expr(find) => find(expr, slot, cx),
            Finder::Identities(_) => super::identity::offers(self.id.name, expr, cx),
            _ => vec![],
        }
    }

    pub fn on_stmts(&self, stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
        match self.action.finder {
            Finder::Stmt(find) => find(stmts, spot, cx),
            _ => vec![],
        }
    }
}
