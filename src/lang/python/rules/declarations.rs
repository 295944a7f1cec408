//! Keeps `global` and `nonlocal` to the one statement that each function needs.

use rustc_hash::FxHashSet;

use super::Cx;
use super::functions::own_stmts;
use crate::core::rule::RuleId;
use crate::lang::python::analysis::trace::MODULE;
use crate::lang::python::syntax::ast::{Block, Expr, Name, Stmt, StmtKind, walk_stmts_mut};

pub const DECLARATIONS: RuleId = RuleId::safe("declarations");

/// `global a,b;global c;a=c=b` → `global a,c;a=c=b`
pub fn shorten(module: &mut Block, cx: &mut Cx) {
    settle(module, cx, &mut |cx, at| cx.admits(DECLARATIONS, at));
}

fn declared(stmt: &Stmt) -> &[Name] {
    match &stmt.kind {
        StmtKind::Global(names) | StmtKind::Nonlocal(names) => names,
        _ => &[],
    }
}

fn strip(block: &mut Block) {
    block.retain(|stmt| declared(stmt).is_empty());
    for stmt in block
        .iter_mut()
        .filter(|stmt| !matches!(stmt.kind, StmtKind::Def(_) | StmtKind::Class(_)))
    {
        stmt.blocks_mut(&mut strip);
    }
}

/// Rewrites the declarations of each function whose place `admits` lets through.
pub fn settle(module: &mut Block, cx: &mut Cx, admits: &mut dyn FnMut(&mut Cx, u32) -> bool) {
    let declarations = || {
        cx.facts
            .trace
            .occurrences
            .iter()
            .filter(|found| found.access.is_declaration())
    };
    if declarations().next().is_none() {
        return;
    }
    if declarations().any(|found| found.scope == MODULE) && admits(cx, 0) {
        strip(module);
    }
    walk_stmts_mut(module, &mut |stmt| {
        let at = stmt.at;
        let StmtKind::Def(def) = &mut stmt.kind else {
            return;
        };
        let mut present = Vec::new();
        own_stmts(&def.body, &mut |inner| {
            present.extend((!declared(inner).is_empty()).then_some(inner))
        });
        if present.is_empty() {
            return;
        }
        let mut written = FxHashSet::default();
        own_stmts(&def.body, &mut |inner| {
            inner.binds(&mut |name| _ = written.insert(name.id));
            inner.exprs(&mut |expr, slot| {
                expr.walk(slot, &mut |part, slot| match part {
                    Expr::Name(name) if slot.usage.is_target() => _ = written.insert(name.id),
                    Expr::Walrus(name, _) => _ = written.insert(name.id),
                    _ => {}
                });
            });
        });
        let facts = &cx.facts;
        let is_needed = |name: &Name| {
            written.remove(&name.id) || facts.is_ambiguous(*name) || facts.reflective && !name.short
        };
        let needed = present
            .iter()
            .flat_map(|inner| declared(inner))
            .copied()
            .filter(is_needed);
        let (global, nonlocal): (Vec<Name>, Vec<Name>) =
            needed.partition(|name| facts.var(*name).scope == MODULE);
        let wanted =
            [StmtKind::Global(global), StmtKind::Nonlocal(nonlocal)].map(|kind| Stmt { at, kind });
        let wanted: Block = wanted
            .into_iter()
            .filter(|inner| !declared(inner).is_empty())
            .collect();
        let start = usize::from(matches!(def.body[0].kind, StmtKind::Expr(Expr::Str(_))));
        let is_settled = present.len() == wanted.len() && def.body[start..].starts_with(&wanted);
        if !is_settled && admits(cx, at) {
            strip(&mut def.body);
            def.body.splice(start..start, wanted);
        }
    });
}

#[cfg(test)]
mod tests {
    use super::super::testing::{becomes, stays};
    use super::DECLARATIONS as RULE;

    #[test]
    fn only_written_variables_are_declared() {
        becomes(
            RULE,
            "global b\nb=1\ndef f():global a,b;global c;a=c=b",
            "b=1\ndef f():global a,c;a=c=b",
        );
        stays(RULE, "def f():global a;[a:=1 for _ in'x']");
        stays(RULE, "def f(a):\n def g():nonlocal a;del a");
    }
}
