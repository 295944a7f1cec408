//! Works out what each imported name stands for, once the modules share a namespace.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::project::{MAIN, ModuleId, Project, last_name};
use super::{Refusal, Request, bound_names, facts_of, hazards, normalise, snippet};
use crate::core::bundle::Place;
use crate::lang::python::analysis::stdlib::{Stdlib, root};
use crate::lang::python::analysis::trace::{Access, MODULE, ScopeKind, Trace};
use crate::lang::python::analysis::{Facts, Var};
use crate::lang::python::syntax::ast::{
    Alias, Block, Expr, Ident, Name, Slot, StmtKind, VarId, intern, walk_exprs, walk_stmts,
    walk_stmts_mut,
};

/// A variable of the flattened program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Global {
    /// An outside module, or a name from one, which any number of modules may import.
    Shared(Ident, Option<Ident>),
    Of(ModuleId, Ident),
}

impl Global {
    pub fn text(self) -> Ident {
        match self {
            Self::Of(_, text) | Self::Shared(_, Some(text)) => text,
            Self::Shared(path, None) => path.rsplit('.').next().unwrap_or(path),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Module(ModuleId),
    Global(Global),
}

/// What one import binds a name to.
#[derive(Clone, Copy)]
pub enum Import {
    Module(ModuleId),
    Member(ModuleId, Ident),
    Outside(Ident, Option<Ident>),
}

pub struct Unit {
    /// Its names are resolved, and each has its index among the occurrences as its `fact`.
    pub tree: Block,
    pub facts: Facts,
    pub globals: FxHashMap<Ident, VarId>,
    pub surely_bound: FxHashSet<Ident>,
    /// The globals that something looks up by name.
    pub pinned: BTreeSet<Ident>,
    /// The imports that bind each variable, and whether each is a statement of the module itself.
    imports: FxHashMap<VarId, Vec<(Import, bool)>>,
}

pub struct Units<'a> {
    pub project: &'a Project,
    pub units: BTreeMap<ModuleId, Unit>,
    pub deferred: BTreeSet<ModuleId>,
    /// The attributes that are assigned or deleted on anything imported.
    stored: FxHashSet<Ident>,
}

impl<'a> Units<'a> {
    pub fn of(
        project: &'a Project,
        real: &BTreeSet<ModuleId>,
        request: &Request,
    ) -> Result<Self, Refusal> {
        let flat = (0..project.modules.len()).filter(|id| !real.contains(id));
        let mut stars = Stars {
            project,
            real,
            stdlib: Stdlib::new(request.version, request.options),
            is_library: request.options.exports_everything(),
            expanded: BTreeMap::new(),
            open: BTreeSet::new(),
        };
        let mut units = Self {
            project,
            units: BTreeMap::new(),
            deferred: BTreeSet::new(),
            stored: FxHashSet::default(),
        };
        for id in flat {
            let tree = stars.tree_of(id)?.clone();
            units
                .units
                .insert(id, Unit::of(project, id, tree, request)?);
        }
        let ids: Vec<_> = units.units.keys().copied().collect();
        for &id in &ids {
            units.list_imports(id);
        }
        units.deferred = units.deferred();
        ids.iter().try_for_each(|&id| units.check_children(id))?;
        Ok(units)
    }

    pub fn is_flat(&self, id: ModuleId) -> bool {
        self.units.contains_key(&id)
    }

    pub fn flat_id(&self, path: &str) -> Option<ModuleId> {
        self.project.id(path).filter(|&id| self.is_flat(id))
    }

    pub fn unit(&self, id: ModuleId) -> &Unit {
        &self.units[&id]
    }

    /// `from` is the module of a `from` import.
    pub fn import_of(&self, from: Option<Ident>, alias: &Alias) -> Import {
        let path = match from {
            Some(path) => path,
            None if alias.binds_root => root(alias.path),
            None => alias.path,
        };
        match (self.flat_id(path), from) {
            (Some(id), Some(_)) => Import::Member(id, alias.path),
            (Some(id), None) => Import::Module(id),
            (None, _) => Import::Outside(path, from.map(|_| alias.path)),
        }
    }

    fn list_imports(&mut self, id: ModuleId) {
        let unit = self.unit(id);
        let mut imports: FxHashMap<VarId, Vec<_>> = FxHashMap::default();
        for top in &unit.tree {
            walk_stmts(std::slice::from_ref(top), &mut |stmt| {
                let (from, aliases) = match &stmt.kind {
                    StmtKind::Import(aliases) => (None, aliases),
                    StmtKind::ImportFrom(path, aliases) => (Some(*path), aliases),
                    _ => return,
                };
                for alias in aliases {
                    let import = (self.import_of(from, alias), std::ptr::eq(stmt, top));
                    imports.entry(alias.name.id).or_default().push(import);
                }
            });
        }
        let mut stored = Vec::new();
        walk_exprs(&unit.tree, &mut |expr, slot| {
            if let Expr::Attribute(object, name) = expr
                && slot.usage.is_target()
                && object.any(&mut |it| it.as_name().is_some_and(|it| imports.contains_key(&it.id)))
            {
                stored.push(*name);
            }
        });
        self.stored.extend(stored);
        self.units.entry(id).and_modify(|it| it.imports = imports);
    }

    /// Importing `a.b` binds `b` in `a`. Where `a` binds `b` too, the later one must be known.
    fn check_children(&self, id: ModuleId) -> Result<(), Refusal> {
        let unit = self.unit(id);
        for (&text, &var) in &unit.globals {
            let Some(child) = self.project.child(id, text) else {
                continue;
            };
            let binds = |stmt: &_| bound_names(std::slice::from_ref(stmt)).contains(&text);
            let first = unit.tree.iter().position(binds).unwrap_or(0);
            let is_itself = |import: &(Import, bool)| matches!(import.0, Import::Member(from, name) if (from, name) == (id, text));
            let loads_it = |stmt| self.loads(id, stmt).contains(&child);
            let imports = unit.imports.get(&var);
            if !unit.tree[..=first].iter().any(loads_it)
                && !imports.is_some_and(|imports| imports.iter().all(is_itself))
            {
                let reason = format!("`{text}` is both a variable and a module");
                return Err(Refusal::of(id, unit.tree[first].at, reason));
            }
        }
        Ok(())
    }

    /// What `module.text` is.
    pub fn member(&self, module: ModuleId, text: Ident) -> Option<Target> {
        self.member_via(module, text, &mut Vec::new())
    }

    /// What an import-only variable can be replaced by wherever it occurs.
    pub fn alias(&self, module: ModuleId, var: VarId) -> Option<Target> {
        self.alias_via(module, var, &mut Vec::new())
    }

    fn member_via(
        &self,
        module: ModuleId,
        text: Ident,
        trail: &mut Vec<(ModuleId, VarId)>,
    ) -> Option<Target> {
        let child = || self.project.child(module, text).map(Target::Module);
        match self.unit(module).globals.get(text) {
            Some(&var) if trail.contains(&(module, var)) => child(),
            Some(&var) => Some(
                self.alias_via(module, var, trail)
                    .unwrap_or(Target::Global(Global::Of(module, text))),
            ),
            None => child(),
        }
    }

    fn alias_via(
        &self,
        module: ModuleId,
        id: VarId,
        trail: &mut Vec<(ModuleId, VarId)>,
    ) -> Option<Target> {
        let unit = self.unit(module);
        let (imports, var) = (unit.imports.get(&id)?, unit.var(id));
        let is_global = var.scope == MODULE;
        let is_pinned = is_global && unit.pinned.contains(var.text);
        let occurrences = unit.facts.trace.occurrences[var.first..=var.last].iter();
        let deletions = occurrences.filter(|it| it.name.id == id && it.access == Access::Delete);
        let is_probed = |(scope, _): &(usize, Expr)| *scope == var.scope;
        if imports.len() + deletions.count() != var.writes as usize
            || unit.facts.trace.scopes[var.scope].kind == ScopeKind::Class
            || !is_global && unit.facts.trace.probes.iter().any(is_probed)
            || is_global && self.stored.contains(var.text)
            || is_pinned && var.deleted
            || is_global && unit.may_fall_back(id)
        {
            return None;
        }
        trail.push((module, id));
        let mut targets = Vec::new();
        for &(import, is_certain) in imports {
            targets.push(match import {
                Import::Module(source) => Some(Target::Module(source)),
                Import::Member(source, text) => self
                    .member_via(source, text, trail)
                    .filter(|&target| self.is_steady(target, module)),
                // Its compiler knows these by their spelling.
                Import::Outside(path @ "micropython", item) => {
                    Some(Target::Global(Global::Shared(path, item)))
                }
                Import::Outside(path, item) => (is_certain
                    && !self.deferred.contains(&module)
                    && item.is_none_or(|item| {
                        !self.stored.contains(item) && unit.facts.stdlib.module(path).is_some()
                    }))
                .then_some(Target::Global(Global::Shared(path, item))),
            });
        }
        trail.pop();
        let target = targets[0].filter(|_| targets.iter().all(|other| *other == targets[0]))?;
        let has_its_name = matches!(target, Target::Global(global) if global.text() == var.text);
        (!is_pinned || has_its_name).then_some(target)
    }

    /// Whether it has its last value by the time that `importer` copies it.
    fn is_steady(&self, target: Target, importer: ModuleId) -> bool {
        let Target::Global(Global::Of(module, text)) = target else {
            return true;
        };
        let unit = self.unit(module);
        let var = unit.var(unit.globals[text]);
        !var.written_remotely
            && !var.deleted
            && !self.stored.contains(text)
            && (var.writes == 1 && !var.repeated || !self.project.may_interrupt(importer, module))
    }
}

impl Unit {
    fn of(
        project: &Project,
        id: ModuleId,
        mut tree: Block,
        request: &Request,
    ) -> Result<Self, Refusal> {
        let postponed = normalise::settle_future(&mut tree, request.version);
        if let Some(place) = postponed.filter(|_| project.has_third_party) {
            let mut has_fields = false;
            walk_stmts(&tree, &mut |stmt| {
                has_fields |= match &stmt.kind {
                    StmtKind::Class(class) => {
                        !class.bases.is_empty() || !class.decorators.is_empty()
                    }
                    StmtKind::Def(def) => def.decorators.iter().any(|it| it.as_builtin().is_none()),
                    _ => false,
                }
            });
            if has_fields {
                let reason = "another package may look up the names in postponed annotations";
                return Err(Refusal::of(id, place, reason));
            }
        }
        let module = &project.modules[id];
        if id != MAIN {
            normalise::drop_global_annotations(&mut tree);
        } else if !module.is_package && !module.package.is_empty() {
            // As `python -m` does.
            let alias = format!("import {} as __package", module.package);
            let start = usize::from(normalise::docstring(&tree).is_some());
            tree.splice(start..start, snippet(&alias, 0));
        }
        let mut pinned = looked_up(&mut tree, project);
        let facts = facts_of(&mut tree);
        hazards::of_module(id, &tree, &facts)?;
        Trace::of(&mut tree, &mut |index, name| name.fact = index as u32);
        let bound = facts
            .vars()
            .filter(|(_, it)| it.scope == MODULE && it.writes > 0);
        let globals: FxHashMap<_, _> = bound.map(|(id, var)| (var.text, id)).collect();
        if id == MAIN {
            let options = request.options;
            pinned.extend(globals.keys().filter(|&&text| {
                options.exports_everything()
                    || text.starts_with("__") && text.ends_with("__")
                    || options.entry_points.iter().any(|entry| entry == text)
            }));
        }
        pinned.retain(|text| globals.contains_key(text) && *text != "__package");
        Ok(Self {
            surely_bound: normalise::surely_bound(&tree),
            tree,
            facts,
            globals,
            pinned,
            imports: FxHashMap::default(),
        })
    }

    pub fn var(&self, id: VarId) -> &Var {
        self.facts.var(Name {
            id,
            ..Name::plain("")
        })
    }

    /// Whether a read of this global may come when it is unbound, and find the builtin.
    pub fn may_fall_back(&self, id: VarId) -> bool {
        let var = self.var(id);
        let first = self.facts.trace.occurrences[var.first];
        crate::lang::python::analysis::stdlib::builtins().may_export(var.text)
            && (first.access.reads() || first.region != 0 || var.deleted)
    }
}

/// The words of the quoted annotations that something may evaluate.
fn looked_up(tree: &mut Block, project: &Project) -> BTreeSet<Ident> {
    let reads_all = project.mentions(&["get_type_hints", "get_annotations", "singledispatch"]);
    let mut words = BTreeSet::new();
    let mut note = |part: &Expr, _| {
        let text = part.as_string().unwrap_or_default();
        // A dataclass looks up only these, and only at the start.
        let start = text.split('[').next().unwrap_or("");
        let is_marker = ["ClassVar", "InitVar", "KW_ONLY"].map(|it| start.contains(it));
        let text = match reads_all {
            true => &text,
            false if is_marker.contains(&true) => start,
            false => "",
        };
        let runs = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        words.extend(runs.map(intern));
    };
    walk_stmts_mut(tree, &mut |stmt| {
        normalise::annotations(stmt, &mut |it| it.walk(Slot::VALUE, &mut note))
    });
    words
}

/// Spells out the names that star imports bind.
struct Stars<'a> {
    project: &'a Project,
    real: &'a BTreeSet<ModuleId>,
    stdlib: Stdlib,
    is_library: bool,
    expanded: BTreeMap<ModuleId, Block>,
    open: BTreeSet<ModuleId>,
}

impl Stars<'_> {
    fn tree_of(&mut self, id: ModuleId) -> Result<&Block, Refusal> {
        if !self.expanded.contains_key(&id) {
            self.open.insert(id);
            let mut tree = self.project.modules[id].tree.clone();
            let mut outcome = Ok(());
            walk_stmts_mut(&mut tree, &mut |stmt| {
                let StmtKind::ImportStar(path) = stmt.kind else {
                    return;
                };
                let alias = |path| Alias {
                    path,
                    name: Name::plain(path),
                    binds_root: false,
                };
                match self.names(id, path, stmt.at) {
                    Ok(Some(names)) => {
                        stmt.kind =
                            StmtKind::ImportFrom(path, names.into_iter().map(alias).collect())
                    }
                    Ok(None) => {}
                    Err(refusal) => outcome = Err(refusal),
                }
            });
            outcome?;
            self.open.remove(&id);
            self.expanded.insert(id, tree);
        }
        Ok(&self.expanded[&id])
    }

    /// `None` if they are not known.
    fn names(
        &mut self,
        importer: ModuleId,
        path: Ident,
        place: Place,
    ) -> Result<Option<BTreeSet<Ident>>, Refusal> {
        let project = self.project;
        let Some(id) = project.id(path) else {
            return Ok(self.standard_names(path));
        };
        let listed = normalise::listed_exports(&project.modules[id].tree);
        if self.real.contains(&id) {
            return Ok(listed.ok().flatten().map(BTreeSet::from_iter));
        }
        let listed = listed.map_err(|place| Refusal::of(id, place, "`__all__` is computed"))?;
        if let Some(names) = listed {
            return Ok(Some(names.into_iter().collect()));
        }
        if self.open.contains(&id) || project.may_interrupt(importer, id) {
            let reason = "a star import takes from a module that is still running";
            return Err(Refusal::of(id, place, reason));
        }
        let is_library = self.is_library;
        let tree = self.tree_of(id)?;
        let (mut names, surely) = (bound_names(tree), normalise::surely_bound(tree));
        let children = project.modules[id].imports.iter().filter_map(|&child| {
            let name = project.modules[child].name.strip_prefix(path)?;
            name.strip_prefix('.').filter(|name| !name.contains('.'))
        });
        // A name that may be unbound must not take the place of the importer's own.
        let own = bound_names(&project.modules[importer].tree);
        let builtins = crate::lang::python::analysis::stdlib::builtins();
        let is_doubtful = |name: &Ident| !surely.contains(name);
        if let Some(name) = (names
            .iter()
            .filter(|it| is_doubtful(it) && !it.starts_with('_')))
        .find(|name| own.contains(name) || builtins.may_export(name))
        {
            let reason = format!("a star import may or may not bind `{name}`");
            return Err(Refusal::of(id, place, reason));
        }
        let facts = facts_of(&mut tree.clone());
        let is_deleted = |name| {
            facts
                .vars()
                .any(|(_, it)| it.text == name && it.scope == MODULE && it.deleted)
        };
        names.retain(|name| !is_doubtful(name) || !is_deleted(*name));
        names.extend(children.filter(|_| !is_library));
        names.retain(|name| !name.starts_with('_'));
        Ok(Some(names.into_iter().collect()))
    }

    /// Only those that the project spells.
    fn standard_names(&self, path: Ident) -> Option<BTreeSet<Ident>> {
        let known = self.stdlib.module(path)?;
        let mut names = BTreeSet::new();
        for module in &self.project.modules {
            walk_stmts(&module.tree, &mut |stmt| {
                if let StmtKind::ImportFrom(_, aliases) = &stmt.kind {
                    names.extend(aliases.iter().map(|alias| alias.path));
                }
            });
            walk_exprs(&module.tree, &mut |expr, _| names.extend(last_name(expr)));
        }
        names.retain(|name| known.may_export(name));
        let are_certain = names.iter().all(|name| known.always.contains(name));
        (are_certain && !self.is_library).then_some(names)
    }
}
