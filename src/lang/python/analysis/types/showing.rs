//! Whether turning the program's own objects into text does anything else.

use rustc_hash::FxHashMap;

use crate::lang::python::analysis::Facts;
use crate::lang::python::syntax::ast::{Expr, Ident, Stmt, StmtKind, Use, walk_exprs, walk_stmts};

/// Methods of the standard collections and streams that change them.
const CHANGING: &str = "add append appendleft clear discard extend insert pop popitem popleft remove reverse setdefault sort update write";

/// No `__str__` or `__repr__`, and no method that one calls on itself, prints, raises or stores.
pub fn shows_quietly(module: &[Stmt], facts: &Facts) -> bool {
    let mut definitions: FxHashMap<Ident, Vec<&Stmt>> = FxHashMap::default();
    walk_stmts(module, &mut |stmt| match &stmt.kind {
        StmtKind::Def(def) => definitions.entry(def.name.text).or_default().push(stmt),
        StmtKind::Assign(targets, Expr::Lambda(..)) => {
            for name in targets.iter().filter_map(Expr::as_name) {
                definitions.entry(name.text).or_default().push(stmt);
            }
        }
        _ => {}
    });
    let (mut reached, mut quiet) = (vec!["__str__", "__repr__"], true);
    while let Some(name) = reached.pop() {
        for definition in definitions.remove(name).unwrap_or_default() {
            let code = std::slice::from_ref(definition);
            walk_stmts(code, &mut |stmt| {
                quiet &= !matches!(stmt.kind, StmtKind::Raise(..) | StmtKind::Global(_));
            });
            walk_exprs(code, &mut |expr, slot| {
                quiet &= match expr {
                    Expr::Name(_) if slot.usage == Use::Callee => {
                        expr.as_builtin().is_some_and(|name| name != "print")
                    }
                    Expr::Attribute(..) | Expr::Subscript(..) if slot.usage.is_target() => false,
                    Expr::Attribute(object, member) => {
                        let owner = object.as_name().map(|name| facts.var(name));
                        reached.extend(owner.filter(|owner| owner.is_param).map(|_| *member));
                        slot.usage != Use::Callee
                            || owner.is_some_and(|owner| owner.is_private() && !owner.is_param)
                            || !CHANGING.split(' ').any(|changing| changing == *member)
                    }
                    _ => true,
                };
            });
        }
    }
    quiet
}
