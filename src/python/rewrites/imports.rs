//! Gathers the imports of known modules at the top, and spells each in its cheapest form.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::local::each_block;
use super::{Cx, Edit, Spot};
use crate::python::analysis::trace::{MODULE, ScopeKind};
use crate::python::analysis::{is_preamble, stdlib};
use crate::python::ast::{
    Alias, Block, Expr, Ident, Name, Stmt, StmtKind, Use, VarId, intern, walk_exprs,
    walk_exprs_mut, walk_names_mut, walk_stmts,
};
use crate::shrink::Rewrite;

pub const IMPORTS: Rewrite = Rewrite::safe("imports");

/// A module, or a name in one.
type Source = (Ident, Option<Ident>);

fn applies(cx: &Cx) -> bool {
    !cx.options.library
        && !cx.facts.sight.modules.is_empty()
        && cx.facts.can_add_variable(MODULE)
        && !cx.facts.may_be_starred("")
}

/// The place after the docstring and the imports from `__future__`.
fn top(module: &[Stmt]) -> usize {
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
        let Some(known) = stdlib::module(source) else {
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
fn steady_imports(module: &[Stmt], cx: &Cx) -> FxHashMap<VarId, Source> {
    let mut found: FxHashMap<VarId, (Name, Option<Source>, u32)> = FxHashMap::default();
    walk_stmts(module, &mut |stmt| {
        let (from, aliases) = match &stmt.kind {
            StmtKind::Import(aliases) => (None, aliases),
            StmtKind::ImportFrom(from, aliases) => (Some(*from), aliases),
            _ => return,
        };
        for alias in aliases {
            let source = match from {
                Some(from) => stdlib::module(from)
                    .filter(|known| known.always.contains(alias.path))
                    .map(|_| (from, Some(alias.path))),
                None if alias.path == "os.path" && alias.binds_root => Some(("os", None)),
                None => stdlib::module(alias.path)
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

fn remove_imports(module: &mut Block, goes: &dyn Fn(Name) -> bool) {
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
fn changing_modules(
    module: &[Stmt],
    imports: &FxHashMap<VarId, Source>,
    cx: &Cx,
) -> FxHashSet<Ident> {
    let sight = &cx.facts.sight;
    let mut changing: FxHashSet<Ident> = FxHashSet::default();
    for (id, var) in cx.facts.vars() {
        let whole = imports
            .get(&id)
            .copied()
            .or(var.origin)
            .filter(|source| source.1.is_none());
        changing.extend(
            whole
                .filter(|_| sight.escaping.contains(&id) || !imports.contains_key(&id))
                .map(|source| source.0),
        );
    }
    changing.extend(sight.foreign.then_some("sys"));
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

#[derive(Default)]
struct Usage {
    items: BTreeMap<Ident, usize>,
    /// Uses of the module that must go through the module.
    whole: usize,
    /// Uses of items that are spelt `module.item` so far.
    qualified: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Plain,
    Renamed,
    Listed,
    Star,
}

/// The cost of `uses` uses of something that is `size` long, with an alias if that pays.
fn with_alias(size: usize, uses: usize) -> usize {
    (size * uses).min(size + "a=;".len() + uses)
}

impl Usage {
    /// Whether an item in a list is better imported `as` a letter.
    fn renames(item: &str, uses: usize) -> bool {
        " as a".len() + uses < item.len() * uses
    }

    /// Without the `import ` that plain and renamed modules share.
    fn cost(&self, module: &str, form: Form) -> usize {
        let through = |prefix: usize| {
            self.items
                .iter()
                .map(|(item, &uses)| with_alias(prefix + item.len(), uses))
                .sum::<usize>()
        };
        let listed = |(item, &uses): (&Ident, &usize)| {
            item.len()
                + 1
                + if Self::renames(item, uses) {
                    " as a".len() + uses
                } else {
                    item.len() * uses
                }
        };
        module.len()
            + match form {
                Form::Plain => 1 + through(module.len() + 1) + self.whole * module.len(),
                Form::Renamed => " as a,".len() + through(2) + self.whole,
                Form::Listed => {
                    "from  import ".len() + self.items.iter().map(listed).sum::<usize>()
                }
                Form::Star => "from  import*;".len() + through(0),
            }
    }
}

/// `import math;math.sqrt(x)` → `from math import*;sqrt(x)`, or whichever form is shortest.
pub fn choose_forms(module: &mut Block, cx: &mut Cx) {
    if !applies(cx) {
        return;
    }
    let mut imports = steady_imports(module, cx);
    let changing = changing_modules(module, &imports, cx);
    imports.retain(|_, source| source.1.is_none() || !changing.contains(source.0));
    let source_of = |expr: &Expr| -> Option<Source> {
        let Expr::Attribute(object, item) = expr else {
            return imports.get(&expr.as_name()?.id).copied();
        };
        let &(from, None) = imports.get(&object.as_name()?.id)? else {
            return None;
        };
        (!changing.contains(from) && stdlib::module(from)?.always.contains(item))
            .then_some((from, Some(*item)))
    };
    let mut usages: BTreeMap<Ident, Usage> = BTreeMap::new();
    let mut is_spelt_out = false;
    walk_exprs(module, &mut |expr, slot| {
        let Some((from, item)) = source_of(expr) else {
            return;
        };
        // A pattern tells `m.x` from `x`, and a postponed annotation is looked up by its text.
        is_spelt_out |= slot.usage == Use::Fixed;
        let usage = usages.entry(from).or_default();
        match item {
            Some(item) => *usage.items.entry(item).or_default() += 1,
            None => usage.whole += 1,
        }
        usage.qualified += usize::from(matches!(expr, Expr::Attribute(..)));
    });
    usages
        .values_mut()
        .for_each(|usage| usage.whole -= usage.qualified);
    if is_spelt_out || usages.is_empty() {
        return;
    }
    let others = cx
        .facts
        .trace
        .occurrences
        .iter()
        .map(|found| found.name)
        .filter(|name| !name.short && !imports.contains_key(&name.id));
    let others: FxHashSet<Ident> = others.map(|name| name.text).collect();
    let forms = cheapest_forms(&usages, &others, module, &imports);
    let Some(forms) = forms.filter(|_| cx.admits(IMPORTS, 2u32)) else {
        return;
    };

    let (mut stars, mut listed, mut plain) = (Vec::new(), Vec::new(), Vec::new());
    let mut spellings: FxHashMap<Source, Expr> = FxHashMap::default();
    for ((&from, usage), form) in usages.iter().zip(forms) {
        let alias = |path: Ident, renamed: bool| {
            let name = cx.fresh(if renamed {
                intern(&format!("{}_", path.replace('.', "_")))
            } else {
                path
            });
            Alias {
                path,
                name: Name {
                    short: renamed,
                    ..name
                },
                binds_root: false,
            }
        };
        if let Form::Plain | Form::Renamed = form {
            let whole = alias(from, form == Form::Renamed);
            spellings.insert((from, None), Expr::Name(whole.name));
            spellings.extend(usage.items.keys().map(|&item| {
                (
                    (from, Some(item)),
                    Expr::attribute(Expr::Name(whole.name), item),
                )
            }));
            plain.push(whole);
            continue;
        }
        let items = usage
            .items
            .iter()
            .map(|(&item, &uses)| alias(item, form == Form::Listed && Usage::renames(item, uses)));
        let items: Vec<Alias> = items.collect();
        spellings.extend(
            items
                .iter()
                .map(|item| ((from, Some(item.path)), Expr::Name(item.name))),
        );
        match form {
            Form::Star => stars.push(StmtKind::ImportStar(from)),
            _ => listed.push(StmtKind::ImportFrom(from, items)),
        }
    }
    remove_imports(module, &|name| imports.contains_key(&name.id));
    walk_exprs_mut(module, &mut |expr, _| {
        if let Some(source) = source_of(expr) {
            *expr = spellings[&source].clone();
        }
    });
    let heading = stars
        .into_iter()
        .chain(listed)
        .chain((!plain.is_empty()).then_some(StmtKind::Import(plain)));
    let start = top(module);
    module.splice(start..start, heading.map(|kind| Stmt { at: 0, kind }));
}

/// A form for each module. `others` are the fixed names that no import may bind.
fn cheapest_forms(
    usages: &BTreeMap<Ident, Usage>,
    others: &FxHashSet<Ident>,
    module: &[Stmt],
    imports: &FxHashMap<VarId, Source>,
) -> Option<Vec<Form>> {
    let is_allowed = |from: Ident, usage: &Usage, form| {
        let rivals = || {
            usages
                .iter()
                .filter(move |(other, _)| **other != from)
                .flat_map(|(other, usage)| usage.items.keys().chain([other]))
        };
        let is_free = |name: &Ident| !others.contains(name) && !rivals().any(|rival| rival == name);
        match form {
            Form::Plain => !from.contains('.') && !others.contains(from),
            Form::Renamed => true,
            Form::Listed => {
                usage.whole == 0
                    && usage
                        .items
                        .iter()
                        .all(|(item, &uses)| Usage::renames(item, uses) || is_free(item))
            }
            Form::Star => {
                usage.whole == 0
                    && stdlib::module(from).is_some_and(|known| {
                        !others
                            .iter()
                            .chain(rivals())
                            .any(|name| known.may_export(name))
                    })
            }
        }
    };
    let has_statement = module.iter().any(|stmt| matches!(&stmt.kind, StmtKind::Import(aliases) if aliases.iter().any(|alias| !imports.contains_key(&alias.name.id))));
    let plan = |forms: &[Form], overhead: usize| {
        let best = usages.iter().map(|(&from, usage)| {
            let allowed = forms.iter().filter(|&&form| is_allowed(from, usage, form));
            allowed
                .map(|&form| (usage.cost(from, form), form))
                .min_by_key(|(cost, _)| *cost)
        });
        let (costs, forms): (Vec<usize>, Vec<Form>) =
            best.collect::<Option<Vec<_>>>()?.into_iter().unzip();
        Some((costs.iter().sum::<usize>() + overhead, forms))
    };
    let shared = plan(
        &[Form::Plain, Form::Renamed, Form::Listed, Form::Star],
        if has_statement { 0 } else { "import ".len() },
    );
    shared
        .into_iter()
        .chain(plan(&[Form::Listed, Form::Star], 0))
        .min_by_key(|(cost, _)| *cost)
        .map(|(_, forms)| forms)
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

#[cfg(test)]
mod tests {
    use super::super::testing::{Check, becomes, stays};
    use super::IMPORTS;

    #[test]
    fn each_import_takes_its_cheapest_form() {
        becomes(
            IMPORTS,
            "import math\nprint(math.sin(1),math.cos(math.tau))",
            "from math import*\nprint(sin(1),cos(tau))",
        );
        becomes(
            IMPORTS,
            "from sys import argv\nimport os.path\nprint(argv,os.sep)",
            "import os,sys\nprint(sys.argv,os.sep)",
        );
        becomes(
            IMPORTS,
            "def f():\n import re\n return re.sub",
            "import re\ndef f():return re.sub",
        );
        Check::of(&[IMPORTS]).library().becomes(
            "import math\nimport os\nmath.sin;math.cos",
            "import math,os\nmath.sin;math.cos",
        );
    }

    #[test]
    fn a_star_hides_nothing_that_is_used() {
        stays(
            IMPORTS,
            "import math as math_\nprint(math_.sin(1),math_.cos(1),pow(2,3,5))",
        );
        stays(
            IMPORTS,
            "import sys as sys_\nsys_.stdout=sys_.stderr;sys_.stdout.write('')",
        );
        stays(
            IMPORTS,
            "import math\nmatch 1:\n case math.pi|math.tau|math.inf:0",
        );
        stays(
            IMPORTS,
            "from unknown import*\nimport math\nprint(math.sin(1),math.cos(math.tau))",
        );
    }
}
