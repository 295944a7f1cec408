//! Removes variables that only carry a value to the next statements.

use std::collections::VecDeque;
use std::ops::ControlFlow::{Break, Continue};

use rustc_hash::{FxHashMap, FxHashSet};

use super::local::{each_block, has_tall};
use super::order::{Mover, Place, heading_size};
use super::{Cx, Spot};
use crate::core::rule::RuleId;
use crate::lang::python::analysis::{Facts, liveness};
use crate::lang::python::syntax::ast::{
    Block, Expr, Name, Slot, Stmt, StmtKind, VarId, walk_names_mut, walk_stmts,
};

pub const INLINE_VARIABLE: RuleId = RuleId::safe("inline-variable");
pub const MERGE_COPY: RuleId = RuleId::safe("merge-copy");
pub const WALRUS: RuleId = RuleId::safe("walrus");

/// How many statements ahead a use is looked for.
const WINDOW: usize = 12;

/// `x=f();g(x)` → `g(f())`
pub fn inline(module: &mut Block, cx: &mut Cx) {
    // A value that was in the way may have moved since.
    for _ in 0..if cx.options.effort == 0 { 1 } else { 2 } {
        let fired = cx.fired;
        cx.refresh(module);
        liveness::mark(module, &cx.facts);
        each_block(module, &mut |block, spot| {
            if !spot.in_class {
                split_tuples(block, cx);
                sink_each(block, spot, cx, INLINE_VARIABLE);
            }
        });
        if cx.fired == fired {
            break;
        }
    }
}

/// `x=f();g(x,x)` → `g(x:=f(),x)`
pub fn walrus(module: &mut Block, cx: &mut Cx) {
    if cx.hurried {
        return;
    }
    each_block(module, &mut |block, spot| {
        if !spot.in_class {
            sink_each(block, spot, cx, WALRUS);
        }
    });
}

/// Goes backward, so that each value finds those after it already out of its way.
fn sink_each(block: &mut Block, spot: Spot, cx: &mut Cx, rewrite: RuleId) {
    let mut done: VecDeque<Stmt> = VecDeque::with_capacity(block.len());
    // A read of each of these has moved, perhaps past the one that is marked as last.
    let mut overtaken = FxHashSet::default();
    while let Some(stmt) = block.pop() {
        let here = Spot {
            before: block,
            ..spot
        };
        let count = done.len().min(WINDOW);
        if count == 0 || stmt.as_definition().is_none() {
            done.push_front(stmt);
            continue;
        }
        let mut next: Block = done.drain(..count).collect();
        let sunk = sink(&stmt, &mut next, &here, &mut overtaken, cx, rewrite);
        next.into_iter()
            .rev()
            .for_each(|stmt| done.push_front(stmt));
        if !sunk {
            done.push_front(stmt);
        }
    }
    *block = done.into();
}

/// The statement and the node that read `name` first, if `value` may be computed there.
pub fn first_use(
    name: Name,
    value: &Expr,
    next: &[Stmt],
    binds: bool,
    cx: &Cx,
) -> Option<(usize, Place)> {
    let is_target =
        |expr: &Expr| matches!(expr, Expr::Name(found) | Expr::Walrus(found, _) if *found == name);
    let bound;
    let mover = if binds {
        bound = Expr::Walrus(name, Box::new(value.clone()));
        Mover::new(cx, &bound, &is_target).always()
    } else {
        Mover::new(cx, value, &is_target)
    };
    for (index, stmt) in next.iter().enumerate() {
        let mut rebinds = false;
        stmt.binds(&mut |bound| rebinds |= *bound == name);
        match mover.stmt(stmt) {
            Continue(()) if !rebinds => {}
            Continue(()) => return None,
            Break(place) => return Some((index, place?)),
        }
    }
    None
}

fn sink(
    stmt: &Stmt,
    next: &mut [Stmt],
    spot: &Spot,
    overtaken: &mut FxHashSet<VarId>,
    cx: &mut Cx,
    rewrite: RuleId,
) -> bool {
    let Some((name, value)) = stmt.as_definition() else {
        return false;
    };
    let (binds, var) = (rewrite == WALRUS, cx.facts.var(name));
    let is_only_use = var.reads == 1 && var.is_single();
    if !binds && (!var.is_private() || var.deleted) {
        return false;
    }
    let Some((index, place)) = first_use(name, value, next, binds, cx) else {
        return false;
    };
    // A chain of variables would become one expression, which each step goes through again.
    if has_tall(stmt) || has_tall(&next[index]) {
        return false;
    }
    let freed = spot.saving(std::slice::from_ref(stmt), &[], next, cx);
    let user = &mut next[index];
    let before = heading_size(user, cx);
    let mut moved = if binds {
        Expr::Walrus(name, Box::new(value.clone()))
    } else {
        value.clone()
    };
    place.swap(user, &mut moved);
    let is_right = match moved {
        Expr::Name(read) => {
            binds
                || (read.last && !overtaken.contains(&name.id) || is_only_use)
                    && !outlives(value, user, cx)
        }
        _ => false,
    };
    if is_right && heading_size(user, cx) - before < freed && cx.admits(rewrite, stmt.at) {
        value.walk(Slot::VALUE, &mut |part, _| {
            overtaken.extend(part.as_name().filter(|read| !read.last).map(|read| read.id))
        });
        return true;
    }
    place.swap(user, &mut moved);
    false
}

/// Whether the variable may be what keeps a file or the like open after `user`.
fn outlives(value: &Expr, user: &Stmt, cx: &Cx) -> bool {
    cx.facts.may_hold_resource(value)
        && !matches!(
            user.kind,
            StmtKind::Return(_) | StmtKind::With(_) | StmtKind::For(_)
        )
}

/// `a,b=x,y` → `a=x;b=y`, which is no longer, where one of them may then be inlined.
fn split_tuples(block: &mut Block, cx: &mut Cx) {
    let can_split = |stmt: &Stmt, cx: &Cx| {
        let StmtKind::Assign(targets, Expr::Tuple(values)) = &stmt.kind else {
            return false;
        };
        let [Expr::Tuple(targets)] = &targets[..] else {
            return false;
        };
        let is_free = |(index, target): (usize, &Expr)| {
            target.as_name().is_some_and(|name| {
                let is_unaware = |value: &Expr| {
                    let effects = cx.effects(value);
                    let may_see = effects.raises && cx.facts.catches
                        || !effects.is_pure() && cx.facts.is_watched(name);
                    !may_see && !value.mentions(name)
                };
                values[index + 1..].iter().all(is_unaware)
            })
        };
        let is_promising = |(target, value): (&Expr, &Expr)| {
            let var = target.as_name().map(|name| cx.facts.var(name));
            var.is_some_and(|var| {
                var.is_single()
                    && (var.reads < 2 || value.is_literal() && cx.size.expr(value, Slot::VALUE) < 3)
            })
        };
        targets.len() == values.len()
            && targets.len() <= WINDOW
            && !values.iter().any(Expr::is_starred)
            && targets.iter().enumerate().all(is_free)
            && targets.iter().zip(values).any(is_promising)
    };
    if !block.iter().any(|stmt| can_split(stmt, cx)) {
        return;
    }
    for stmt in std::mem::take(block) {
        let splits = can_split(&stmt, cx) && cx.admits(INLINE_VARIABLE, stmt.at);
        match &stmt.kind {
            StmtKind::Assign(targets, Expr::Tuple(values)) if splits => {
                let mut values = values.iter();
                targets[0].children(Slot::VALUE, &mut |target, _| {
                    block.extend(values.next().map(|value| {
                        stmt.with(StmtKind::Assign(vec![target.clone()], value.clone()))
                    }));
                });
            }
            _ => block.push(stmt),
        }
    }
}

/// `b=a`, where `a` ends or neither changes while `b` is in use → one variable.
pub fn merge_copies(module: &mut Block, cx: &mut Cx) {
    for _ in 0..3 {
        let fired = cx.fired;
        cx.refresh(module);
        merge_once(module, cx);
        if cx.fired == fired {
            break;
        }
    }
}

fn merge_once(module: &mut Block, cx: &mut Cx) {
    if cx.facts.observed.lifetimes {
        return;
    }
    let mut marked = false;
    walk_stmts(module, &mut |stmt| {
        marked |= matches!(stmt.as_definition(), Some((_, Expr::Name(_))))
    });
    if !marked {
        return;
    }
    liveness::mark(module, &cx.facts);
    let mut merged: FxHashMap<VarId, Name> = FxHashMap::default();
    // What is known of these no longer holds, so they wait for the next turn.
    let mut changed = FxHashSet::default();
    each_block(module, &mut |block, _| {
        block.retain(|stmt| {
            let Some((new, Expr::Name(old))) = stmt.as_definition() else {
                return true;
            };
            let merges = !changed.contains(&new.id)
                && !changed.contains(&old.id)
                && can_share(new, *old, &cx.facts)
                && cx.admits(MERGE_COPY, stmt.at);
            if merges {
                merged.insert(new.id, *old);
                changed.extend([new.id, old.id]);
            }
            !merges
        });
    });
    walk_names_mut(module, &mut |name| {
        if let Some(old) = merged.get(&name.id) {
            *name = Name {
                fact: name.fact,
                ..*old
            };
        }
    });
}

/// Whether `old` can stand for `new`, given a statement `new=old`.
fn can_share(new: Name, old: Name, facts: &Facts) -> bool {
    let (from, to) = (facts.var(old), facts.var(new));
    let are_alike = old.short
        && new.short
        && from.scope == to.scope
        && from.is_private()
        && to.is_private()
        && to.dominated
        && !to.is_param
        && !facts.is_caught(old)
        && !facts.is_caught(new);
    if !are_alike || new == old {
        return false;
    }
    // If this copy is a later binding, `old` occurs within the life of `new`.
    let occurrences = &facts.trace.occurrences;
    let is_first = to.first > 0 && occurrences[to.first - 1].name == old;
    if old.last && is_first && from.last < to.first {
        return true;
    }
    let Some((start, end)) = facts.life(to).filter(|_| is_first) else {
        return false;
    };
    let mut meanwhile = occurrences[start..end]
        .iter()
        .filter(|found| found.name == old);
    if to.writes == 1 {
        meanwhile.all(|found| !found.access.writes())
    } else {
        old.last && meanwhile.next().is_none() && !facts.observed.files
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Check, becomes, stays};
    use super::*;

    #[test]
    fn a_value_moves_to_its_only_use() {
        becomes(
            INLINE_VARIABLE,
            "a=input();b=input();print(a,b)",
            "print(input(),input())",
        );
        becomes(
            INLINE_VARIABLE,
            "x=input();x=x+'a';print(x);x=input();print(x,x)",
            "print(input()+'a');x=input();print(x,x)",
        );
        becomes(
            INLINE_VARIABLE,
            "l=[];x=input();l.append(x);print(l)",
            "l=[];l.append(input());print(l)",
        );
        becomes(
            INLINE_VARIABLE,
            "a,b=input(),1;print(b,a)",
            "print(1,input())",
        );
        becomes(
            INLINE_VARIABLE,
            "x=input()\nfor c in x:print(c)",
            "for c in input():print(c)",
        );
    }

    #[test]
    fn effects_keep_their_order() {
        stays(INLINE_VARIABLE, "a=input();b=input();print(b,a,b)");
        stays(INLINE_VARIABLE, "l=[1];x=l.pop();print(f'{l}{x}')");
        stays(INLINE_VARIABLE, "l=[1];x=len(l);l+=[2];print(x,l)");
        stays(INLINE_VARIABLE, "l=[1];x=l.pop();l[0]+=x");
        stays(INLINE_VARIABLE, "x=input();print(len and x)");
        stays(INLINE_VARIABLE, "x=input()\nwhile x:print()");
        stays(INLINE_VARIABLE, "x=input();print([x for _ in'ab'])");
        stays(
            INLINE_VARIABLE,
            "def f():global n;n=2\nn=1;x=f();print(n,x)",
        );
        stays(
            INLINE_VARIABLE,
            "def f():\n x=n;yield;yield x\nfor n in 1,2:f()",
        );
    }

    #[test]
    fn a_value_that_is_read_again_stays() {
        stays(
            INLINE_VARIABLE,
            "x=0\nfor _ in'ab':print(x,x);x=input();print(x)",
        );
        becomes(
            INLINE_VARIABLE,
            "x=len('');a=x+1;b=x*2;print(b,a);x=0",
            "x=len('');print(x*2,x+1);x=0",
        );
        stays(
            INLINE_VARIABLE,
            "x=0\ntry:x=input();print(x);x=1/0\nexcept:print(x)",
        );
        stays(
            INLINE_VARIABLE,
            "import tempfile;t=tempfile.TemporaryDirectory();print(t.name);input()",
        );
    }

    #[test]
    fn nothing_moves_into_an_fstring_that_cannot_hold_it() {
        stays(INLINE_VARIABLE, "x=input('\\n');print(f'{x}')");
    }

    #[test]
    fn copies_merge() {
        becomes(
            MERGE_COPY,
            "a=input();b=a;b+='x';print(b)",
            "a=input();a+='x';print(a)",
        );
        stays(MERGE_COPY, "a=input()\nfor _ in'ab':b=a;b+='x';print(b)");
        stays(MERGE_COPY, "a=input();b=a;b+='x';print(a,b)");
        becomes(
            MERGE_COPY,
            "a=''\nwhile a:b=a;print(a,b,b);a=input()",
            "a=''\nwhile a:print(a,a,a);a=input()",
        );
        becomes(
            MERGE_COPY,
            "a=''\nwhile a:b=a;b+='x';print(b);a=b",
            "a=''\nwhile a:a+='x';print(a);a=a",
        );
        becomes(
            MERGE_COPY,
            "a=input();c=a;b=a;b+='x';print(b,c)",
            "a=input();b=a;b+='x';print(b,a)",
        );
        stays(MERGE_COPY, "a=input();b=a;a+='x';print(a,b)");
        stays(
            MERGE_COPY,
            "a=input();b=a\nwhile 1:print(b);a=input();print(a)",
        );
        stays(
            MERGE_COPY,
            "a=input();b=a\nwhile 1:b+='x';print(b);a=input();print(a)",
        );
    }

    #[test]
    fn a_walrus_is_used_where_it_is_shorter() {
        becomes(WALRUS, "x=input();print(x,x)", "print(x:=input(),x)");
        becomes(WALRUS, "x=input()\nif x:print(x)", "if x:=input():print(x)");
        stays(WALRUS, "x=input();print(x+x)");
        Check::of(&[WALRUS])
            .library()
            .stays("def f(a):x=input();a.insert(x,x)");
        stays(WALRUS, "x=1;print([y for y in range(x)],x)");
        stays(WALRUS, "x=1;print(input()and abs(x),x)");
        stays(WALRUS, "def f():return x\nx=1;print(f(),x)");
    }
}
