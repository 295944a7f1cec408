//! `if` statements that become expressions.

use super::branches::as_if;
use super::choices::{as_bit, choice};
use super::logic::negated;
use super::polished;
use super::shapes::{always_jumps, as_assignment, as_expression, assignment, binary, replace};
use crate::lang::python::analysis::types::kind;
use crate::lang::python::rules::{Cx, Edit, Spot};
use crate::lang::python::syntax::ast::{BinOp, Expr, Fit, LogicOp, Slot, Stmt, StmtKind, Use};

const VALUE: Slot = Slot::new(Use::Value, Fit::STATEMENT);

const DISCARDED: Slot = Slot::new(Use::Discarded, Fit::STATEMENT);

/// The one expression that does what a block of expression statements does.
pub fn as_one_expression(block: &[Stmt], spot: &Spot, cx: &Cx) -> Option<Expr> {
    let may_bind = cx.is_finishing() && !spot.in_class && cx.version.0 >= 8;
    let convert = |stmt: &Stmt| match stmt.as_definition() {
        Some((name, value)) if may_bind => Some(Expr::Walrus(name, Box::new(value.clone()))),
        _ => as_expression(stmt).cloned(),
    };
    let mut exprs: Vec<Expr> = block.iter().map(convert).collect::<Option<_>>()?;
    match exprs.len() {
        0 => None,
        1 => exprs.pop(),
        _ => Some(Expr::Tuple(exprs)),
    }
}

/// `if c:f()` → `c and f()`, `if c:x=a\nelse:x=b` → `x=a if c else b`, and likewise `return`
pub fn as_expression_statement(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    let Some((test, then, otherwise)) = as_if(&stmts[0]) else {
        return vec![];
    };
    let mut offers = Vec::new();
    let mut offer = |count, kind| offers.push(replace(stmts, count, kind));
    match (
        as_one_expression(then, spot, cx),
        as_one_expression(otherwise, spot, cx),
    ) {
        (Some(then), Some(otherwise)) => offer(
            1,
            StmtKind::Expr(choice(test, &then, &otherwise, DISCARDED, cx)),
        ),
        (Some(then), None) if otherwise.is_empty() && cx.is_finishing() => {
            for (op, test) in [
                (LogicOp::And, test.clone()),
                (LogicOp::Or, negated(test, cx)),
            ] {
                offer(
                    1,
                    StmtKind::Expr(polished(
                        Expr::logic(op, [test, then.clone()]),
                        DISCARDED,
                        cx,
                    )),
                );
            }
        }
        _ => {}
    }
    let (count, other) = match (&otherwise[..], stmts.get(1)) {
        ([other], _) => (1, other),
        ([], Some(next)) if always_jumps(then) => (2, next),
        _ => return offers,
    };
    let [own] = &then[..] else { return offers };
    let shared = |target: &Expr| {
        let mut target = target.clone();
        target.forget_facts();
        target
    };
    let value = |value: &Option<Expr>| value.clone().unwrap_or(Expr::None);
    match (&own.kind, &other.kind) {
        (StmtKind::Return(first), StmtKind::Return(second))
            if first.is_some() || second.is_some() =>
        {
            offer(
                count,
                StmtKind::Return(Some(choice(
                    test,
                    &value(first),
                    &value(second),
                    Slot::new(Use::Value, Fit::TUPLE).after(true),
                    cx,
                ))),
            );
        }
        (StmtKind::Assign(targets, first), StmtKind::Assign(same, second)) if targets == same => {
            offer(
                count,
                StmtKind::Assign(
                    targets.iter().map(shared).collect(),
                    choice(test, first, second, VALUE, cx),
                ),
            );
        }
        (StmtKind::AugAssign(target, op, first), StmtKind::AugAssign(same, other_op, second))
            if target == same
                && !spot.in_class
                && cx.commutes_with_test(&target.unguarded(), test) =>
        {
            let negative = |value: &Expr| {
                polished(
                    Expr::unary(
                        crate::lang::python::syntax::ast::UnaryOp::Neg,
                        value.clone(),
                    ),
                    VALUE,
                    cx,
                )
            };
            let opposite = matches!(
                (op, other_op),
                (BinOp::Add, BinOp::Sub) | (BinOp::Sub, BinOp::Add)
            );
            if op == other_op {
                offer(
                    count,
                    StmtKind::AugAssign(
                        shared(target),
                        *op,
                        choice(test, first, second, VALUE, cx),
                    ),
                );
            } else if opposite && cx.are([same, second], kind::INTEGER) {
                offer(
                    count,
                    StmtKind::AugAssign(
                        shared(target),
                        *op,
                        choice(test, first, &negative(second), VALUE, cx),
                    ),
                );
            }
        }
        _ => {}
    }
    if let (Some((target, first)), Some((same, second))) =
        (as_new_value(own, cx), as_new_value(other, cx))
        && target == same
        && [own, other]
            .iter()
            .any(|stmt| as_assignment(stmt).is_none())
    {
        offer(
            count,
            assignment(&shared(target), choice(test, &first, &second, VALUE, cx)),
        );
    }
    offers
}

/// A variable and what an assignment, or an update of an immutable value, gives it.
fn as_new_value<'s>(stmt: &'s Stmt, cx: &Cx) -> Option<(&'s Expr, Expr)> {
    match &stmt.kind {
        StmtKind::AugAssign(target @ Expr::Name(_), op, change) => (cx.is(target, kind::SCALAR)
            && cx.may_reword([target, change]))
        .then(|| (target, polished(binary(target, *op, change), VALUE, cx))),
        _ => as_assignment(stmt).map(|(target, value)| (target, value.clone())),
    }
}

/// `if c:n+=1` → `n+=c`, `if a>b:b=a` → `b=max(b,a)`, `x=a\nif c:x=b` → `x=[a,b][c]`
pub fn conditional_update(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    let lone = |stmt| {
        as_if(stmt)
            .filter(|(_, then, otherwise)| then.len() == 1 && otherwise.is_empty())
            .map(|(test, then, _)| (test, &then[0]))
    };
    if let Some((target @ Expr::Name(name), default)) = as_assignment(&stmts[0])
        && let Some((test, inner)) = stmts.get(1).and_then(lone)
        && let Some((same, value)) = as_assignment(inner)
        && same == target
        && !test.mentions(*name)
        && !value.mentions(*name)
        && cx.is_private(*name)
        && !spot.guarded
        && cx.is_harmless(default)
        && cx.commute(default, test)
    {
        return vec![replace(
            stmts,
            2,
            assignment(target, choice(test, value, default, VALUE, cx)),
        )];
    }
    let Some((test, inner)) = lone(&stmts[0]).filter(|_| !spot.in_class) else {
        return vec![];
    };
    let is_variable = |target: &Expr| {
        target.as_name().is_some_and(|name| {
            name.fact != 0 && cx.is_steady(target, test)
                || test.mentions(name) && cx.is_harmless(test)
        })
    };
    let mut offers = Vec::new();
    match &inner.kind {
        StmtKind::AugAssign(target, op @ (BinOp::Add | BinOp::Sub), change)
            if is_variable(target) =>
        {
            let target = target.unguarded();
            let nothing = match cx.types.of(&target) {
                known if known.is(kind::INT) => Expr::int(0),
                known if known.is(kind::STR) && *op == BinOp::Add => Expr::str(""),
                _ => return offers,
            };
            let counted = as_bit(test, cx)
                .filter(|_| change.as_i64() == Some(1) && nothing.as_i64().is_some());
            for change in counted
                .into_iter()
                .chain([choice(test, change, &nothing, VALUE, cx)])
            {
                offers.push(replace(
                    stmts,
                    1,
                    StmtKind::AugAssign(target.clone(), *op, change),
                ));
            }
        }
        StmtKind::Assign(targets, value) if targets.len() == 1 && is_variable(&targets[0]) => {
            let target = targets[0].unguarded();
            offers.push(replace(
                stmts,
                1,
                assignment(&target, choice(test, value, &target, VALUE, cx)),
            ));
            if let (Expr::Bool(truth), true) = (value, cx.is(&target, kind::BOOL)) {
                let (op, test) = if *truth {
                    (BinOp::BitOr, test.clone())
                } else {
                    (BinOp::BitAnd, negated(test, cx))
                };
                let bit =
                    as_bit(&test, cx).filter(|bit| cx.is(&binary(&target, op, bit), kind::BOOL));
                offers
                    .extend(bit.map(|bit| replace(stmts, 1, StmtKind::AugAssign(target, op, bit))));
            }
        }
        _ => {}
    }
    offers
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;

    #[test]
    fn branches_become_expressions() {
        block_shortens(BRANCH, "if p:k=x\nelse:k=y", "k=[y,x][p]");
        block_shortens(
            BRANCH,
            "def f():\n if i<j:return True\n return False\nf()",
            "def f():return i<j\nf()",
        );
        block_shortens(BRANCH, "for k in a:\n if k:u()", "for k in a:k and u()");
    }

    #[test]
    fn conditional_updates_become_arithmetic() {
        block_shortens(
            BRANCH,
            "for k in a:\n if k>i:n+=1\n if k>j:j=k\n if k>9:p=True",
            "for k in a:n+=k>i;j=max(j,k);p|=k>9",
        );
        block_keeps(BRANCH, "if p:x+=1\nif q:k=1\nif i:u+=1");
    }

    #[test]
    fn unlike_updates_share_an_assignment() {
        block_shortens(BRANCH, "if p:i=3*i+1\nelse:i//=2", "i=[i//2,3*i+1][p]");
        block_keeps(BRANCH, "if p:a=[i]\nelse:a*=2");
    }
}
