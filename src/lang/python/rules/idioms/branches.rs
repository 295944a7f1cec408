//! `if` statements.

use super::logic::negated;
use super::shapes::{
    always_jumps, as_expression, edit, has_jump, mentions, replace, without_facts,
};
use super::{TEST, polished};
use crate::lang::python::rules::{Cx, Edit, Spot, Tail};
use crate::lang::python::syntax::ast::{
    Block, Expr, For, LogicOp, Name, Stmt, StmtKind, walk_exprs, walk_stmts,
};

/// Rules that take in the rest of a block look no further, which keeps them linear.
const LONGEST_REST: usize = 24;

pub fn as_if(stmt: &Stmt) -> Option<(&Expr, &Block, &Block)> {
    match &stmt.kind {
        StmtKind::If(test, then, otherwise) => Some((test, then, otherwise)),
        _ => None,
    }
}

fn branch(test: &Expr, then: &[Stmt], otherwise: &[Stmt]) -> StmtKind {
    StmtKind::If(test.clone(), then.to_vec(), otherwise.to_vec())
}

/// Dropping `block` changes nothing about the scope that holds it.
fn is_removable(block: &[Stmt]) -> bool {
    let mut removable = true;
    walk_stmts(block, &mut |stmt| {
        removable &= !matches!(stmt.kind, StmtKind::Global(_) | StmtKind::Nonlocal(_))
    });
    walk_exprs(block, &mut |expr, _| {
        removable &= !matches!(expr, Expr::Yield(_) | Expr::YieldFrom(_))
    });
    removable
}

/// `if n<0:raise E` → nothing, where `n` can't be negative
pub fn decided(stmts: &[Stmt], _: &Spot, cx: &Cx) -> Vec<Edit> {
    let (test, then, otherwise) = match &stmts[0].kind {
        StmtKind::If(test, then, otherwise) => (test, &then[..], &otherwise[..]),
        StmtKind::Assert(test, _) => (test, &[][..], &stmts[..1]),
        _ => return vec![],
    };
    let (kept, dropped) = match cx.types.of(test).truth() {
        Some(true) => (then, otherwise),
        Some(false) => (otherwise, then),
        None => return vec![],
    };
    let still_run = (!cx.is_harmless(test)).then(|| stmts[0].with(StmtKind::Expr(test.clone())));
    let is_assertion = matches!(stmts[0].kind, StmtKind::Assert(..));
    if is_removable(dropped) && !(is_assertion && still_run.is_some()) {
        vec![edit(1, still_run.into_iter().chain(kept.to_vec()))]
    } else {
        vec![]
    }
}

/// `if a:\n if b:X` → `if a and b:X`, `if a:X\nelif b:X` → `if a or b:X`
pub fn merged(stmts: &[Stmt], _: &Spot, cx: &Cx) -> Vec<Edit> {
    let Some((test, then, otherwise)) = as_if(&stmts[0]) else {
        return vec![];
    };
    let both = |op, first: Expr, second: &Expr| {
        polished(Expr::logic(op, [first, second.clone()]), TEST, cx)
    };
    let lone_if = |block: &'_ [Stmt]| {
        if let [only] = block {
            as_if(only)
                .map(|(test, then, otherwise)| (test.clone(), then.clone(), otherwise.clone()))
        } else {
            None
        }
    };
    let mut offers = Vec::new();
    if let Some((inner, body, rest)) = lone_if(then).filter(|inner| inner.2 == *otherwise) {
        offers.push(replace(
            stmts,
            1,
            branch(
                &both(LogicOp::And, test.clone(), &inner),
                &body,
                &without_facts(&rest),
            ),
        ));
    }
    if let [
        Stmt {
            kind: StmtKind::If(second, body, rest),
            ..
        },
    ] = &otherwise[..]
    {
        if body == then {
            offers.push(replace(
                stmts,
                1,
                branch(
                    &both(LogicOp::Or, test.clone(), second),
                    &without_facts(body),
                    rest,
                ),
            ));
        } else if rest == then {
            offers.push(replace(
                stmts,
                1,
                branch(
                    &both(LogicOp::And, negated(test, cx), second),
                    body,
                    &without_facts(rest),
                ),
            ));
        }
    }
    if let Some((second, body, rest)) = stmts.get(1).and_then(as_if)
        && otherwise.is_empty()
        && body == then
        && always_jumps(then)
    {
        offers.push(replace(
            stmts,
            2,
            branch(
                &both(LogicOp::Or, test.clone(), second),
                &without_facts(body),
                rest,
            ),
        ));
    }
    offers
}

/// `if c:return\nelse:X` → `if c:return\nX`, and the branches in their other order
pub fn reordered(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    let Some((test, then, otherwise)) = as_if(&stmts[0]) else {
        return vec![];
    };
    // Each arm of a chain would copy and price all the later ones.
    let mut arms = std::iter::successors(otherwise.first().and_then(as_if), |arm| {
        as_if(arm.2.first()?)
    });
    if arms.nth(LONGEST_REST).is_some() {
        return vec![];
    }
    let rest = &stmts[1..];
    let guard = |test: &Expr, body: &[Stmt], after: &[Stmt]| {
        [&[stmts[0].with(branch(test, body, &[]))], after].concat()
    };
    // The jump that running off the end of this block amounts to.
    let leaving = match spot.tail {
        Tail::Return => Some(StmtKind::Return(None)),
        Tail::Continue => Some(StmtKind::Continue),
        _ => None,
    };
    let ended = |block: &[Stmt], at_end: bool| match &leaving {
        _ if always_jumps(block) => Some(block.to_vec()),
        Some(jump) if at_end => Some([block, &[stmts[0].with(jump.clone())]].concat()),
        _ => None,
    };
    let unended = |block: &[Stmt]| match block.split_last() {
        Some((last, before)) if Some(&last.kind) == leaving.as_ref() => Some(before.to_vec()),
        Some((last, before))
            if spot.tail == Tail::Exit
                && cx.ends_with_module()
                && !spot.guarded
                && matches!(
                    as_expression(last).and_then(Expr::as_builtin_call),
                    Some(("exit", []))
                ) =>
        {
            Some(before.to_vec())
        }
        _ => None,
    };
    let mut offers = Vec::new();
    if !otherwise.is_empty() || rest.is_empty() && then.iter().any(Stmt::is_compound) {
        let opposite = negated(test, cx);
        offers.push(replace(stmts, 1, branch(&opposite, otherwise, then)));
        offers.extend(
            ended(then, rest.is_empty()).map(|then| edit(1, guard(test, &then, otherwise))),
        );
        offers.extend(
            ended(otherwise, rest.is_empty())
                .map(|otherwise| edit(1, guard(&opposite, &otherwise, then))),
        );
    } else if always_jumps(then) && (1..=LONGEST_REST).contains(&rest.len()) {
        let opposite = negated(test, cx);
        if let Some(then) = unended(then) {
            offers.push(replace(stmts, stmts.len(), branch(test, &then, rest)));
            offers.push(replace(stmts, stmts.len(), branch(&opposite, rest, &then)));
        }
        if let Some(rest) = ended(rest, true) {
            offers.push(edit(
                stmts.len(),
                guard(&opposite, &rest, &unended(then).unwrap_or(then.clone())),
            ));
        }
    }
    offers
}

/// Takes a statement that both branches start or end with out of the `if`.
pub fn hoisted(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    let Some((test, then, otherwise)) = as_if(&stmts[0]) else {
        return vec![];
    };
    let mut offers = Vec::new();
    let rebuilt = |then: &[Stmt], otherwise: &[Stmt]| {
        stmts[0].with(match then {
            [] if otherwise.is_empty() => StmtKind::Expr(test.clone()),
            [] => branch(&negated(test, cx), otherwise, then),
            _ => branch(test, then, otherwise),
        })
    };
    let shared = then
        .iter()
        .rev()
        .zip(otherwise.iter().rev())
        .take_while(|(first, second)| first == second)
        .count();
    if shared > 0 {
        let (own, tail) = then.split_at(then.len() - shared);
        offers.push(edit(
            1,
            [rebuilt(own, &otherwise[..otherwise.len() - shared])]
                .into_iter()
                .chain(without_facts(tail)),
        ));
    }
    // `if c:A;return x` and then `B;return x`
    if let (Some((last, own)), Some((same, between))) = (then.split_last(), stmts[1..].split_last())
        && otherwise.is_empty()
        && last == same
        && always_jumps(then)
        && between.len() <= LONGEST_REST
    {
        offers.push(edit(
            stmts.len(),
            [rebuilt(own, between)]
                .into_iter()
                .chain(without_facts(std::slice::from_ref(last))),
        ));
    }
    if let ([first, then @ ..], [same, otherwise @ ..]) = (&then[..], &otherwise[..])
        && first == same
        && let first = without_facts(std::slice::from_ref(first)).remove(0)
        && can_precede(&first, test, spot, cx)
    {
        offers.push(edit(1, [first, rebuilt(then, otherwise)]));
    }
    offers
}

/// `if c:A;x=a\nelse:x=0` → `x=0\nif c:A;x=a`, and likewise for the `else` of a loop
pub fn preset(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    let default = |block: &[Stmt]| match block {
        [only] => only
            .as_definition()
            .filter(|(name, value)| value.is_constant() && cx.is_private(*name) && !spot.guarded)
            .map(|found| found.0),
        _ => None,
    };
    let moved = |default: &[Stmt], rest: StmtKind| {
        edit(1, without_facts(&[default[0].clone(), stmts[0].with(rest)]))
    };
    let mut offers = Vec::new();
    match &stmts[0].kind {
        StmtKind::If(test, then, otherwise) => {
            let fits = |block: &[Stmt], body| {
                default(block).is_some_and(|name| !test.mentions(name) && overwrites(body, name))
            };
            if fits(otherwise, then) {
                offers.push(moved(otherwise, branch(test, then, &[])));
            }
            if fits(then, otherwise) {
                offers.push(moved(then, branch(&negated(test, cx), otherwise, &[])));
            }
        }
        StmtKind::For(each)
            if default(&each.orelse).is_some_and(|name| sets_on_break(each, name)) =>
        {
            let bare = For {
                orelse: vec![],
                ..(**each).clone()
            };
            offers.push(moved(&each.orelse, StmtKind::For(Box::new(bare))));
        }
        _ => {}
    }
    offers
}

/// Every path through `block` sets the variable before it reads it or leaves.
fn overwrites(block: &[Stmt], name: Name) -> bool {
    first_touch(block, name) == Some(true)
}

/// Whether every path sets the variable first. `None` if none mentions it or leaves.
fn first_touch(block: &[Stmt], name: Name) -> Option<bool> {
    block.chunks(1).find_map(|stmt| {
        let leaves = || {
            let jumps = [StmtKind::Break, StmtKind::Continue];
            jumps.iter().any(|jump| has_jump(stmt, jump))
        };
        match &stmt[0].kind {
            StmtKind::If(test, ..) if test.mentions(name) => Some(false),
            StmtKind::If(_, then, otherwise) => {
                match [then, otherwise].map(|branch| first_touch(branch, name)) {
                    [None, None] => None,
                    touches => Some(touches == [Some(true); 2]),
                }
            }
            _ if !mentions(stmt, name) && !leaves() => None,
            StmtKind::For(each) => {
                Some(sets_on_break(each, name) && overwrites(&each.orelse, name))
            }
            _ => {
                let definition = stmt[0].as_definition();
                Some(definition.is_some_and(|(own, value)| own == name && !value.mentions(name)))
            }
        }
    })
}

/// The loop uses the variable only to set it just before each `break`.
fn sets_on_break(each: &For, name: Name) -> bool {
    fn holds(block: &[Stmt], name: Name) -> bool {
        let (rest, ends_well) = match block {
            [rest @ .., set, last] if last.kind == StmtKind::Break => {
                (rest, overwrites(std::slice::from_ref(set), name))
            }
            _ => (block, true),
        };
        ends_well
            && rest.chunks(1).all(|stmt| match &stmt[0].kind {
                StmtKind::If(test, then, otherwise) => {
                    !test.mentions(name) && holds(then, name) && holds(otherwise, name)
                }
                _ => !mentions(stmt, name) && !has_jump(stmt, &StmtKind::Break),
            })
    }
    !each.target.mentions(name) && !each.iter.mentions(name) && holds(&each.body, name)
}

fn can_precede(stmt: &Stmt, test: &Expr, spot: &Spot, cx: &Cx) -> bool {
    match &stmt.kind {
        StmtKind::Expr(value) => cx.commutes_with_test(value, test),
        _ => stmt.as_definition().is_some_and(|(name, value)| {
            !test.mentions(name)
                && cx.commutes_with_test(value, test)
                && (cx.is_harmless(test) || cx.is_private(name) && !spot.guarded)
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;

    #[test]
    fn impossible_branches_go() {
        block_shortens(
            BRANCH,
            "if n<0:raise u\nassert isinstance(s,str)\nu()",
            "u()",
        );
        block_keeps(BRANCH, "if i<0:raise u\nassert isinstance(u,str)");
    }

    #[test]
    fn tests_merge() {
        block_shortens(BRANCH, "if u:\n if v:del a[0]", "if u and v:del a[0]");
        block_shortens(BRANCH, "if u:raise u\nif v:raise u", "if u or v:raise u");
        block_keeps(BRANCH, "if u:del a[0]\nif v:del a[0]");
    }

    #[test]
    fn jumps_make_else_needless() {
        block_shortens(
            BRANCH,
            "if u:raise u\nelse:del a[0]",
            "if u:raise u\ndel a[0]",
        );
        block_shortens(
            BRANCH,
            "for k in a:\n if k==i:continue\n del a[0]",
            "for k in a:\n if k-i:del a[0]",
        );
        block_keeps(BRANCH, "for k in a:\n if u:break\n del a[0]");
        block_keeps(BRANCH, "if not x<y:del a[0]\nu()");
    }

    #[test]
    fn shared_statements_leave_the_branches() {
        block_shortens(
            BRANCH,
            "if u:del a[0];v()\nelse:del a[1];v()",
            "if u:del a[0]\nelse:del a[1]\nv()",
        );
        block_shortens(BRANCH, "if u:v();k=v()\nelse:k=0", "k=0\nif u:v();k=v()");
        block_shortens(
            BRANCH,
            "for m in u:\n if m:k=m;break\nelse:k=0",
            "k=0\nfor m in u:\n if m:k=m;break",
        );
        block_keeps(BRANCH, "for m in u:\n if m:break\n i=m\nelse:i=0");
        block_keeps(BRANCH, "if u():v();del a[0]\nelse:v();del a[1]");
        block_keeps(BRANCH, "if u:v(i);i=v()\nelse:i=0");
    }

    #[test]
    fn a_list_is_tested_before_it_changes() {
        block_keeps(
            BRANCH,
            "if a:a.append(1);del a[0]\nelse:a.append(1);del a[1]",
        );
        block_keeps(BRANCH, "if u:k=v();del a[k]\nelse:k=v();del d[k]");
        block_shortens(
            BRANCH,
            "if s:v();del a[0]\nelse:v();del d[0]",
            "v()\nif s:del a[0]\nelse:del d[0]",
        );
    }
}
