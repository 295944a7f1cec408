//! `for` and `while` statements.

use super::branches::as_one_expression;
use super::iterables::{LONGEST_LIST, Shift, header, indexed, is_interchangeable, substitute};
use super::logic::negated;
use super::shapes::{
    as_assignment, as_expression, assignment, builtin_call, comprehension, edit, has_jump,
    mentions, replace, target_names,
};
use super::{TEST, polished};
use crate::python::ast::{
    BinOp, Clause, Comp, CompKind, Expr, For, LogicOp, Name, Slot, Stmt, StmtKind, Use, walk_exprs,
    walk_stmts_mut,
};
use crate::python::rewrites::{Cx, Edit, Spot, Tail};
use crate::python::types::kind;

fn as_for(stmt: &Stmt) -> Option<&For> {
    match &stmt.kind {
        StmtKind::For(each) if !each.is_async => Some(each),
        _ => None,
    }
}

/// `while 1:\n if c:break\n X` → `while not c:X`, `x=E\nwhile c(x):X;x=E` → `while c(x:=E):X`
pub fn condition(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    let mut offers = Vec::new();
    if let StmtKind::While(test, body, orelse) = &stmts[0].kind
        && orelse.is_empty()
        && let Some((
            Stmt {
                kind: StmtKind::If(inner, then, otherwise),
                ..
            },
            rest,
        )) = body.split_first()
    {
        let is_forever = test.is_literal() && cx.types.of(test).truth() == Some(true);
        let is_last = stmts.len() == 1 && spot.tail == Tail::Return;
        for (leaves, exit, stay) in [(true, then, otherwise), (false, otherwise, then)] {
            let Some((jump, before)) = exit.split_last() else {
                continue;
            };
            let body = [stay, rest].concat();
            let breaks =
                jump.kind == StmtKind::Break || is_last && jump.kind == StmtKind::Return(None);
            let after = if breaks { before } else { &exit[..] };
            // What ran before the jump now runs after the loop, so nothing else may end up there.
            let moves = is_forever
                && (breaks || matches!(jump.kind, StmtKind::Return(_) | StmtKind::Raise(..)))
                && ![StmtKind::Break, StmtKind::Continue]
                    .iter()
                    .any(|jump| has_jump(after, jump))
                && !has_jump(&body, &StmtKind::Break);
            if breaks && after.is_empty() || moves {
                let stays = if leaves {
                    negated(inner, cx)
                } else {
                    inner.clone()
                };
                let test = polished(Expr::logic(LogicOp::And, [test.clone(), stays]), TEST, cx);
                offers.push(edit(
                    1,
                    [stmts[0].with(StmtKind::While(test, body, vec![]))]
                        .into_iter()
                        .chain(after.iter().cloned()),
                ));
            }
        }
    }
    if let [
        first,
        Stmt {
            kind: StmtKind::While(test, body, orelse),
            ..
        },
        ..,
    ] = stmts
        && let Some((name, value)) = first.as_definition()
        && let Some((last, body)) = body.split_last()
        && last == first
        && !has_jump(body, &StmtKind::Continue)
        && !spot.in_class
        && cx.version.0 >= 8
    {
        let (mut test, mut value) = (test.clone(), value.clone());
        value.forget_facts();
        if let Some(start) = first_operand(&mut test).filter(|start| start.as_name() == Some(name))
        {
            *start = Expr::Walrus(name, Box::new(value));
            offers.push(replace(
                stmts,
                2,
                StmtKind::While(test, body.to_vec(), orelse.clone()),
            ));
        }
    }
    offers
}

/// The part of a test that is evaluated first, literals and builtins aside.
fn first_operand(expr: &mut Expr) -> Option<&mut Expr> {
    match expr {
        Expr::Name(_) => Some(expr),
        Expr::Compare(left, links) => first_operand(if left.is_literal() {
            &mut links[0].1
        } else {
            left
        }),
        Expr::Call(callee, args, _) => first_operand(if callee.as_builtin().is_some() {
            args.first_mut()?
        } else {
            callee
        }),
        Expr::Logic(_, operands) => first_operand(&mut operands[0]),
        Expr::Unary(_, first)
        | Expr::Binary(first, ..)
        | Expr::Attribute(first, _)
        | Expr::Subscript(first, _) => first_operand(first),
        _ => None,
    }
}

/// `return` → `break` in a function's last loop, and `break` → `return` before a lone `return x`
pub fn leaving(stmts: &[Stmt], spot: &Spot, _: &Cx) -> Vec<Edit> {
    fn exchange(block: &mut [Stmt], old: &StmtKind) {
        for stmt in block {
            match &stmt.kind {
                kind if kind == old => stmt.kind = StmtKind::Break,
                StmtKind::If(..) | StmtKind::Try(_) | StmtKind::With(_) => {
                    stmt.blocks_mut(&mut |inner| exchange(inner, old))
                }
                _ => {}
            }
        }
    }
    let following = match stmts {
        [_] if spot.tail == Tail::Return => StmtKind::Return(None),
        [_] if spot.tail == Tail::Exit => StmtKind::Expr(Expr::call(Expr::builtin("exit"), vec![])),
        [
            _,
            Stmt {
                kind: kind @ StmtKind::Return(value),
                ..
            },
            ..,
        ] if value.as_ref().is_none_or(Expr::is_literal) => kind.clone(),
        _ => return vec![],
    };
    let mut changed = match &stmts[0].kind {
        StmtKind::While(..) | StmtKind::For(_) => stmts[0].clone(),
        _ => return vec![],
    };
    // A handler could catch an exit, but not a `break`.
    let mut guarded = spot.guarded;
    crate::python::ast::walk_stmts(&stmts[..1], &mut |stmt| {
        guarded |= matches!(stmt.kind, StmtKind::Try(_) | StmtKind::With(_))
    });
    if guarded && spot.tail == Tail::Exit && stmts.len() == 1 {
        return vec![];
    }
    let mut is_body = true;
    changed.blocks_mut(&mut |block| {
        if std::mem::take(&mut is_body) {
            exchange(block, &following);
        }
    });
    if changed == stmts[0] {
        vec![]
    } else {
        vec![edit(1, [changed])]
    }
}

/// `for _ in range(n)` → `for _ in' '*n`, `for i in range(len(a)):f(a[i])` → `for x in a:f(x)`
pub fn iteration(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    let Some(each) = as_for(&stmts[0]).filter(|_| !spot.in_class && !cx.facts.reflective) else {
        return vec![];
    };
    let used = |name| !cx.types.survey.is_confined(name) || mentions(&each.body, name);
    let with = |target, iter, body| {
        replace(
            stmts,
            1,
            StmtKind::For(Box::new(For {
                target,
                iter,
                body,
                orelse: each.orelse.clone(),
                is_async: false,
            })),
        )
    };
    let mut offers: Vec<Edit> = header(&each.target, &each.iter, &used, cx)
        .into_iter()
        .map(|(target, iter)| with(target, iter, each.body.clone()))
        .collect();
    if let Some((sequence @ Expr::Name(source), item)) = indexed(&each.target, &each.iter)
        && let Some(index) = each
            .target
            .as_name()
            .filter(|&index| cx.types.survey.is_confined(index))
        && cx.is(sequence, kind::SEQUENCE)
        && !cx.facts.var(*source).volatile
    {
        let (mut body, name) = (each.body.clone(), cx.fresh("item"));
        walk_stmts_mut(&mut body, &mut |stmt| {
            stmt.exprs_mut(&mut |expr, slot| substitute(expr, slot, &item, name))
        });
        let (mut rebinds, mut changes) = (false, false);
        walk_exprs(&body, &mut |expr, slot| {
            rebinds |= expr.as_name() == Some(*source) && slot.usage.is_target()
                || matches!(expr, Expr::Walrus(..));
            let is_print =
                matches!(expr, Expr::Call(callee, ..) if callee.as_builtin() == Some("print"));
            changes |= match expr {
                Expr::Name(_) if slot.usage == Use::Update => !cx.is(expr, kind::SCALAR),
                Expr::Subscript(..) | Expr::Attribute(..) => slot.usage.is_target(),
                Expr::Call(..) => !is_print && !cx.is_quiet(expr),
                _ => matches!(expr, Expr::Yield(_) | Expr::YieldFrom(_) | Expr::Await(_)),
            } || slot.usage == Use::Iterated && !cx.is(expr, kind::SIZED);
        });
        if !mentions(&body, index) && !rebinds && !(changes && cx.types.of(sequence).mutated) {
            offers.push(with(Expr::Name(name), sequence.clone(), body));
        }
    }
    if let Some(old) = each
        .target
        .as_name()
        .filter(|&name| cx.types.survey.is_confined(name))
        && let Some(shift) = Shift::of(old, &each.iter, cx)
    {
        let mut body = each.body.clone();
        walk_stmts_mut(&mut body, &mut |stmt| {
            stmt.exprs_mut(&mut |expr, slot| shift.apply(expr, slot, cx))
        });
        if !mentions(&body, old) {
            offers.push(with(Expr::Name(shift.new), shift.range, body));
        }
    }
    if let [only] = &each.body[..]
        && matches!(as_expression(only), Some(Expr::Yield(Some(item))) if **item == each.target)
        && each
            .target
            .as_name()
            .is_some_and(|name| cx.types.survey.is_confined(name))
        && each.orelse.is_empty()
        && !cx.types.survey.drives_generators
        && cx.is(&each.iter, kind::SIZED)
    {
        offers.push(replace(
            stmts,
            1,
            StmtKind::Expr(Expr::YieldFrom(Box::new(each.iter.clone()))),
        ));
    }
    offers
}

/// Nested loops and tests as the clauses of a comprehension, and the block at their heart.
fn as_clauses<'s>(stmt: &'s Stmt, spot: &Spot, cx: &Cx) -> Option<(Vec<Clause>, &'s [Stmt])> {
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
                let is_free = |&name: &Name| cx.types.survey.is_confined(name);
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
fn sealed(mut expr: Expr, spot: &Spot, cx: &Cx) -> Option<Expr> {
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
                && cx.is_quiet(&comp)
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
        let (clauses, body) = as_clauses(&stmts[0], spot, cx).filter(|_| cx.finishing)?;
        let is_short = |clause: &Clause| {
            let items = cx.types.of_items(&clause.iter).range;
            cx.is(&clause.iter, kind::SIZED)
                && !(items.high.is_finite() && items.high - items.low > LONGEST_LIST)
        };
        let element = as_one_expression(body, spot, cx).filter(|_| clauses.iter().all(is_short))?;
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
    fn a_leading_exit_is_the_condition() {
        block_shortens(LOOP, "while 1:\n if i==j:break\n i=u()", "while i!=j:i=u()");
        block_shortens(
            LOOP,
            "k=input()\nwhile k!='q':u(k);k=input()",
            "while(k:=input())!='q':u(k)",
        );
        block_keeps(LOOP, "while 1:\n if p:u();break\n if u():break");
        block_keeps(LOOP, "k=input()\nwhile k:\n if u():continue\n k=input()");
    }

    #[test]
    fn the_last_loop_is_left_by_break() {
        block_shortens(
            LOOP,
            "def f():\n for k in u:\n  if k:return\nf()",
            "def f():\n for k in u:\n  if k:break\nf()",
        );
        block_keeps(LOOP, "def f():\n for k in u:\n  if k:return\n u()\nf()");
    }

    #[test]
    fn headers_give_only_what_is_used() {
        block_shortens(LOOP, "for k in range(i):u()", "for _ in' '*i:u()");
        block_shortens(
            LOOP,
            "for k in range(len(a)):j=a[k]",
            "for item in a:j=item",
        );
        block_shortens(LOOP, "for k,m in d.items():j=k", "for k in d:j=k");
        block_shortens(
            LOOP,
            "for k in range(1,i+1):j=a[k-1]*k",
            "for k in range(i):j=a[k]*-~k",
        );
        block_keeps(LOOP, "for k in range(1,i+1):k=k*2");
        block_keeps(LOOP, "for k in range(i):u()\nu(k)");
        block_keeps(LOOP, "for k in range(len(a)):a.append(a[k])");
    }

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
}
