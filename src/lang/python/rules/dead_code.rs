//! Removes statements that never run, and stores and statements that change nothing.

use rustc_hash::FxHashMap;

use super::functions::{is_generator, own_stmts};
use super::local::each_block;
use super::returns::falls_through;
use super::{Cx, Spot, Tail};
use crate::core::rule::RuleId;
use crate::lang::python::analysis::liveness;
use crate::lang::python::analysis::trace::{MODULE, Trace};
use crate::lang::python::syntax::ast::{Block, Expr, Name, Slot, Stmt, StmtKind, Use, VarId};

pub const DEAD_CODE: RuleId = RuleId::safe("dead-code");
pub const DEAD_STORE: RuleId = RuleId::safe("dead-store");

/// Whether it matters to its function even if it never runs.
fn shapes_function(block: &[Stmt], cx: &Cx) -> bool {
    let mut declares = false;
    own_stmts(block, &mut |stmt| {
        declares |= matches!(stmt.kind, StmtKind::Global(_) | StmtKind::Nonlocal(_))
    });
    declares || is_generator(block) || makes_a_local(block, cx)
}

/// Whether it holds every store to a local that is read outside it.
fn makes_a_local(block: &[Stmt], cx: &Cx) -> bool {
    let mut uses: FxHashMap<Name, (u32, u32)> = FxHashMap::default();
    for found in Trace::of(&mut block.to_vec(), &mut |_, _| {}).occurrences {
        let (reads, writes) = uses.entry(found.name).or_default();
        *reads += u32::from(found.access.reads());
        *writes += u32::from(found.access.writes());
    }
    uses.into_iter().any(|(name, (reads, writes))| {
        let var = cx.facts.var(name);
        writes > 0 && writes == var.writes && reads < var.reads && var.scope != MODULE
    })
}

fn truth(test: &Expr, cx: &Cx) -> Option<bool> {
    match test {
        Expr::Bool(value) => Some(*value),
        Expr::None => Some(false),
        Expr::Str(text) => Some(!text.is_empty()),
        _ if cx.facts.imported(test) == Some(("typing", "TYPE_CHECKING")) => Some(false),
        _ => test.as_i64().map(|value| value != 0),
    }
}

pub fn statements(module: &mut Block, cx: &mut Cx) {
    each_block(module, &mut |block, spot| {
        let mut rest = std::mem::take(block).into_iter();
        block.reserve(rest.len());
        while let Some(stmt) = rest.next() {
            let tail = if rest.len() == 0 {
                spot.tail
            } else {
                Tail::Other
            };
            statement(stmt, block, Spot { tail, ..spot }, cx);
            if let Some(next) = rest.as_slice().first()
                && !falls_through(block)
                && !shapes_function(rest.as_slice(), cx)
                && cx.admits(DEAD_CODE, next.at)
            {
                break;
            }
        }
    });
}

/// Adds to `block` what is needed of `stmt`.
fn statement(stmt: Stmt, block: &mut Block, spot: Spot, cx: &mut Cx) {
    let only = |kind| Some(vec![stmt.with(kind)]);
    let needed = match &stmt.kind {
        StmtKind::Expr(Expr::Str(_)) if block.is_empty() => None,
        // The point may be whether this version of Python can spell the type.
        StmtKind::Expr(value) if spot.guarded && cx.facts.is_type(value) => None,
        StmtKind::Expr(value) if cx.effects(value).is_droppable() => Some(Vec::new()),
        StmtKind::Return(None | Some(Expr::None)) if spot.tail == Tail::Return => Some(Vec::new()),
        StmtKind::Return(Some(Expr::None)) => only(StmtKind::Return(None)),
        StmtKind::Continue if spot.tail == Tail::Continue => Some(Vec::new()),
        StmtKind::Assert(test, _) if truth(test, cx) == Some(true) => Some(Vec::new()),
        StmtKind::If(test, body, orelse) => match truth(test, cx) {
            Some(true) if !shapes_function(orelse, cx) => Some(body.clone()),
            Some(false) if !shapes_function(body, cx) => Some(orelse.clone()),
            None if body.is_empty()
                && orelse.is_empty()
                && cx.facts.use_effects(test, Use::Test).is_droppable() =>
            {
                only(StmtKind::Expr(test.clone()))
            }
            _ => None,
        },
        StmtKind::While(test, body, orelse)
            if truth(test, cx) == Some(false) && !shapes_function(body, cx) =>
        {
            Some(orelse.clone())
        }
        StmtKind::Try(attempt)
            if attempt.body.is_empty()
                && attempt.finally.is_empty()
                && !shapes_function(std::slice::from_ref(&stmt), cx) =>
        {
            Some(attempt.orelse.clone())
        }
        _ => None,
    };
    match needed {
        Some(needed) if cx.admits(DEAD_CODE, stmt.at) => block.extend(needed),
        _ => block.push(stmt),
    }
}

pub fn stores(module: &mut Block, cx: &mut Cx) {
    if cx.hurried && cx.options.library {
        return;
    }
    liveness::mark(module, &cx.facts);
    let mut gone = Gone::default();
    // Going backward, one pass clears a whole chain of stores that only feed one another.
    each_block(module, &mut |block, _| {
        block.reverse();
        block.retain_mut(|stmt| store(stmt, &mut gone, cx));
        block.reverse();
    });
}

/// How many reads of each variable have been dropped since the facts were gathered.
type Gone = FxHashMap<VarId, u32>;

fn is_unread(name: Name, gone: &Gone, cx: &Cx) -> bool {
    let var = cx.facts.var(name);
    var.reads == gone.get(&name.id).copied().unwrap_or(0) && !var.exposed
}

/// Whether storing `value` to `name` changes nothing.
fn is_dead(name: Name, value: &Expr, gone: &Gone, cx: &Cx) -> bool {
    let observed = &cx.facts.observed;
    // The store may be there to keep an object, or to let go of the one before.
    let frees = (observed.lifetimes || observed.files) && cx.facts.var(name).writes > 1;
    (name.last || is_unread(name, gone, cx)) && !frees && !cx.facts.may_hold_resource(value)
}

/// Returns whether anything is left of the statement.
fn store(stmt: &mut Stmt, gone: &mut Gone, cx: &mut Cx) -> bool {
    let at = stmt.at;
    stmt.exprs_mut(&mut |expr, _| {
        expr.walk_mut(Slot::VALUE, &mut |part, _| {
            if let Expr::Walrus(name, value) = part
                && is_dead(*name, value, gone, cx)
                && cx.admits(DEAD_STORE, at)
            {
                *part = value.take();
            }
        });
    });
    match &mut stmt.kind {
        StmtKind::Assign(targets, value) => {
            let is_identity = |name: Name, cx: &Cx| {
                value.as_name() == Some(name)
                    && cx.facts.var(name).dominated
                    && !cx.facts.var(name).exposed
            };
            targets.retain(|target| {
                !target.as_name().is_some_and(|name| {
                    (is_dead(name, value, gone, cx) || is_identity(name, cx))
                        && cx.admits(DEAD_STORE, at)
                })
            });
            if targets.is_empty() {
                let matters = !cx.effects(value).is_droppable();
                if !matters {
                    value.walk(Slot::VALUE, &mut |part, slot| {
                        if let Some(name) = part.as_name().filter(|_| !slot.usage.is_target()) {
                            *gone.entry(name.id).or_default() += 1;
                        }
                    });
                }
                stmt.kind = StmtKind::Expr(value.take());
                return matters;
            }
        }
        StmtKind::With(with) => {
            for (manager, target) in &mut with.items {
                target.take_if(|target| {
                    target.as_name().is_some_and(|name| {
                        is_unread(name, gone, cx) && !cx.facts.may_hold_resource(manager)
                    }) && cx.admits(DEAD_STORE, at)
                });
            }
        }
        StmtKind::Try(attempt) => {
            for handler in &mut attempt.handlers {
                handler
                    .name
                    .take_if(|name| is_unread(*name, gone, cx) && cx.admits(DEAD_STORE, at));
            }
        }
        _ => {}
    }
    true
}

#[cfg(test)]
mod tests {
    use super::super::testing::{becomes, stays};
    use super::*;

    #[test]
    fn code_that_does_nothing_goes() {
        becomes(
            DEAD_CODE,
            "def f(x):\n if x:return None;print(1)\n x;print(2);return",
            "def f(x):\n if x:return\n print(2)",
        );
        becomes(
            DEAD_CODE,
            "for x in'ab':\n if 0:print(1)\n elif x:print(2);continue",
            "for x in'ab':\n if x:print(2)",
        );
        stays(DEAD_CODE, "def f():return;yield");
        stays(DEAD_CODE, "try:list[int]\nexcept TypeError:print(1)");
        stays(DEAD_CODE, "def f():\n if 0:yield");
        stays(DEAD_CODE, "x=[];x[0];undefined");
        stays(
            DEAD_CODE,
            "def f():\n try:return\n except:0\n else:print(1)",
        );
        stays(DEAD_CODE, "def f():\n try:1/0\n finally:return");
    }

    #[test]
    fn stores_that_nothing_reads_go() {
        let chain: String = (0..60).map(|it| format!("v{}=[v{it}]\n", it + 1)).collect();
        becomes(
            DEAD_STORE,
            &format!("v0=input()\n{chain}print(v1)"),
            "v0=input();v1=[v0];print(v1)",
        );
        stays(DEAD_STORE, "x=input();y=[x];print(y)");
        becomes(
            DEAD_STORE,
            "x=0;y=input();x=z=input();print(x,w:=1)",
            "input();x=input();print(x,1)",
        );
        becomes(
            DEAD_STORE,
            "try:input()\nexcept OSError as e:0",
            "try:input()\nexcept OSError:0",
        );
        stays(DEAD_STORE, "x=0\nwhile input():print(x);x=1");
        stays(DEAD_STORE, "x=0\ntry:x=int(input())\nexcept:0\nprint(x)");
        stays(DEAD_STORE, "x=0;print([(x,x:=i)for i in'ab'])");
        stays(DEAD_STORE, "x=0;input()and(x:=1);print(x)");
        stays(DEAD_STORE, "f=open('a','w');f.write('x');f=None;input()");
        stays(
            DEAD_STORE,
            "class A:\n def __del__(s):print(1)\na=A();input()",
        );
    }
}
