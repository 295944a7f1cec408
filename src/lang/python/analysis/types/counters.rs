//! The variables whose value is dead when a `while` loop over them ends.

use rustc_hash::FxHashSet;

use crate::lang::python::syntax::ast::{Expr, Stmt, StmtKind, Use, VarId};

/// Adds each variable that is read outside a loop that starts it afresh, or that an inner `while`
/// changes for an outer loop. `running` holds the variables of the loops around `block`.
pub fn outliving(
    block: &[Stmt],
    running: &mut Vec<(VarId, usize)>,
    whiles: usize,
    found: &mut FxHashSet<VarId>,
) {
    let mut started = Vec::new();
    for stmt in block {
        let outer = running.len();
        let mut whiles = whiles;
        if let StmtKind::While(test, ..) = &stmt.kind {
            whiles += 1;
            let tested = started.iter().filter(|&&name| test.mentions(name));
            running.extend(tested.map(|name| (name.id, whiles)));
        }
        let mut bound = Vec::new();
        stmt.exprs(&mut |expr, slot| {
            let is_loop_target = matches!(stmt.kind, StmtKind::For(_)) && slot.usage == Use::Store;
            expr.walk(slot, &mut |part, slot| {
                let Expr::Name(name) = part else { return };
                let owner = running.iter().find(|own| own.0 == name.id);
                let outlives = match owner {
                    Some(&(_, depth)) => slot.usage.is_target() && depth < whiles,
                    None => slot.usage != Use::Store,
                };
                found.extend(outlives.then_some(name.id));
                bound.extend(
                    (is_loop_target && slot.usage == Use::Store).then_some((name.id, whiles)),
                );
            });
        });
        running.extend(bound);
        stmt.blocks(&mut |inner| {
            outliving(inner, running, whiles, found);
            running.truncate(outer);
        });
        if stmt.is_compound() {
            started.clear();
        }
        started.extend(stmt.as_definition().map(|(name, _)| name));
    }
}
