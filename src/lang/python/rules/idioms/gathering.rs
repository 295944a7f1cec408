//! Loops that become comprehensions.

use super::branchless::as_one_expression;
use super::iterables::is_interchangeable;
use super::logic::negated;
use super::loops::as_for;
use super::polished;
use super::shapes::{
    as_assignment, as_expression, assignment, builtin_call, comprehension, edit, mentions, replace,
    target_names,
};
use crate::lang::python::analysis::types::kind;
use crate::lang::python::rules::{Cx, Edit, Spot};
use crate::lang::python::syntax::ast::{
    BinOp, Clause, Comp, CompKind, Expr, LogicOp, Name, Slot, Stmt, StmtKind,
};

/// Nested loops and tests as the clauses of a comprehension, and the block at their heart.
pub fn as_clauses<'s>(stmt: &'s Stmt, spot: &Spot, cx: &Cx) -> Option<(Vec<Clause>, &'s [Stmt])> {
    as_for(stmt).filter(|_| !spot.in_class && !cx.facts.reflective)?;
    let (mut clauses, mut block) = (Vec::<Clause>::new(), std::slice::from_ref(stmt));
    loop {
        match block {
            [
                Stmt {
                    kind: StmtKind::For(each),
                    ..
                },
            ] if each.orelse.is_empty() && !each.is_async => {
                let names = target_names(&each.target)?;
                // A comprehension's variables are its own from its second clause on.
                let is_free = |&name: &Name| cx.types.surface.is_confined(name);
                if !names.iter().all(is_free) || each.iter.is_tied_to_scope() {
                    return None;
                }
                clauses.push(Clause {
                    target: each.target.clone(),
                    iter: each.iter.clone(),
                    ifs: vec![],
                    is_async: false,
                });
                block = &each.body;
            }
            [
                Stmt {
                    kind: StmtKind::If(test, then, otherwise),
                    ..
                },
            ] if otherwise.is_empty() && !test.is_tied_to_scope() => {
                clauses.last_mut()?.ifs.push(test.clone());
                block = then;
            }
            _ => return Some((clauses, block)),
        }
    }
}

/// Gives a comprehension variables of its own, since other loops may share the old ones.
pub fn sealed(mut expr: Expr, spot: &Spot, cx: &Cx) -> Option<Expr> {
    // Before 3.12 a comprehension takes a frame, and a generator always does.
    let deepens = spot.in_function
        && (cx.types.recurses || cx.options.library)
        && expr.any(&mut |part| match part {
            Expr::Call(callee, ..) => callee.as_builtin().is_none() && !cx.is_quiet(part),
            _ => false,
        });
    let Expr::Comp(comp) = &expr else { return None };
    if deepens
        || !is_interchangeable(&expr, cx)
            && (comp.kind == CompKind::Generator || expr.is_tied_to_scope())
    {
        return None;
    }
    let names: Vec<Name> = comp
        .clauses
        .iter()
        .filter_map(|clause| target_names(&clause.target))
        .flatten()
        .collect();
    for old in names {
        let new = cx.fresh(old.text);
        expr.walk_mut(Slot::VALUE, &mut |part, _| {
            part.own_names_mut(&mut |name| {
                if *name == old {
                    *name = Name {
                        fact: name.fact,
                        ..new
                    };
                }
            });
        });
    }
    Some(polished(expr, Slot::VALUE, cx))
}

/// `a=[]\nfor x in y:a.append(e)` → `a=[e for x in y]`, and likewise sets, dicts, `sum` and `join`
pub fn accumulation(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    let offer = |at: usize| {
        let (target @ Expr::Name(name), start) = as_assignment(&stmts[0])? else {
            return None;
        };
        let between = &stmts[1..at];
        let (clauses, [step]) = as_clauses(stmts.get(at)?, spot, cx)? else {
            return None;
        };
        let is_empty = |items: Option<&[Expr]>| items.is_some_and(<[Expr]>::is_empty);
        let call = as_expression(step)
            .and_then(Expr::as_method_call)
            .filter(|call| call.0 == target);
        let (kind, element, value) = match (start, &step.kind, call) {
            (Expr::List(items), _, Some((_, "append", [item]))) if items.is_empty() => {
                (CompKind::List, item, None)
            }
            (_, _, Some((_, "add", [item])))
                if is_empty(
                    start
                        .as_builtin_call()
                        .filter(|call| call.0 == "set")
                        .map(|call| call.1),
                ) =>
            {
                (CompKind::Set, item, None)
            }
            (Expr::Dict(entries), StmtKind::Assign(..), _) if entries.is_empty() => {
                match as_assignment(step)? {
                    (Expr::Subscript(dict, key), value)
                        if **dict == *target
                            && !matches!(**key, Expr::Slice(_))
                            && cx.commute(key, value) =>
                    {
                        (CompKind::Dict, &**key, Some(value.clone()))
                    }
                    _ => return None,
                }
            }
            (Expr::Int(_) | Expr::Str(_), StmtKind::AugAssign(total, BinOp::Add, term), _)
                if total == target =>
            {
                (CompKind::Generator, term, None)
            }
            _ => return None,
        };
        let comp = Expr::Comp(Box::new(Comp {
            kind,
            element: element.clone(),
            value,
            clauses,
        }));
        let unseen = (cx.is_private(*name)
            || !cx.facts.var(*name).exposed
                && between.is_empty()
                && cx.runs_quietly(&comp)
                && !cx.facts.catches)
            && !spot.guarded;
        if !unseen
            || comp.mentions(*name)
            || mentions(between, *name)
            || between.iter().any(Stmt::is_compound)
        {
            return None;
        }
        let comp = sealed(comp, spot, cx)?;
        let whole = match start {
            Expr::Str(text) if text.is_empty() && cx.is(element, kind::STR) => {
                start.clone().method_call("join", vec![comp])
            }
            // From 3.12, `sum` adds floats with more care than `+` does.
            Expr::Int(_)
                if cx.is(
                    element,
                    if cx.version.0 < 12 {
                        kind::NUMBER
                    } else {
                        kind::INTEGER
                    },
                ) =>
            {
                let args = if start.as_i64() == Some(0) {
                    vec![comp]
                } else {
                    vec![comp, start.clone()]
                };
                polished(builtin_call("sum", args, cx)?, Slot::VALUE, cx)
            }
            Expr::Str(_) | Expr::Int(_) => return None,
            _ => comp,
        };
        Some(edit(
            at + 1,
            between
                .iter()
                .cloned()
                .chain([stmts[0].with(assignment(target, whole))]),
        ))
    };
    stmts
        .iter()
        .take(5)
        .position(Stmt::is_compound)
        .filter(|&at| at > 0)
        .and_then(offer)
        .into_iter()
        .collect()
}

/// `for x in y:\n if c:return True\nreturn False` → `return any(c for x in y)`
pub fn search(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    let offer = || {
        let StmtKind::Return(Some(Expr::Bool(otherwise))) = stmts.get(1)?.kind else {
            return None;
        };
        let (mut clauses, [found]) = as_clauses(&stmts[0], spot, cx)? else {
            return None;
        };
        let tests = std::mem::take(&mut clauses.last_mut()?.ifs);
        if found.kind != StmtKind::Return(Some(Expr::Bool(!otherwise))) || tests.is_empty() {
            return None;
        }
        let test = Expr::logic(LogicOp::And, tests);
        let (name, test) = if otherwise {
            ("all", negated(&test, cx))
        } else {
            ("any", test)
        };
        let generator = sealed(comprehension(CompKind::Generator, test, clauses), spot, cx)?;
        Some(replace(
            stmts,
            2,
            StmtKind::Return(builtin_call(name, vec![generator], cx)),
        ))
    };
    offer().into_iter().collect()
}

/// `for x in y:f(x)` → `[f(x)for x in y]`, which can share a line
pub fn as_list(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    let offer = || {
        let (clauses, body) = as_clauses(&stmts[0], spot, cx)?;
        let is_sized = |clause: &Clause| cx.is(&clause.iter, kind::SIZED);
        let element = as_one_expression(body, spot, cx).filter(|_| clauses.iter().all(is_sized))?;
        Some(replace(
            stmts,
            1,
            StmtKind::Expr(sealed(
                comprehension(CompKind::List, element, clauses),
                spot,
                cx,
            )?),
        ))
    };
    offer().into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;

    #[test]
    fn accumulation_is_a_comprehension() {
        block_shortens(
            COMPREHENSION,
            "b=[]\nfor k in u:\n if k:b.append(-k)",
            "b=[-k for k in u if k]",
        );
        block_shortens(
            COMPREHENSION,
            "t=0\nfor k in a:\n if k>i:t+=1",
            "t=sum(k>i for k in a)",
        );
        block_keeps(COMPREHENSION, "b=[]\nfor k in u:b.append(len(b))");
        block_keeps(COMPREHENSION, "b=[]\nfor k in u:b.append(k)\nu(k)");
        block_keeps(
            COMPREHENSION,
            "try:\n b=[]\n for k in u:b.append(k)\nexcept:u(b)",
        );
    }

    #[test]
    fn a_search_is_any_or_all() {
        block_shortens(
            COMPREHENSION,
            "def f():\n for k in a:\n  if k<i:return False\n return True\nf()",
            "def f():return all(k>=i for k in a)\nf()",
        );
        block_shortens(
            LOOP,
            "while u():\n for k in a:u(k,1)",
            "while u():[u(k,1)for k in a]",
        );
        block_keeps(LOOP, "while u():\n for k in v:u(k,1)");
    }

    #[test]
    fn the_terms_of_a_sum_may_see_it_or_stop_it() {
        block_keeps(
            COMPREHENSION,
            "def f():return t\nt=0\nfor k in a:t+=f()+1\nu(t)",
        );
        block_keeps(COMPREHENSION, "t=0\nfor k in a:t+=int(next(u))\nu(t)");
        keeps(ITERABLE, "[*(next(u)for k in a)]");
    }
}
