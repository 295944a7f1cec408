//! What the types show of how a function is called.

use super::shapes::edit;
use crate::lang::python::analysis::types::Usage;
use crate::lang::python::rules::{Cx, Edit, Spot};
use crate::lang::python::syntax::ast::{Stmt, StmtKind};

/// Empties a function that no call can reach, and drops the results that no caller uses.
pub fn idle(stmts: &[Stmt], _: &Spot, cx: &Cx) -> Vec<Edit> {
    let StmtKind::Def(def) = &stmts[0].kind else {
        return vec![];
    };
    let usage = cx.types.usage(def.name);
    if usage == Usage::ForResult
        || cx.facts.observed.docstrings
        || cx.facts.var(def.name).writes != 1
    {
        return vec![];
    }
    let mut changed = def.clone();
    if usage == Usage::Never {
        changed.body.clear();
    } else {
        drop_results(&mut changed.body, cx);
    }
    vec![edit(1, [stmts[0].with(StmtKind::Def(changed))])]
}

fn drop_results(block: &mut [Stmt], cx: &Cx) {
    for stmt in block {
        match &mut stmt.kind {
            StmtKind::Return(value) => _ = value.take_if(|value| cx.is_harmless(value)),
            StmtKind::Def(_) | StmtKind::Class(_) => {}
            _ => stmt.blocks_mut(&mut |inner| drop_results(inner, cx)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;

    #[test]
    fn a_method_that_only_calls_itself_is_emptied() {
        block_shortens(
            IDLE,
            "class A:\n def f(k):print(k.f())\nA()",
            "class A:\n def f(k):pass\nA()",
        );
        block_keeps(IDLE, "class A:\n def f(k):print(k.f())\nu(A())");
        block_keeps(IDLE, "class A:\n def __str__(k):return'a'\nprint(A())");
    }

    #[test]
    fn unused_results_go() {
        block_shortens(
            IDLE,
            "def f():u();return 1\np and f()",
            "def f():u();return\np and f()",
        );
        block_keeps(
            IDLE,
            "def f():return 1\nf()and u()\ndef g():return a[0]\ng()",
        );
    }
}
