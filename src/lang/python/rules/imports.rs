//! Gathers the imports of known modules at the top.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::local::each_block;
use super::{Cx, Edit, Spot};
use crate::core::rule::RuleId;
use crate::lang::python::analysis::is_preamble;
use crate::lang::python::analysis::trace::{MODULE, ScopeKind};
use crate::lang::python::syntax::ast::{
    Alias, Block, Expr, Ident, Name, Stmt, StmtKind, VarId, intern, walk_exprs, walk_names_mut,
    walk_stmts,
};

pub const IMPORTS: RuleId = RuleId::safe("imports");

/// A module, or a name in one.
pub type Source = (Ident, Option<Ident>);

pub fn applies(cx: &Cx) -> bool {
    !cx.options.library
        && !cx.facts.observed.modules.is_empty()
        && cx.facts.can_add_variable(MODULE)
        && !cx.facts.may_be_starred("")
}

/// The place after the docstring and the imports from `__future__`.
pub fn top(module: &[Stmt]) -> usize {
    module
        .iter()
        .take_while(|stmt| {
            matches!(
                stmt.kind,
                StmtKind::Expr(Expr::Str(_)) | StmtKind::ImportFrom("__future__", _)
            )
        })
        .count()
}

fn import_of((module, item): Source, name: Name, at: u32) -> Stmt {
    let aliases = vec![Alias {
        path: item.unwrap_or(module),
        name,
        binds_root: false,
    }];
    Stmt {
        at,
        kind: if item.is_some() {
            StmtKind::ImportFrom(module, aliases)
        } else {
            StmtKind::Import(aliases)
        },
    }
}

/// `from math import*` → `from math import sqrt`, so that the other names are plainly free.
pub fn expand_stars(module: &mut Block, cx: &mut Cx) {
    if !applies(cx)
        || cx.facts.reflective
            && cx
                .facts
                .trace
                .probes
                .iter()
                .any(|(_, call)| !call.any(&mut |part| matches!(part, Expr::Code { .. })))
    {
        return;
    }
    let leading = module.iter().take_while(|stmt| is_preamble(stmt)).count();
    let mut expanded = Vec::new();
    for (index, stmt) in module[..leading].iter().enumerate() {
        let StmtKind::ImportStar(source) = stmt.kind else {
            continue;
        };
        let Some(known) = cx.facts.stdlib.module(source) else {
            return;
        };
        let used = cx
            .facts
            .vars()
            .filter(|(_, var)| var.scope == MODULE && var.exposed && known.may_export(var.text));
        let aliases: Vec<Alias> = used
            .map(|(id, var)| Alias {
                path: var.text,
                name: Name {
                    id,
                    ..Name::plain(var.text)
                },
                binds_root: false,
            })
            .collect();
        if !aliases
            .iter()
            .all(|alias| known.always.contains(alias.path))
        {
            return;
        }
        expanded.push((
            index,
            (!aliases.is_empty()).then_some(StmtKind::ImportFrom(source, aliases)),
        ));
    }
    if expanded.is_empty() || !cx.admits(IMPORTS, 0u32) {
        return;
    }
    for (index, kind) in expanded.into_iter().rev() {
        match kind {
            Some(kind) => module[index].kind = kind,
            None => _ = module.remove(index),
        }
    }
    cx.reflect(module);
}

/// What each import of a known module binds, if nothing else binds the same variable.
pub fn steady_imports(module: &[Stmt], cx: &Cx) -> FxHashMap<VarId, Source> {
    let mut found: FxHashMap<VarId, (Name, Option<Source>, u32)> = FxHashMap::default();
    walk_stmts(module, &mut |stmt| {
        let (from, aliases) = match &stmt.kind {
            StmtKind::Import(aliases) => (None, aliases),
            StmtKind::ImportFrom(from, aliases) => (Some(*from), aliases),
            _ => return,
        };
        for alias in aliases {
            let source = match from {
                Some(from) => cx
                    .facts
                    .stdlib
                    .module(from)
                    .filter(|known| known.always.contains(alias.path))
                    .map(|_| (from, Some(alias.path))),
                None if alias.path == "os.path" && alias.binds_root => Some(("os", None)),
                None => cx
                    .facts
                    .stdlib
                    .module(alias.path)
                    .filter(|_| !alias.binds_root)
                    .map(|_| (alias.path, None)),
            };
            let (_, known, count) = found
                .entry(alias.name.id)
                .or_insert((alias.name, source, 0));
            known.take_if(|known| Some(*known) != source);
            *count += 1;
        }
    });
    let is_steady = |name: Name, count| {
        let var = cx.facts.var(name);
        var.writes == count && !var.exposed && cx.facts.scope_kind(name) != ScopeKind::Class
    };
    found
        .into_values()
        .filter_map(|(name, source, count)| {
            Some((name.id, source.filter(|_| is_steady(name, count))?))
        })
        .collect()
}

pub fn remove_imports(module: &mut Block, goes: &dyn Fn(Name) -> bool) {
    each_block(module, &mut |block, _| {
        block.retain_mut(|stmt| match &mut stmt.kind {
            StmtKind::Import(aliases) | StmtKind::ImportFrom(_, aliases) => {
                aliases.retain(|alias| !goes(alias.name));
                !aliases.is_empty()
            }
            _ => true,
        });
    });
}

/// The modules in which the program, or foreign code, may rebind a name.
pub fn changing_modules(
    module: &[Stmt],
    imports: &FxHashMap<VarId, Source>,
    cx: &Cx,
) -> FxHashSet<Ident> {
    let observed = &cx.facts.observed;
    let mut changing: FxHashSet<Ident> = FxHashSet::default();
    for (id, var) in cx.facts.vars() {
        let whole = imports
            .get(&id)
            .copied()
            .or(var.origin)
            .filter(|source| source.1.is_none());
        changing.extend(
            whole
                .filter(|_| observed.escaping.contains(&id) || !imports.contains_key(&id))
                .map(|source| source.0),
        );
    }
    changing.extend(observed.foreign.then_some("sys"));
    walk_exprs(module, &mut |expr, slot| match expr {
        Expr::Attribute(object, name)
            if slot.usage.is_target() || *name == "tzset" || *name == "setfirstweekday" =>
        {
            changing.extend(
                object
                    .as_name()
                    .and_then(|name| imports.get(&name.id))
                    .map(|source| source.0),
            );
            let of_path = cx.facts.imported(object) == Some(("os", "path"));
            changing.extend(of_path.then_some("os.path"));
        }
        _ => {}
    });
    changing
}

/// Moves imports out of functions and branches, with one variable for each thing imported.
pub fn hoist(module: &mut Block, cx: &mut Cx) {
    if !applies(cx) {
        return;
    }
    let mut imports = steady_imports(module, cx);
    let changing = changing_modules(module, &imports, cx);
    imports.retain(|_, source| source.1.is_none() || !changing.contains(source.0));
    let mut settled = FxHashSet::default();
    for stmt in module.iter().take_while(|stmt| is_preamble(stmt)) {
        stmt.binds(&mut |name| {
            settled.extend((cx.facts.var(*name).writes == 1).then_some(name.id))
        });
    }
    imports.retain(|id, _| !settled.contains(id));
    if imports.is_empty() || !cx.admits(IMPORTS, 1u32) {
        return;
    }
    remove_imports(module, &|name| imports.contains_key(&name.id));
    let sources: std::collections::BTreeSet<Source> = imports.values().copied().collect();
    // The text differs from the path, so the variable is free to be renamed.
    let names: BTreeMap<Source, Name> = sources
        .into_iter()
        .map(|source| {
            (
                source,
                cx.fresh(intern(&format!(
                    "{}_",
                    source.1.unwrap_or(source.0).replace('.', "_")
                ))),
            )
        })
        .collect();
    walk_names_mut(module, &mut |name| {
        *name = imports.get(&name.id).map_or(*name, |source| names[source])
    });
    let start = top(module);
    module.splice(
        start..start,
        names
            .into_iter()
            .map(|(source, name)| import_of(source, name, 0)),
    );
    cx.reflect(module);
}

/// `import a;import b` → `import a,b`
pub fn merge(stmts: &[Stmt], _: &Spot, _: &Cx) -> Vec<Edit> {
    let kinds = stmts.get(..2).map(|pair| (&pair[0].kind, &pair[1].kind));
    let merged = match kinds {
        Some((StmtKind::Import(first), StmtKind::Import(second))) => {
            StmtKind::Import([&first[..], second].concat())
        }
        Some((StmtKind::ImportFrom(from, first), StmtKind::ImportFrom(again, second)))
            if from == again =>
        {
            StmtKind::ImportFrom(from, [&first[..], second].concat())
        }
        _ => return Vec::new(),
    };
    vec![Edit {
        replaces: 2,
        with: vec![stmts[0].with(merged)],
    }]
}
