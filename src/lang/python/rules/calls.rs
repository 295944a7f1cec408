//! Replaces the calls of a function that is one expression by that expression.

use std::ops::ControlFlow::Break;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Cx;
use super::constants::substitute;
use super::functions::{Function, remove_definitions};
use super::order::{Mover, is_portable};
use crate::core::rule::RuleId;
use crate::lang::python::syntax::ast::{
    Block, Expr, Name, Param, ParamKind, Slot, Stmt, StmtKind, Use, VarId, walk_stmts,
    walk_stmts_mut,
};

pub const INLINE_CALL: RuleId = RuleId::safe("inline-call");

struct Candidate {
    function: Function,
    body: Expr,
    /// The body is a statement, so its value is not the call's.
    is_procedure: bool,
    gain: isize,
    /// The calls that can be replaced.
    calls: u32,
}

type Candidates = FxHashMap<VarId, Candidate>;

/// `def f(x):return x*2` and `f(a)` → `a*2`
pub fn inline(module: &mut Block, cx: &mut Cx) {
    for _ in 0..6 {
        cx.refresh(module);
        if !inline_once(module, cx) {
            break;
        }
    }
}

fn candidate(stmt: &Stmt, cx: &Cx) -> Option<Candidate> {
    if matches!(&stmt.kind, StmtKind::Def(def) if def.body.len() != 1) {
        return None;
    }
    let function = Function::of(stmt, cx)?;
    let (body, is_procedure) = match &function.body[0].kind {
        StmtKind::Return(Some(value)) => (value.clone(), false),
        StmtKind::Expr(value) => (value.clone(), true),
        _ => return None,
    };
    // As a lambda it would be shorter by this much.
    let discount = if stmt.is_compound() && !is_procedure {
        5
    } else {
        0
    };
    let gain = cx.size.stmts(std::slice::from_ref(stmt), 0).cast_signed() + 1 - discount;
    let is_simple =
        !body.mentions(function.name) && !body.any(&mut |part| matches!(part, Expr::Walrus(..)));
    is_simple.then_some(Candidate {
        function,
        body,
        is_procedure,
        gain,
        calls: 0,
    })
}

fn inline_once(module: &mut Block, cx: &mut Cx) -> bool {
    let mut candidates = Candidates::default();
    walk_stmts(module, &mut |stmt| {
        candidates.extend(candidate(stmt, cx).map(|found| (found.function.name.id, found)))
    });
    if candidates.is_empty() {
        return false;
    }
    walk_stmts(module, &mut |stmt| {
        stmt.exprs(&mut |expr, slot| price(expr, slot, false, &mut candidates, cx))
    });
    candidates.retain(|_, found| {
        found.gain > 0 && found.calls == cx.facts.var(found.function.name).calls
    });
    let mut worthy: Vec<VarId> = candidates.keys().copied().collect();
    worthy.sort();
    let listed: FxHashSet<VarId> = worthy.iter().copied().collect();
    for id in worthy {
        let waits = candidates[&id]
            .body
            .any(&mut |part| part.as_name().is_some_and(|name| listed.contains(&name.id)));
        if waits || !cx.admits(INLINE_CALL, candidates[&id].function.at) {
            candidates.remove(&id);
        }
    }
    if candidates.is_empty() {
        return false;
    }
    walk_stmts_mut(module, &mut |stmt| {
        stmt.exprs_mut(&mut |expr, slot| replace(expr, slot, &mut candidates, cx))
    });
    let unused = candidates
        .iter()
        .filter(|(_, found)| found.calls == 0)
        .map(|(id, _)| *id)
        .collect();
    remove_definitions(module, &unused);
    true
}

fn callee(expr: &Expr) -> Option<VarId> {
    Some(expr.as_call()?.0.as_name()?.id)
}

fn price(expr: &Expr, slot: Slot, quoted: bool, candidates: &mut Candidates, cx: &Cx) {
    if let Some(found) = callee(expr).and_then(|id| candidates.get_mut(&id))
        && found.gain > -20
        && let Some(expanded) = expand(found, expr, slot, cx)
        && !(quoted
            && found
                .body
                .any(&mut |part| matches!(part, Expr::Str(_) | Expr::Bytes(_) | Expr::FString(_))))
    {
        found.calls += 1;
        found.gain +=
            cx.size.expr(expr, slot).cast_signed() - cx.size.expr(&expanded, slot).cast_signed();
    }
    let quoted = quoted || matches!(expr, Expr::FString(_));
    expr.children(slot, &mut |child, inner| {
        price(child, inner, quoted, candidates, cx)
    });
}

fn replace(expr: &mut Expr, slot: Slot, candidates: &mut Candidates, cx: &Cx) {
    expr.children_mut(slot, &mut |child, inner| {
        replace(child, inner, candidates, cx)
    });
    if let Some(found) = callee(expr).and_then(|id| candidates.get_mut(&id))
        && let Some(expanded) = expand(found, expr, slot, cx)
    {
        found.calls -= 1;
        *expr = expanded;
    }
}

/// The body with the arguments of `call` in place of the parameters.
fn expand(found: &Candidate, call: &Expr, slot: Slot, cx: &Cx) -> Option<Expr> {
    let returns_none = found
        .body
        .as_call()
        .is_some_and(|(callee, _)| callee.as_builtin() == Some("print"));
    if slot.usage == Use::Fixed
        || found.is_procedure && !returns_none && slot.usage != Use::Discarded
    {
        return None;
    }
    let args = found.function.arguments(call)?;
    let mut body = found.body.clone();
    freshen(&mut body, cx);
    with_arguments(body, &found.function.params, args, cx)
}

/// `(lambda x:x+1)(a)` → `a+1`
pub fn on_the_spot(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    let Some((Expr::Lambda(params, body), args)) = expr.as_call() else {
        return vec![];
    };
    let fits = params.len() == args.len()
        && params
            .iter()
            .all(|param| param.kind <= ParamKind::Plain && param.default.is_none())
        && !cx.facts.reflective
        && !body.is_tied_to_scope()
        && is_portable(body, &cx.facts);
    Vec::from_iter(
        fits.then(|| with_arguments((**body).clone(), params, args.to_vec(), cx))
            .flatten(),
    )
}

fn with_arguments(mut body: Expr, params: &[Param], args: Vec<Expr>, cx: &Cx) -> Option<Expr> {
    let mut copied = FxHashMap::default();
    for (param, mut arg) in params.iter().map(|param| param.name).zip(args).rev() {
        let (var, mut reads) = (cx.facts.var(param), 0);
        body.walk(Slot::VALUE, &mut |part, _| {
            reads += u32::from(part.as_name() == Some(param))
        });
        let is_steady = |name: Name| {
            let source = cx.facts.var(name);
            name.id == VarId::BUILTIN
                || !source.volatile
                    && !source.exposed
                    && (!var.captured || source.is_single() && !source.repeated)
        };
        if arg.any(&mut |part| {
            matches!(
                part,
                Expr::Walrus(..) | Expr::Yield(_) | Expr::YieldFrom(_) | Expr::Await(_)
            )
        }) {
            return None;
        } else if arg.is_literal() || arg.as_name().is_some_and(is_steady) {
            copied.insert(param.id, arg);
        } else if reads == 1 {
            let is_param = |expr: &Expr| expr.as_name() == Some(param);
            let Break(Some(place)) = Mover::new(cx, &arg, &is_param).expr(&body, Slot::VALUE)
            else {
                return None;
            };
            place.swap_in(&mut body, &mut arg);
        } else if reads > 0 || !cx.effects(&arg).is_droppable() {
            return None;
        }
    }
    substitute(&mut body, &|name| copied.get(&name.id));
    Some(body)
}

/// Gives a copy of an expression its own variables for its comprehensions and lambdas.
fn freshen(expr: &mut Expr, cx: &Cx) {
    let mut fresh = FxHashMap::default();
    expr.walk(Slot::VALUE, &mut |part, slot| match part {
        Expr::Name(name) if slot.usage == Use::Store => {
            fresh.extend([(name.id, cx.fresh(name.text))])
        }
        Expr::Lambda(params, _) => fresh.extend(
            params
                .iter()
                .map(|param| (param.name.id, cx.fresh(param.name.text))),
        ),
        _ => {}
    });
    if !fresh.is_empty() {
        expr.walk_mut(Slot::VALUE, &mut |part, _| {
            part.own_names_mut(&mut |name| *name = *fresh.get(&name.id).unwrap_or(name))
        });
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{becomes, stays};
    use super::INLINE_CALL as RULE;

    #[test]
    fn calls_become_the_body() {
        becomes(
            RULE,
            "def f(x,y=2):return x*x+y\nprint([f(i)for i in(1,2)])",
            "print([i*i+2 for i in(1,2)])",
        );
        becomes(
            RULE,
            "f=lambda s:int(s)\nprint(f(input()),f(input()))",
            "print(int(input()),int(input()))",
        );
        becomes(RULE, "def f(x):input(x)\nf(1)", "input(1)");
    }

    #[test]
    fn arguments_are_evaluated_once_and_in_order() {
        stays(RULE, "def f(x):return x+x\nprint(f(input()))");
        stays(RULE, "def f(x,y):return y+x\nprint(f(input(),input()))");
        stays(RULE, "def f(x):return 1\nprint(f(input()))");
        stays(RULE, "def f(x):return lambda:x\nprint([f(i)for i in(1,2)])");
        stays(RULE, "def f(x):input(x)\nprint(f(1))");
        stays(
            RULE,
            "def f(x,l=[]):return l.append(x)or l\nwhile 1:print(f(1))",
        );
    }
}
