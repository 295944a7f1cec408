//! Lists in place of deques.

use super::shapes::edit;
use crate::lang::python::rules::{Cx, Edit, Spot};
use crate::lang::python::syntax::ast::{Expr, Slot, Stmt, StmtKind, walk_exprs, walk_stmts_mut};

/// `deque(x)` → `[*x]` and `q.popleft()` → `q.pop(0)` everywhere, which frees the import
pub fn as_lists(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    let imports_collections = match &stmts[0].kind {
        StmtKind::Import(aliases) => aliases.iter().any(|alias| alias.path == "collections"),
        StmtKind::ImportFrom(module, _) => *module == "collections",
        _ => false,
    };
    if !imports_collections || spot.depth > 0 || cx.options.library {
        return vec![];
    }
    let is_deque = |expr: &Expr| cx.facts.imported(expr) == Some(("collections", "deque"));
    let mut changed = stmts.to_vec();
    let mut has_deques = false;
    let mut convert = |expr: &mut Expr, _: Slot| {
        let as_list = match (expr.as_call(), expr.as_method_call()) {
            (Some((callee, items @ ([] | [_]))), _) if is_deque(callee) => {
                has_deques = true;
                match items {
                    [display @ Expr::List(_)] => display.clone(),
                    _ => Expr::List(items.iter().cloned().map(Expr::starred).collect()),
                }
            }
            (_, Some((queue, "popleft", []))) => {
                queue.clone().method_call("pop", vec![Expr::int(0)])
            }
            (_, Some((queue, "appendleft", [item]))) => queue
                .clone()
                .method_call("insert", vec![Expr::int(0), item.clone()]),
            _ => return,
        };
        *expr = as_list;
    };
    walk_stmts_mut(&mut changed, &mut |stmt| {
        stmt.exprs_mut(&mut |expr, slot| {
            expr.walk_mut(slot, &mut convert);
            expr.forget_facts();
        })
    });
    let mut needs_deques = false;
    walk_exprs(&changed, &mut |expr, _| {
        needs_deques |= is_deque(expr)
            || matches!(
                expr,
                Expr::Attribute(_, "popleft" | "appendleft" | "extendleft" | "rotate")
            );
    });
    if has_deques && !needs_deques {
        vec![edit(stmts.len(), changed)]
    } else {
        vec![]
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;

    #[test]
    fn a_queue_is_a_list() {
        let check = Check::of(&[NEAR_EQUAL]);
        let import = "from collections import deque\n";
        check.becomes(
            &format!("{import}q=deque([1]);r=deque();r.appendleft(q.popleft())"),
            &format!("{import}q=[1];r=[];r.insert(0,q.pop(0))"),
        );
        check.stays(&format!("{import}q=deque([1]);q.rotate();q.popleft()"));
        check.stays(&format!("{import}q=deque([1],5);r=deque();q.popleft()"));
    }
}
