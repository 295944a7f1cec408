//! Finds the classes that may be printed, which shows the module that they come from.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::link::Units;
use super::project::{MAIN, ModuleId, last_name};
use crate::core::bundle::Place;
use crate::core::shrink::Options;
use crate::lang::python::syntax::ast::{Expr, Ident, Slot, StmtKind, Use, walk_stmts};

/// Where each module's are defined.
pub fn classes(units: &Units, options: &Options) -> BTreeMap<ModuleId, BTreeSet<Place>> {
    // Those of a library must be found where they say that they are, if they are to be pickled.
    if options.library {
        return BTreeMap::new();
    }
    let mut loose = FxHashSet::default();
    for unit in units.units.values() {
        walk_stmts(&unit.tree, &mut |stmt| {
            let is_discreet = matches!(
                stmt.kind,
                StmtKind::Class(_) | StmtKind::Try(_) | StmtKind::Raise(..)
            );
            stmt.exprs(&mut |expr, slot| collect(expr, slot, is_discreet, &mut loose));
            if let StmtKind::ImportFrom(_, aliases) = &stmt.kind {
                let renamed = aliases.iter().filter(|alias| alias.path != alias.name.text);
                loose.extend(renamed.map(|alias| alias.path));
            }
        });
    }
    let any = [
        "type",
        "__class__",
        "cls",
        "__mro__",
        "mro",
        "__bases__",
        "__subclasses__",
    ];
    let shows_any = any.iter().any(|word| loose.contains(word));
    let others = units.units.iter().filter(|(id, _)| **id != MAIN);
    let places = |unit: &super::link::Unit| {
        let mut places = BTreeSet::new();
        walk_stmts(&unit.tree, &mut |stmt| {
            if matches!(&stmt.kind, StmtKind::Class(class) if shows_any || loose.contains(class.name.text))
            {
                places.insert(stmt.at);
            }
        });
        places
    };
    others.map(|(id, unit)| (*id, places(unit))).collect()
}

/// The names that are used as values which may go anywhere. `type` stands for `type(x)`.
fn collect(expr: &Expr, slot: Slot, is_discreet: bool, loose: &mut FxHashSet<Ident>) {
    let is_discreet = is_discreet || !matches!(slot.usage, Use::Value | Use::Iterated);
    let callee = match expr {
        Expr::Call(callee, ..) => last_name(callee),
        _ => None,
    };
    if !is_discreet {
        loose.extend(callee.filter(|it| matches!(*it, "type" | "mro" | "__subclasses__")));
        loose.extend(last_name(expr).filter(|name| *name != "type"));
    }
    let are_parts_discreet = match expr {
        Expr::Attribute(..) | Expr::Compare(..) => true,
        Expr::Tuple(_) | Expr::Subscript(..) => is_discreet,
        _ => matches!(
            callee,
            Some("isinstance" | "issubclass" | "super" | "hasattr")
        ),
    };
    expr.children(slot, &mut |child, slot| {
        collect(child, slot, are_parts_discreet, loose)
    });
}
