//! The ways in which a program could tell that its modules share one namespace.

use super::Refusal;
use super::project::{MAIN, ModuleId, Project, last_name};
use crate::lang::python::analysis::Facts;
use crate::lang::python::analysis::stdlib::root;
use crate::lang::python::analysis::trace::{MODULE, looks_at_scope};
use crate::lang::python::syntax::ast::{Block, Expr, Slot, Stmt, StmtKind, Use, VarId, walk_stmts};

/// These look things up by the module that they belong to, or list a module's contents.
const LOOKING_MODULES: &str = "__main__ pickle _pickle cPickle shelve dill cloudpickle joblib \
    jsonpickle multiprocessing doctest unittest pytest mock pydoc pdb runpy pkgutil fire";
const LOOKING_NAMES: &str = "__module__ __globals__ f_globals f_locals f_back co_filename \
    _getframe currentframe getmodule getsource getsourcelines getsourcefile getfile \
    ProcessPoolExecutor reload find_spec resources dictConfig fileConfig";
/// What only a module object has.
const MODULE_NAMES: &str =
    "__file__ __path__ __spec__ __loader__ __cached__ __builtins__ __annotations__";

fn is_listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// What would notice the flattening of any module, wherever it stands.
pub fn of_project(project: &Project) -> Result<(), Refusal> {
    for (id, module) in project.modules.iter().enumerate() {
        if let Some(place) = module.computed_import {
            return Err(Refusal::of(MAIN, place, "a call imports by name"));
        }
        let mut first = Ok(());
        walk_stmts(&module.tree, &mut |stmt| {
            if first.is_ok() {
                first = looks_at_modules(project, id, stmt);
            }
        });
        first?;
    }
    Ok(())
}

fn looks_at_modules(project: &Project, id: ModuleId, stmt: &Stmt) -> Result<(), Refusal> {
    let (paths, mut words) = match &stmt.kind {
        StmtKind::Import(aliases) => (aliases.iter().map(|it| it.path).collect(), Vec::new()),
        StmtKind::ImportFrom(path, _) if project.id(path).is_some() => Default::default(),
        StmtKind::ImportFrom(path, aliases) => {
            (vec![*path], aliases.iter().map(|it| it.path).collect())
        }
        StmtKind::ImportStar(path) => (vec![*path], Vec::new()),
        _ => Default::default(),
    };
    let uses = |what: &str| Err(Refusal::of(MAIN, stmt.at, format!("`{what}` is used")));
    let is_looking = |path: &&str| {
        project.id(root(path)).is_none() && is_listed(LOOKING_MODULES, root(path))
            || *path == "importlib.resources"
    };
    if let Some(path) = paths.iter().copied().find(is_looking) {
        return uses(path);
    }
    if paths == ["sys"] && words.contains(&"modules") {
        return uses("sys.modules");
    }
    let is_registry = |expr: &Expr| matches!(expr, Expr::Attribute(sys, "modules") if last_name(sys).is_some_and(|it| it.contains("sys")));
    let is_foreign = |key: &Expr| {
        let name = key.as_string();
        name.is_some_and(|name| project.id(root(&name)).is_none() && name != "__main__")
    };
    let (mut registries, mut harmless, mut looks_at_itself) = (0, 0, false);
    let mut visit = |expr: &Expr, _| {
        registries += usize::from(is_registry(expr));
        let key = match expr {
            Expr::Subscript(registry, key) if is_registry(registry) => Some(&**key),
            Expr::Compare(key, links) if is_registry(&links[0].1) => Some(&**key),
            Expr::Call(callee, args, _) => match &**callee {
                Expr::Attribute(registry, "get") if is_registry(registry) => args.first(),
                _ => None,
            },
            _ => None,
        };
        let is_own = key.and_then(Expr::as_name).map(|it| it.text) == Some("__name__");
        looks_at_itself |= is_own;
        harmless += usize::from(is_own || key.is_some_and(is_foreign));
        match expr {
            Expr::Attribute(object, "stack") if last_name(object) == Some("inspect") => {
                words.push("currentframe")
            }
            Expr::Attribute(object, "reload" | "resources")
                if !matches!(last_name(object), Some("importlib" | "imp")) => {}
            Expr::Attribute(_, name) => words.push(name),
            _ => match expr.as_string() {
                Some(text) if text == "__module__" => words.push("__module__"),
                Some(text) if text.contains("__main__ import") => words.push("__globals__"),
                _ => {}
            },
        }
    };
    stmt.exprs(&mut |expr, slot| expr.walk(slot, &mut visit));
    if let Some(word) = words.iter().find(|word| is_listed(LOOKING_NAMES, word)) {
        return uses(word);
    }
    if registries > harmless || looks_at_itself && id == MAIN {
        return uses("sys.modules");
    }
    Ok(())
}

/// What would notice the flattening of this module, whose names are resolved.
pub fn of_module(id: ModuleId, tree: &Block, facts: &Facts) -> Result<(), Refusal> {
    let mut first = None;
    walk_stmts(tree, &mut |stmt| {
        let mut refuse = |reason: String| _ = first.get_or_insert((stmt.at, reason));
        if let StmtKind::ImportStar(path) = stmt.kind {
            refuse(format!("`from {path} import *` may bind any name"));
        }
        stmt.binds(&mut |name| {
            if matches!(name.text, "__getattr__" | "__dir__") && facts.var(*name).scope == MODULE {
                refuse(format!("it has a `{}` of its own", name.text));
            }
        });
        let mut visit = |expr: &Expr, slot: Slot| match expr {
            Expr::Name(name) if facts.var(*name).scope != MODULE => {}
            Expr::Name(name) if id != MAIN && is_listed(MODULE_NAMES, name.text) => {
                refuse(format!("`{}` is used", name.text))
            }
            Expr::Name(name)
                if id != MAIN
                    && matches!(name.text, "__name__" | "__package__" | "__doc__")
                    && slot.usage.is_target() =>
            {
                refuse(format!("`{}` is changed", name.text))
            }
            Expr::Name(name)
                if name.id == VarId::BUILTIN
                    && looks_at_scope(name.text)
                    && slot.usage != Use::Callee =>
            {
                refuse(format!("`{}` is handed on", name.text))
            }
            Expr::Subscript(registry, key)
                if last_name(registry) == Some("modules") && last_name(key) == Some("__name__") =>
            {
                refuse("it looks itself up in `sys.modules`".to_owned())
            }
            Expr::Call(callee, args, _) => {
                if matches!(&**callee, Expr::Attribute(registry, "get") if last_name(registry) == Some("modules"))
                    && args.first().and_then(last_name) == Some("__name__")
                {
                    refuse("it looks itself up in `sys.modules`".to_owned())
                }
                let sees_names = matches!(
                    (callee.as_builtin(), &args[..]),
                    (Some("eval" | "exec"), [_] | [_, Expr::None, ..])
                        | (
                            Some("vars" | "dir" | "locals" | "globals" | "breakpoint"),
                            []
                        )
                );
                let is_local = |(scope, call): &(usize, Expr)| {
                    call != expr || facts.trace.scopes[*scope].host != MODULE
                };
                let sees_only_locals =
                    matches!(callee.as_builtin(), Some("vars" | "dir" | "locals"))
                        && facts.trace.probes.iter().all(is_local);
                if sees_names && !sees_only_locals {
                    let name = callee.as_builtin().unwrap_or_default();
                    refuse(format!("`{name}` sees the global names"))
                }
            }
            _ => {}
        };
        stmt.exprs(&mut |expr, slot| expr.walk(slot, &mut visit));
    });
    first.map_or(Ok(()), |(place, reason)| {
        Err(Refusal::of(id, place, reason))
    })
}
