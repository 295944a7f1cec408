//! `while` loops that only count.

use super::arithmetic::Sum;
use super::headers::has_fixed_size;
use super::polished;
use super::shapes::{binary, builtin_call, edit, has_jump, mentions, rebinds};
use crate::lang::python::analysis::types::kind;
use crate::lang::python::rules::{Cx, Edit, Spot};
use crate::lang::python::syntax::ast::{BinOp, CmpOp, Expr, For, Name, Slot, Stmt, StmtKind};

/// `i=0\nwhile i<n:X;i+=1` → `for i in range(n):X`
pub fn counted(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    let offer = || {
        let (name, start) = stmts[0].as_definition()?;
        let at = stmts.iter().take(5).position(Stmt::is_compound)?;
        let StmtKind::While(test, body, orelse) = &stmts[at].kind else {
            return None;
        };
        let (place, step) = (0..body.len()).find_map(|at| Some((at, step(&body[at], name)?)))?;
        let (between, before, after) = (&stmts[1..at], &body[..place], &body[place + 1..]);
        let stop = stop(test, name, step, cx)?;
        let fits = !spot.in_class
            && !cx.facts.reflective
            && cx.is_private(name)
            && cx.types.surface.is_counter(name)
            && cx.is(start, kind::INT)
            && (between.is_empty() || start.is_constant() && !mentions(between, name))
            && !rebinds(before, name)
            && !has_jump(before, &StmtKind::Continue)
            && !mentions(after, name)
            && cx.is_harmless(&stop)
            && is_invariant(&stop, body, cx);
        if !fits {
            return None;
        }
        let bounds = match step {
            -1 if !mentions(before, name) => {
                vec![Sum::of(&binary(start, BinOp::Sub, &stop)).shortest(Slot::VALUE, cx)]
            }
            _ => vec![start.clone(), stop, Expr::int(step)],
        };
        let each = For {
            target: Expr::Name(Name { fact: 0, ..name }),
            iter: polished(builtin_call("range", bounds, cx)?, Slot::VALUE, cx),
            body: [before, after].concat(),
            orelse: orelse.clone(),
            is_async: false,
        };
        let each = stmts[at].with(StmtKind::For(Box::new(each)));
        Some(edit(at + 1, between.iter().cloned().chain([each])))
    };
    offer().into_iter().collect()
}

/// What the statement adds to the counter.
fn step(stmt: &Stmt, counter: Name) -> Option<i64> {
    let step = match &stmt.kind {
        StmtKind::AugAssign(Expr::Name(name), op, change) if *name == counter => match op {
            BinOp::Add => change.as_i64()?,
            BinOp::Sub => -change.as_i64()?,
            _ => return None,
        },
        _ => return None,
    };
    (step != 0).then_some(step)
}

/// The `stop` of the range that `test` keeps the counter in.
fn stop(test: &Expr, counter: Name, step: i64, cx: &Cx) -> Option<Expr> {
    let is_counter = |operand: &Expr| operand.as_name() == Some(counter);
    let (op, limit) = match test.as_comparison() {
        Some((left, op, right)) if is_counter(left) => (op, right),
        Some((left, op, right)) if is_counter(right) => (op.mirrored()?, left),
        _ if is_counter(test) && cx.types.of(test).range.low >= 0.0 => (CmpOp::Gt, &Expr::int(0)),
        _ => return None,
    };
    let beyond = match (op, step > 0) {
        (CmpOp::Lt, true) | (CmpOp::Gt, false) => 0,
        (CmpOp::Le, true) | (CmpOp::Ge, false) => step.signum(),
        _ => return None,
    };
    let limit = Sum::of(limit);
    limit
        .is_whole(cx)
        .then(|| limit.plus(beyond).shortest(Slot::VALUE, cx))
}

/// No turn of the loop changes the value of this integer.
fn is_invariant(expr: &Expr, body: &[Stmt], cx: &Cx) -> bool {
    match (expr, expr.as_length()) {
        (Expr::Name(name), _) => cx.is(expr, kind::INTEGER) && cx.stays_put(*name, body),
        (_, Some(sized @ Expr::Name(name))) => {
            has_fixed_size(sized, cx) && cx.stays_put(*name, body)
        }
        (Expr::Unary(_, operand), _) => is_invariant(operand, body, cx),
        (Expr::Binary(left, _, right), _) => {
            is_invariant(left, body, cx) && is_invariant(right, body, cx)
        }
        _ => expr.is_literal(),
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;

    #[test]
    fn a_counter_runs_over_a_range() {
        block_shortens(
            LOOP,
            "k=0;j=u()\nwhile k<len(s):j=u(k);k+=1",
            "j=u()\nfor k in range(len(s)):j=u(k)",
        );
        block_shortens(
            LOOP,
            "k=int(t)%99\nwhile k>0:k-=1;j=u()",
            "for _ in' '*(int(t)%99):j=u()",
        );
        block_shortens(
            LOOP,
            "k=0\nwhile k<=8:j=u(k);k+=1",
            "for k in range(9):j=u(k)",
        );
    }

    #[test]
    fn a_counter_that_does_more_stays() {
        for source in [
            "k=0\nwhile k<i:j=u(k);k+=1\nu(k)",
            "k=0\nwhile k<i:k+=1;j=u(k)",
            "k=0\nwhile k<i:i=int(u(k));k+=1",
            "k=0\nwhile k<len(a):a.pop();k+=1",
            "k=0\nwhile k<x:j=u(k);k+=1",
            "k=int(t)\nwhile k:k-=1;j=u()",
            "k=0\nwhile k<i:\n if u():continue\n k+=1",
            "k=0\nwhile k<i:u(lambda:k);k+=1",
            "for k in a:\n k=0\n while k<i:j=u(k);k+=1\n u(k)",
        ] {
            block_keeps(LOOP, source);
        }
    }
}
