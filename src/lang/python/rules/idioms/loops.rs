//! `for` and `while` statements.

use std::borrow::Cow;

use super::headers::{Shift, header, indexed, over_items, substitute};
use super::logic::negated;
use super::safety::is_pause;
use super::shapes::{as_expression, edit, has_jump, mentions, rebinds, replace};
use super::{TEST, polished};
use crate::lang::python::analysis::types::kind;
use crate::lang::python::rules::variables::{WALRUS, first_use};
use crate::lang::python::rules::{Cx, Edit, Spot, Tail};
use crate::lang::python::syntax::ast::{
    Block, Expr, For, LogicOp, Name, Stmt, StmtKind, Use, walk_exprs, walk_stmts, walk_stmts_mut,
};

pub fn as_for(stmt: &Stmt) -> Option<&For> {
    match &stmt.kind {
        StmtKind::For(each) if !each.is_async => Some(each),
        _ => None,
    }
}

/// `while 1:\n if c:break\n X` → `while not c:X`
pub fn condition(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    let mut offers = Vec::new();
    if let StmtKind::While(test, body, orelse) = &stmts[0].kind
        && orelse.is_empty()
        && let body = with_store_in_test(body, spot, cx).map_or(Cow::from(body), Cow::from)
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
    offers
}

/// `x=E\nif c(x):X` → `if c(x:=E):X`, which may gain only once the test has moved.
fn with_store_in_test(body: &[Stmt], spot: &Spot, cx: &Cx) -> Option<Block> {
    let [store, branch, ..] = body else {
        return None;
    };
    let StmtKind::If(test, ..) = &branch.kind else {
        return None;
    };
    let may_bind = cx.is_finishing() && !spot.in_class && cx.version.0 >= 8;
    let (name, value) = store.as_definition().filter(|_| may_bind)?;
    let mut rest = test.mentions(name).then(|| body[1..].to_vec())?;
    let (_, place) = first_use(name, value, &rest[..1], true, cx)?;
    let mut moved = Expr::Walrus(name, value.clone().into());
    place.swap(&mut rest[0], &mut moved);
    (moved.as_name() == Some(name) && !cx.is_skipped(WALRUS)).then_some(rest)
}

/// `x=E\nwhile c(x):X;x=E` → `while c(x:=E):X`
pub fn store_in_condition(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    let mut offers = Vec::new();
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
pub fn leaving(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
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
        [_] if spot.tail == Tail::Exit && cx.ends_with_module() => {
            StmtKind::Expr(Expr::call(Expr::builtin("exit"), vec![]))
        }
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
    walk_stmts(&stmts[..1], &mut |stmt| {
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

/// A loop whose variable may be changed, and that variable if nothing reads it afterwards.
fn as_free_loop<'s>(stmt: &'s Stmt, spot: &Spot, cx: &Cx) -> Option<(&'s For, Option<Name>)> {
    let each = as_for(stmt).filter(|_| !spot.in_class && !cx.facts.reflective)?;
    let variable = each.target.as_name();
    Some((
        each,
        variable.filter(|&name| cx.types.surface.is_confined(name)),
    ))
}

fn with_header(stmts: &[Stmt], each: &For, (target, iter): (Expr, Expr), body: Block) -> Edit {
    let orelse = each.orelse.clone();
    replace(
        stmts,
        1,
        StmtKind::For(Box::new(For {
            target,
            iter,
            body,
            orelse,
            is_async: false,
        })),
    )
}

/// `for _ in range(n)` → `for _ in' '*n`, `for k,_ in d.items()` → `for k in d`
pub fn iteration(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    let Some((each, _)) = as_free_loop(&stmts[0], spot, cx) else {
        return vec![];
    };
    let used = |name| !cx.types.surface.is_confined(name) || mentions(&each.body, name);
    let headers = header(&each.target, &each.iter, &used, cx).into_iter();
    headers
        .map(|header| with_header(stmts, each, header, each.body.clone()))
        .collect()
}

/// `for i in range(len(a)):f(a[i])` → `for x in a:f(x)`
pub fn over_sequence(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    if let Some((each, Some(index))) = as_free_loop(&stmts[0], spot, cx)
        && let Some((sequence @ Expr::Name(source), item)) = indexed(&each.target, &each.iter)
        && cx.is(sequence, kind::SEQUENCE)
        && cx.stays_put(*source, &each.body)
        && !rebinds(&each.body, index)
    {
        let (mut body, name) = (each.body.clone(), cx.fresh("item"));
        walk_stmts_mut(&mut body, &mut |stmt| {
            stmt.exprs_mut(&mut |expr, slot| substitute(expr, slot, &item, name))
        });
        let mut changes = false;
        walk_exprs(&body, &mut |expr, slot| {
            let is_print =
                matches!(expr, Expr::Call(callee, ..) if callee.as_builtin() == Some("print"));
            changes |= match expr {
                Expr::Name(_) if slot.usage == Use::Update => !cx.is(expr, kind::SCALAR),
                Expr::Subscript(..) | Expr::Attribute(..) => slot.usage.is_target(),
                Expr::Call(..) => !is_print && !cx.is_quiet(expr),
                _ => is_pause(expr),
            } || slot.usage == Use::Iterated && !cx.is(expr, kind::SIZED);
        });
        if !(changes && cx.types.of(sequence).mutated) {
            let index = mentions(&body, index).then_some(&each.target);
            let header = over_items(index, name, sequence, cx);
            return Vec::from_iter(header.map(|header| with_header(stmts, each, header, body)));
        }
    }
    vec![]
}

/// `for i in range(1,n+1):f(i-1)` → `for i in range(n):f(i)`
pub fn from_zero(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    let offer = || {
        let (each, old) = as_free_loop(&stmts[0], spot, cx)?;
        let shift = Shift::of(old?, &each.iter, cx)?;
        let mut body = each.body.clone();
        walk_stmts_mut(&mut body, &mut |stmt| {
            stmt.exprs_mut(&mut |expr, slot| shift.apply(expr, slot, cx))
        });
        let header = (Expr::Name(shift.new), shift.range);
        (!mentions(&body, shift.old)).then(|| with_header(stmts, each, header, body))
    };
    Vec::from_iter(offer())
}

/// `for x in y:yield x` → `yield from y`
pub fn delegation(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    if let Some((each, Some(_))) = as_free_loop(&stmts[0], spot, cx)
        && let [only] = &each.body[..]
        && matches!(as_expression(only), Some(Expr::Yield(Some(item))) if **item == each.target)
        && each.orelse.is_empty()
        && !cx.types.surface.drives_generators
        && cx.is(&each.iter, kind::SIZED)
    {
        let delegated = Expr::YieldFrom(Box::new(each.iter.clone()));
        return vec![replace(stmts, 1, StmtKind::Expr(delegated))];
    }
    vec![]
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
        block_shortens(
            LOOP,
            "while 1:\n k=input()\n if k=='q':break\n print(k*2)",
            "while(k:=input())!='q':print(k*2)",
        );
        block_keeps(LOOP, "while 1:\n k=input()\n if u()or k:break\n u(k)");
        block_keeps(LOOP, "while 1:\n k=input()\n if p and k:break\n u(k)");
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
        block_shortens(LOOP, "for k in range(i%99):u()", "for _ in' '*(i%99):u()");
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
    fn an_importer_would_go_on_without_an_exit() {
        let source = "for k in input():\n if k:exit()\n del k";
        Check::of(&[LOOP]).becomes(source, &source.replace("exit()", "break"));
        Check::of(&[LOOP]).library().stays(source);
        Check::of(&[BRANCH])
            .library()
            .stays("if input():exit()\nimport m");
    }

    #[test]
    fn a_count_that_may_be_huge_makes_no_string() {
        block_keeps(
            LOOP,
            "for k in range(10**18):del a[0]\nfor k in range(1<<40):print()",
        );
        let early = "for k in range(i):\n if u():break";
        block_keeps(LOOP, early);
        block_shortens(LIKELY_TYPE, early, "for _ in' '*i:\n if u():break");
        block_shortens(
            LOOP,
            "for k in range(i%99):\n if u():break",
            "for _ in' '*(i%99):\n if u():break",
        );
    }

    #[test]
    fn an_index_that_is_used_is_enumerated() {
        block_shortens(
            LOOP,
            "for k in range(len(a)):j=a[k]*k",
            "for k,item in enumerate(a):j=item*k",
        );
        block_keeps(LOOP, "for k in range(len(a)):k-=1;j=a[k]");
        block_keeps(LOOP, "for k in range(len(a)):a[k]=k;j=a[k]");
        block_keeps(
            LOOP,
            "def f():\n for k in range(len(a)):yield-a[k]\nm=f();u(m);a=[1]",
        );
    }
}
