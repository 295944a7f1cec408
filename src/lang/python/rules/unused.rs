//! Removes the functions, classes and imports that nothing uses.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Cx;
use super::local::each_block;
use crate::core::rule::RuleId;
use crate::lang::python::analysis::Facts;
use crate::lang::python::analysis::stdlib::Stdlib;
use crate::lang::python::syntax::ast::{
    Alias, Block, Expr, Name, Stmt, StmtKind, Use, VarId, walk_exprs,
};

pub const UNUSED: RuleId = RuleId::safe("unused");

/// What is removed may be all that made the program look at itself.
pub fn remove_and_look_again(module: &mut Block, cx: &mut Cx) {
    remove(module, cx);
    if cx.fired > 0 && !cx.options.library {
        cx.reflect(module);
    }
}

pub fn remove(module: &mut Block, cx: &mut Cx) {
    let unreachable = unreachable(module, &cx.facts);
    let is_unused = |name: Name, cx: &Cx| {
        let var = cx.facts.var(name);
        !var.exposed && (var.reads == 0 || unreachable.contains(&name.id))
    };
    each_block(module, &mut |block, spot| {
        block.retain_mut(|stmt| {
            let at = stmt.at;
            let (source, aliases) = match &mut stmt.kind {
                StmtKind::Import(aliases) => (None, aliases),
                StmtKind::ImportFrom(source, aliases) => (Some(*source), aliases),
                _ => {
                    // The point may be whether the class can be made at all.
                    if spot.guarded && matches!(stmt.kind, StmtKind::Class(_)) {
                        return true;
                    }
                    let name = definition(stmt)
                        .filter(|&name| is_unused(name, cx) && is_inert(stmt, &cx.facts));
                    return name.is_none() || !cx.admits(UNUSED, at);
                }
            };
            aliases.retain(|alias| {
                !(is_unused(alias.name, cx)
                    && imports_quietly(source, alias, spot.guarded, &cx.facts.stdlib)
                    && cx.admits(UNUSED, at))
            });
            !aliases.is_empty()
        });
    });
}

/// A `guarded` import may be there to find out whether the name exists.
fn imports_quietly(source: Option<&str>, alias: &Alias, guarded: bool, stdlib: &Stdlib) -> bool {
    let Some(source) = source else {
        return stdlib.imports_quietly(alias.path);
    };
    match stdlib.module(source) {
        Some(known) if guarded => known.always.contains(alias.path),
        Some(known) => known.may_export(alias.path),
        None => !guarded && stdlib.imports_quietly(source),
    }
}

fn definition(stmt: &Stmt) -> Option<Name> {
    match &stmt.kind {
        StmtKind::Def(def) => Some(def.name),
        StmtKind::Class(class) => Some(class.name),
        _ => stmt
            .as_definition()
            .filter(|(_, value)| matches!(value, Expr::Lambda(..)))
            .map(|(name, _)| name),
    }
}

/// Whether running the statement does nothing but bind its name.
pub fn is_inert(stmt: &Stmt, facts: &Facts) -> bool {
    let is_droppable = |expr: &Expr| facts.effects(expr).is_droppable();
    let is_standard = |expr: &Expr| {
        let (head, is_plain) = match expr {
            Expr::Call(head, args, keywords) => (
                &**head,
                args.iter()
                    .chain(keywords.iter().map(|keyword| &keyword.value))
                    .all(is_droppable),
            ),
            Expr::Subscript(head, _) => (&**head, true),
            _ => (expr, true),
        };
        let is_known = matches!(
            facts.imported(head),
            Some((
                "functools" | "dataclasses" | "typing" | "enum" | "abc" | "collections.abc",
                item
            )) if item != "partial"
        );
        let is_builtin = matches!(
            expr.as_builtin(),
            Some("property" | "staticmethod" | "classmethod")
        );
        is_plain && is_known
            || is_builtin
            || matches!(expr, Expr::Attribute(_, "setter" | "deleter"))
    };
    match &stmt.kind {
        StmtKind::Def(def) => {
            let mut inert = def.decorators.iter().all(is_standard);
            stmt.exprs(&mut |expr, slot| {
                inert &=
                    def.decorators.contains(expr) || is_droppable(expr) && slot.usage != Use::Fixed
            });
            inert
        }
        StmtKind::Class(class) => {
            let is_own = |base: &Expr| {
                base.as_name().is_some_and(|name| facts.is_definition(name))
                    && !facts.observed.class_names
                    && !facts.observed.foreign
            };
            class.keywords.is_empty()
                && class.decorators.iter().all(is_standard)
                && class.bases.iter().all(|base| {
                    base.as_builtin().is_some() && !facts.observed.class_names
                        || is_standard(base)
                        || is_own(base)
                })
                && !facts.observed.metaclasses
                && !facts.observed.class_members.contains("__set_name__")
                && class.body.iter().all(|member| is_inert(member, facts))
        }
        StmtKind::Assign(targets, value) => {
            targets.iter().all(|target| target.as_name().is_some()) && is_droppable(value)
        }
        StmtKind::AnnAssign(Expr::Name(_), annotation, value) => {
            is_droppable(annotation)
                && value
                    .iter()
                    .all(|value| is_droppable(value) || is_standard(value))
        }
        StmtKind::Expr(value) => is_droppable(value),
        _ => false,
    }
}

/// The top-level definitions that only each other use.
fn unreachable(module: &[Stmt], facts: &Facts) -> FxHashSet<VarId> {
    let removable = |stmt: &Stmt| {
        definition(stmt).filter(|&name| !facts.var(name).exposed && is_inert(stmt, facts))
    };
    if !module.iter().any(|stmt| removable(stmt).is_some()) {
        return FxHashSet::default();
    }
    let mut uses: FxHashMap<VarId, Vec<VarId>> = FxHashMap::default();
    let mut reached = Vec::new();
    for stmt in module {
        let list = match removable(stmt) {
            Some(name) => uses.entry(name.id).or_default(),
            None => &mut reached,
        };
        walk_exprs(std::slice::from_ref(stmt), &mut |expr, slot| {
            list.extend(
                expr.as_name()
                    .filter(|_| slot.usage != Use::Store)
                    .map(|name| name.id),
            )
        });
    }
    while let Some(id) = reached.pop() {
        reached.extend(uses.remove(&id).unwrap_or_default());
    }
    uses.into_keys().collect()
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Check, becomes, stays};
    use super::UNUSED;

    #[test]
    fn unused_definitions_go() {
        becomes(
            UNUSED,
            "import os,sys\ndef f():g(os)\ndef g(x):f()\nclass A:x=1\nprint(sys)",
            "import sys\nprint(sys)",
        );
        becomes(
            UNUSED,
            "from functools import lru_cache\n@lru_cache(9)\ndef f():0",
            "",
        );
    }

    #[test]
    fn an_unused_type_variable_goes() {
        Check::of(&[UNUSED, super::super::dead_code::DEAD_STORE])
            .becomes("from typing import TypeVar\nT=TypeVar('T',bound=int)", "");
    }

    #[test]
    fn definitions_with_effects_stay() {
        stays(UNUSED, "import this,numpy");
        stays(UNUSED, "@print\ndef f():0");
        stays(UNUSED, "def f(x=input()):0");
        stays(UNUSED, "class A:print(1)");
        stays(
            UNUSED,
            "class A:\n def __init_subclass__(c):print(1)\nclass B(A):0",
        );
        stays(
            UNUSED,
            "import unittest\nclass T(unittest.TestCase):0\nunittest.main()",
        );
        Check::of(&[UNUSED]).library().stays("import os\ndef f():0");
    }
}
