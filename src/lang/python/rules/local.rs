//! Walks the tree from the leaves up, and takes whichever offer of the local rules saves most.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::growth::SLOWER;
use super::{Cx, Rule};
use crate::core::rule::RuleId;
use crate::lang::python::analysis::consumes_argument;
use crate::lang::python::syntax::ast::{Block, Expr, Slot, Stmt, StmtKind, Use};

/// Replaces the first `replaces` statements that the rule was given.
pub struct Edit {
    pub replaces: usize,
    pub with: Block,
}

/// What follows when control runs off the end of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tail {
    /// The program ends.
    Exit,
    Return,
    Continue,
    /// More code runs.
    Other,
}

/// Where in the program a run of statements stands.
#[derive(Clone, Copy, Debug)]
pub struct Spot<'a> {
    /// The earlier statements of the same block.
    pub before: &'a [Stmt],
    pub tail: Tail,
    pub depth: usize,
    pub in_function: bool,
    /// The nearest scope is a class body, which lambdas and comprehensions cannot see.
    pub in_class: bool,
    /// A loop of the same scope encloses it.
    pub in_loop: bool,
    /// A `try` or `with` of the same scope encloses it, so code may run on after it raises.
    pub guarded: bool,
    /// The block is the `else` of an `if`, where a lone `if` is spelt `elif`.
    pub is_else: bool,
}

impl Spot<'static> {
    pub const MODULE: Self = Self {
        before: &[],
        tail: Tail::Exit,
        depth: 0,
        in_function: false,
        in_class: false,
        in_loop: false,
        guarded: false,
        is_else: false,
    };

    /// Calls `visit` with each block of `stmt` and its spot.
    pub fn visit_blocks(
        self,
        stmt: &mut Stmt,
        is_last: bool,
        visit: &mut dyn FnMut(&mut Block, Self),
    ) {
        let inside = self.inside(stmt, is_last);
        let mut nth = 0;
        stmt.blocks_mut(&mut |inner| {
            visit(inner, inside(nth));
            nth += 1;
        });
    }

    /// The spot of each block of `stmt`, by its place in the order of [`Stmt::blocks`].
    pub fn inside(self, stmt: &Stmt, is_last: bool) -> impl Fn(usize) -> Self + use<> {
        let tail = if is_last { self.tail } else { Tail::Other };
        let plain = Self {
            tail,
            depth: self.depth + 1,
            is_else: false,
            ..self
        };
        let scope = Self {
            depth: plain.depth,
            ..Self::MODULE
        };
        let guarded = Self {
            guarded: true,
            tail: Tail::Other,
            ..plain
        };
        let (first, rest) = match &stmt.kind {
            StmtKind::If(..) => (
                plain,
                Self {
                    is_else: true,
                    ..plain
                },
            ),
            StmtKind::While(..) | StmtKind::For(_) => (
                Self {
                    tail: Tail::Continue,
                    in_loop: true,
                    ..plain
                },
                plain,
            ),
            StmtKind::With(_) => (guarded, guarded),
            StmtKind::Try(attempt) => {
                let rest = if attempt.finally.is_empty() && !attempt.is_star {
                    plain
                } else {
                    guarded
                };
                let tail = if attempt.orelse.is_empty() {
                    rest.tail
                } else {
                    Tail::Other
                };
                (Self { tail, ..guarded }, rest)
            }
            StmtKind::Match(..) => (
                Self {
                    depth: plain.depth + 1,
                    ..plain
                },
                Self {
                    depth: plain.depth + 1,
                    ..plain
                },
            ),
            StmtKind::Def(_) => (
                Self {
                    tail: Tail::Return,
                    in_function: true,
                    ..scope
                },
                scope,
            ),
            _ => (
                Self {
                    tail: Tail::Other,
                    in_class: true,
                    guarded: self.guarded,
                    ..scope
                },
                scope,
            ),
        };
        move |index| if index == 0 { first } else { rest }
    }
}

pub fn run(module: &mut Block, cx: &mut Cx) {
    cx.infer_types(module);
    block(module, Spot::MODULE, cx);
}

/// Calls `visit` with every block, each after those inside it.
pub fn each_block(module: &mut Block, visit: &mut dyn FnMut(&mut Block, Spot<'static>)) {
    fn descend(
        stmts: &mut Block,
        spot: Spot<'static>,
        visit: &mut dyn FnMut(&mut Block, Spot<'static>),
    ) {
        let (depth, count) = (spot.depth - usize::from(is_elif(stmts, spot)), stmts.len());
        for (index, stmt) in stmts
            .iter_mut()
            .enumerate()
            .filter(|(_, stmt)| stmt.is_compound())
        {
            Spot { depth, ..spot }.visit_blocks(stmt, index + 1 == count, &mut |inner, spot| {
                descend(inner, spot, visit)
            });
        }
        visit(stmts, spot);
    }
    descend(module, Spot::MODULE, visit);
}

fn is_elif(block: &[Stmt], spot: Spot) -> bool {
    spot.is_else
        && matches!(
            block,
            [Stmt {
                kind: StmtKind::If(..),
                ..
            }]
        )
}

fn block(stmts: &mut Block, spot: Spot<'static>, cx: &mut Cx) {
    let depth = spot.depth - usize::from(is_elif(stmts, spot));
    let count = stmts.len();
    let mut tall = FxHashSet::default();
    for (index, stmt) in stmts.iter_mut().enumerate() {
        let (at, mut is_tall) = (stmt.at, false);
        stmt.exprs_mut(&mut |expr, slot| {
            is_tall |= expression(expr, slot, false, at, cx) > TALLEST
        });
        tall.extend(is_tall.then_some(at));
        Spot { depth, ..spot }.visit_blocks(stmt, index + 1 == count, &mut |inner, spot| {
            block(inner, spot, cx)
        });
    }
    let mut rest = VecDeque::from(std::mem::take(stmts));
    while !rest.is_empty() {
        let here = Spot {
            before: stmts,
            ..spot
        };
        let is_near_tall = rest.iter().take(2).any(|stmt| tall.contains(&stmt.at));
        match (!is_near_tall)
            .then(|| best_edit(rest.make_contiguous(), &here, cx))
            .flatten()
        {
            Some(edit) => {
                tall.extend(
                    edit.with
                        .iter()
                        .filter(|stmt| has_tall(stmt))
                        .map(|stmt| stmt.at),
                );
                rest.drain(..edit.replaces);
                edit.with
                    .into_iter()
                    .rev()
                    .for_each(|stmt| rest.push_front(stmt));
                // The statement before may now combine with what was made.
                stmts
                    .pop()
                    .into_iter()
                    .for_each(|stmt| rest.push_front(stmt));
            }
            None => stmts.extend(rest.pop_front()),
        }
    }
}

impl Cx<'_> {
    /// The rule that must answer for an offer, or `None` if none may. `is_consumed` if the code
    /// around only iterates the value.
    pub fn vet(
        &self,
        rule: &Rule,
        old: &Expr,
        new: &Expr,
        slot: Slot,
        is_consumed: bool,
    ) -> Option<RuleId> {
        match () {
            () if rule.id.bold => Some(rule.id),
            () if !self.may_replace(old, new, slot, is_consumed) => None,
            () if self.keeps_growth(old, new, slot) => Some(rule.id),
            () => self.may_be_slower().then_some(SLOWER),
        }
    }

    pub fn vet_stmts(&self, rule: &Rule, old: &[Stmt], new: &[Stmt]) -> Option<RuleId> {
        match () {
            () if rule.id.bold => Some(rule.id),
            () if !self.may_replace_stmts(old, new) => None,
            () if self.keeps_growth_of_stmts(old, new) => Some(rule.id),
            () => self.may_be_slower().then_some(SLOWER),
        }
    }
}

/// Takes the offer that saves most among those that the gate lets through.
fn choose<T>(
    mut offers: Vec<(isize, &Rule, T)>,
    place: impl FnOnce() -> u64,
    vet: impl Fn(&Rule, &T, &Cx) -> Option<RuleId>,
    cx: &mut Cx,
) -> Option<T> {
    let promise = |rule: &Rule| {
        if cx.is_finishing() {
            0
        } else {
            rule.action.promise
        }
    };
    offers.retain(|offer| offer.0 + promise(offer.1) > 0);
    if offers.is_empty() {
        return None;
    }
    offers.sort_by_key(|(saved, rule, _)| (-saved, rule.id.bold));
    let place = place();
    offers.into_iter().find_map(|(saved, rule, offer)| {
        let credited = vet(rule, &offer, cx).filter(|&id| cx.admits(id, place))?;
        cx.ledger.credit(credited, saved);
        Some(offer)
    })
}

fn best_edit(rest: &[Stmt], spot: &Spot, cx: &mut Cx) -> Option<Edit> {
    let mut offers = Vec::new();
    for &rule in &cx.stmt_rules {
        for edit in rule.on_stmts(rest, spot, cx) {
            let (old, after) = rest.split_at(edit.replaces);
            offers.push((spot.saving(old, &edit.with, after, cx), rule, edit));
        }
    }
    let vet =
        |rule: &Rule, edit: &Edit, cx: &Cx| cx.vet_stmts(rule, &rest[..edit.replaces], &edit.with);
    choose(offers, || rest[0].at.into(), vet, cx)
}

impl Spot<'_> {
    /// What is gained by putting `new` for `old`, between [`Self::before`] and `after`.
    pub fn saving(&self, old: &[Stmt], new: &[Stmt], after: &[Stmt], cx: &Cx) -> isize {
        let has_compound = |stmts: &[Stmt]| stmts.iter().any(Stmt::is_compound);
        // The rest of the block matters only if the edit could change how it opens.
        let always_indented = has_compound(old) == has_compound(new)
            || self.depth == 0
            || has_compound(after)
            || self.before.iter().rev().any(Stmt::is_compound);
        let alone = self.before.is_empty() && after.is_empty();
        let cost = |stmts: &[Stmt]| {
            if alone && is_elif(stmts, *self) {
                return "\nel".len() + self.depth - 1 + cx.size.stmts(stmts, self.depth - 1);
            }
            let heading = if alone && self.is_else {
                "\nelse:".len() + self.depth - 1
            } else {
                0
            };
            if alone && stmts.is_empty() {
                return usize::from(!self.is_else && self.depth > 0);
            }
            let gap = |left: Option<&Stmt>, right: Option<&Stmt>| match (left, right) {
                (Some(left), Some(right)) if left.is_compound() || right.is_compound() => {
                    1 + self.depth
                }
                (Some(_), Some(_)) => 1,
                _ => 0,
            };
            let (left, right) = (self.before.last(), after.first());
            let gaps = if stmts.is_empty() {
                gap(left, right)
            } else {
                gap(left, stmts.first()) + gap(stmts.last(), right)
            };
            let indented = has_compound(stmts) || always_indented && !alone;
            let opening = if indented && self.depth > 0 {
                1 + self.depth
            } else {
                0
            };
            heading + opening + gaps + cx.size.stmts(stmts, self.depth)
        };
        cost(old).cast_signed() - cost(new).cast_signed()
    }
}

/// Rules look at all that is under a node, so they would take too long on a taller one.
const TALLEST: usize = 40;

pub fn has_tall(stmt: &Stmt) -> bool {
    let mut found = false;
    stmt.exprs(&mut |expr, _| found |= is_tall(expr));
    found
}

pub fn is_tall(expr: &Expr) -> bool {
    exceeds(expr, TALLEST)
}

/// Taller than any that rules make of two that are not tall.
pub fn is_towering(expr: &Expr) -> bool {
    exceeds(expr, 2 * TALLEST)
}

fn exceeds(expr: &Expr, height: usize) -> bool {
    let mut found = false;
    expr.children(Slot::VALUE, &mut |part, _| {
        found = found || height == 0 || exceeds(part, height - 1)
    });
    found
}

/// Returns the height of the expression.
fn expression(expr: &mut Expr, slot: Slot, is_consumed: bool, at: u32, cx: &mut Cx) -> usize {
    if slot.usage == Use::Fixed {
        return 0;
    }
    // What a field can hold depends on the quotes around it, so an f-string is priced whole.
    let original = matches!(expr, Expr::FString(_)).then(|| (expr.clone(), cx.fired));
    let (mut height, consumes) = (0, consumes_argument(expr));
    expr.children_mut(slot, &mut |child, slot| {
        height = height.max(1 + expression(child, slot, consumes, at, cx))
    });
    if let Some((original, fired)) = original
        && cx.fired > fired
        && cx.size.expr(expr, slot) > cx.size.expr(&original, slot)
    {
        *expr = original;
    }
    if height > TALLEST {
        return height;
    }
    loop {
        let mut offers = Vec::new();
        let mut size = None;
        for &rule in &cx.expr_rules {
            for offer in rule.on_expr(expr, slot, cx) {
                let size = *size.get_or_insert_with(|| cx.size.expr(expr, slot));
                offers.push((
                    size.cast_signed() - cx.size.expr(&offer, slot).cast_signed(),
                    rule,
                    offer,
                ));
            }
        }
        let place = || u64::from(at) << 32 | FxBuildHasher.hash_one(&*expr) >> 32;
        let vet = |rule: &Rule, offer: &Expr, cx: &Cx| cx.vet(rule, expr, offer, slot, is_consumed);
        match choose(offers, place, vet, cx) {
            Some(shorter) => *expr = shorter,
            None => return height,
        }
    }
}
