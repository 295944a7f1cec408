//! Gives each global of the flattened program a name of its own: the one it had, where it can.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::link::{Global, Target, Units};
use super::project::{MAIN, ModuleId};
use super::{Refusal, Request, bound_names, normalise, preamble, snippet};
use crate::core::bundle::Place;
use crate::core::shrink::Options;
use crate::lang::python::analysis::stdlib::root;
use crate::lang::python::analysis::trace::{MODULE, ScopeId, ScopeKind};
use crate::lang::python::analysis::{Facts, is_dunder};
use crate::lang::python::syntax::ast::{
    Alias, Block, Expr, Ident, Name, StmtKind, VarId, intern, walk_names_mut, walk_stmts,
};

/// Until [`Naming::apply`], a global's name has its index here, from 1, as its id.
pub struct Naming<'a> {
    units: &'a Units<'a>,
    globals: Vec<Global>,
    ids: FxHashMap<Global, VarId>,
    places: FxHashMap<Global, Place>,
    /// The builtins that are used, and the names that nothing in sight binds.
    pub reserved: FxHashSet<Ident>,
    /// Under its own name, each of these would be taken for a local somewhere.
    hidden: FxHashSet<Global>,
    /// The functions that hold a deferred module.
    pub runners: FxHashSet<Global>,
    locals: FxHashSet<(ModuleId, ScopeId, Ident)>,
}

impl<'a> Naming<'a> {
    pub fn new(units: &'a Units<'a>) -> Self {
        let mut locals = FxHashSet::default();
        for (&module, unit) in &units.units {
            let all = unit.facts.vars().filter(|(_, var)| var.scope != MODULE);
            let kept = all.filter(|(id, _)| units.alias(module, *id).is_none());
            locals.extend(kept.map(|(_, var)| (module, var.scope, var.text)));
        }
        Self {
            units,
            globals: Vec::new(),
            ids: FxHashMap::default(),
            places: FxHashMap::default(),
            reserved: FxHashSet::default(),
            hidden: FxHashSet::default(),
            runners: FxHashSet::default(),
            locals,
        }
    }

    pub fn name(&mut self, global: Global) -> Name {
        let id = *self.ids.entry(global).or_insert_with(|| {
            self.globals.push(global);
            VarId(self.globals.len() as u32)
        });
        Name {
            id,
            ..Name::plain(global.text())
        }
    }

    pub fn note_use(&mut self, global: Global, module: ModuleId, scope: ScopeId, place: Place) {
        self.places.entry(global).or_insert(place);
        let trace = &self.units.unit(module).facts.trace;
        let mut visible = (trace.outward(scope))
            .filter(|&outer| outer == scope || trace.scopes[outer].kind != ScopeKind::Class);
        if global != Global::Of(module, global.text())
            && visible.any(|outer| self.locals.contains(&(module, outer, global.text())))
        {
            self.hidden.insert(global);
        }
    }

    fn global(&self, name: Name) -> Option<Global> {
        self.globals.get(name.id.index().checked_sub(1)?).copied()
    }

    pub fn apply(mut self, tree: &mut Block, request: &Request) -> Result<(), Refusal> {
        let mut pinned = BTreeMap::new();
        for (&module, unit) in &self.units.units {
            for &text in &unit.pinned {
                if let Some(Target::Global(global)) = self.units.member(module, text) {
                    pinned.entry(global).or_insert(module);
                }
            }
        }
        // A function or a class that may show its name is made under it, and then moved.
        let mut trial = tree.clone();
        let names = self.choose(&pinned, &BTreeSet::new())?;
        self.spell(&mut trial, &names, &FxHashSet::default());
        let shown = shown_names(&mut trial, pinned.keys().map(|it| it.text()), request);
        let mut defined = BTreeSet::new();
        walk_stmts(tree, &mut |stmt| {
            if let StmtKind::Def(_) | StmtKind::Class(_) = stmt.kind {
                stmt.binds(&mut |name| defined.extend(self.global(*name)));
            }
        });
        defined.retain(|it| shown.contains(names[it]) && !self.runners.contains(it));
        let renamed = defined.iter().filter(|it| names[it] != it.text());
        let passing: BTreeSet<Ident> = renamed.map(|it| it.text()).collect();
        let names = self.choose(&pinned, &passing)?;
        let moved = defined.into_iter().filter(|it| passing.contains(it.text()));
        self.spell(tree, &names, &moved.collect());
        Ok(())
    }

    fn falls_back(&self, global: Global) -> bool {
        let Global::Of(module, text) = global else {
            return false;
        };
        let unit = self.units.unit(module);
        let var = unit.globals.get(text);
        var.is_some_and(|&var| unit.may_fall_back(var))
    }

    /// No global gets one of the `passing` names.
    fn choose(
        &mut self,
        pinned: &BTreeMap<Global, ModuleId>,
        passing: &BTreeSet<Ident>,
    ) -> Result<FxHashMap<Global, Ident>, Refusal> {
        for &global in &self.globals {
            let is_namesake = |other: &Global| *other != global && other.text() == global.text();
            if self.falls_back(global) && self.globals.iter().any(is_namesake) {
                self.reserved.insert(global.text());
            }
        }
        let mut taken = self.reserved.clone();
        taken.extend(passing);
        let mut order = self.globals.clone();
        order.sort_by_key(|global| (!pinned.contains_key(global), *global));
        let mut names = FxHashMap::default();
        for global in order {
            let text = global.text();
            // A class would mangle a private name, and the shrinker keeps a special one.
            let is_plain = !text.starts_with("__") || pinned.contains_key(&global);
            if is_plain && !self.hidden.contains(&global) && taken.insert(text) {
                names.insert(global, text);
            } else if let Some(&module) = pinned.get(&global) {
                let place = self.places.get(&global).copied().unwrap_or(0);
                let reason = format!("`{text}` must keep its name, which means something else too");
                return Err(Refusal::of(module, place, reason));
            } else {
                let stem = text.trim_matches('_');
                let mut fresh = (1..).map(|number| intern(&format!("_{stem}_{number}")));
                let is_free = |name: &Ident| !self.units.project.mentions(&[name]);
                let name = fresh.find(|name| is_free(name) && taken.insert(name));
                names.insert(global, name.unwrap_or(text));
            }
        }
        Ok(names)
    }

    fn spell(&self, tree: &mut Block, names: &FxHashMap<Global, Ident>, moved: &FxHashSet<Global>) {
        let mut runners = FxHashSet::default();
        normalise::splice(tree, &mut |mut stmt| {
            let mut after = Block::new();
            if let StmtKind::Def(_) | StmtKind::Class(_) = stmt.kind {
                let at = stmt.at;
                stmt.binds_mut(&mut |name| match self.global(*name) {
                    Some(global) if moved.contains(&global) => {
                        let text = global.text();
                        after = snippet(&format!("{}={text}", names[&global]), at);
                        if self.reserved.contains(text) || is_dunder(text) {
                            after.extend(snippet(&format!("del {text}"), at));
                        }
                        *name = Name::plain(text);
                    }
                    Some(global) if self.runners.contains(&global) => {
                        runners.insert(names[&global]);
                    }
                    _ => {}
                });
            }
            // `import a.b` can only bind `a`.
            if let StmtKind::Import(aliases) = &mut stmt.kind
                && let [alias] = &mut aliases[..]
                && let Some(global) = self.global(alias.name).filter(|_| alias.binds_root)
                && names[&global] != root(alias.path)
            {
                alias.binds_root = false;
                let path = root(alias.path);
                let kind = StmtKind::Import(vec![Alias { path, ..*alias }]);
                after.push(stmt.with(kind));
            }
            after.insert(0, stmt);
            after
        });
        walk_names_mut(tree, &mut |name| {
            *name = Name::plain(
                self.global(*name)
                    .map_or(name.text, |global| names[&global]),
            )
        });
        for stmt in tree.iter_mut() {
            let at = stmt.at;
            if let StmtKind::Def(def) = &mut stmt.kind
                && runners.contains(def.name.text)
            {
                drop_declarations(&mut def.body);
                let all = bound_names(&def.body).join(",");
                def.body.splice(..0, snippet(&format!("global {all}"), at));
            }
        }
        let start = preamble(tree);
        for &global in self.globals.iter().filter(|&&it| self.falls_back(it)) {
            let (name, builtin) = (Name::plain(names[&global]), global.text());
            if name.text != builtin {
                let kind = StmtKind::Assign(vec![Expr::Name(name)], Expr::builtin(builtin));
                let place = self.units.project.modules[MAIN].start.unwrap_or(0);
                tree.insert(
                    start,
                    crate::lang::python::syntax::ast::Stmt { at: place, kind },
                );
            }
        }
    }
}

/// A module's own `global` statements, which would come too late in a function.
fn drop_declarations(block: &mut Block) {
    block.retain_mut(|stmt| {
        if !matches!(stmt.kind, StmtKind::Def(_) | StmtKind::Class(_)) {
            stmt.blocks_mut(&mut drop_declarations);
        }
        !matches!(stmt.kind, StmtKind::Global(_))
    });
}

/// The globals whose `__name__` the shrinker would keep.
fn shown_names(
    tree: &mut Block,
    exports: impl Iterator<Item = Ident>,
    request: &Request,
) -> FxHashSet<Ident> {
    let options = Options {
        exports_only_entry_points: true,
        entry_points: exports.map(String::from).collect(),
        ..request.options.clone()
    };
    let (mut facts, _) = Facts::resolving(tree, request.version, &options);
    facts.reflect(tree, &options);
    let shown = facts
        .vars()
        .filter(|(_, it)| it.scope == MODULE && it.named);
    shown.map(|(_, var)| var.text).collect()
}
