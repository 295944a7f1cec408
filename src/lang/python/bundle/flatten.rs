//! Writes the modules out as one, with each name pointing at the variable that it means.

use std::collections::{BTreeMap, BTreeSet};

use super::link::{Global, Import, Target, Unit, Units};
use super::naming::Naming;
use super::project::{MAIN, ModuleId, Project};
use super::{Refusal, Request, hazards, normalise, shown, snippet};
use crate::core::bundle::Place;
use crate::lang::python::analysis::stdlib::root;
use crate::lang::python::analysis::trace::{Access, MODULE, ScopeKind};
use crate::lang::python::syntax::ast::{
    Alias, Block, Expr, Ident, Name, Slot, Stmt, StmtKind, VarId, walk_names_mut, walk_stmts,
};

/// Every module but the `real` ones as one tree, and for a library the names that it exports.
pub fn flatten(
    project: &Project,
    real: &BTreeSet<ModuleId>,
    request: &Request,
) -> Result<(Block, Option<Vec<String>>), Refusal> {
    hazards::of_project(project)?;
    let units = Units::of(project, real, request)?;
    if let Some(&id) = units.deferred.first()
        && project.mentions(&["Thread", "start_new_thread"])
    {
        let place = project.modules[id].start.unwrap_or(0);
        return Err(Refusal::of(id, place, "two threads may import it at once"));
    }
    let mut writer = Writer {
        units: &units,
        naming: Naming::new(&units),
        started: BTreeSet::from([MAIN]),
        imported: BTreeSet::new(),
        shown: shown::classes(&units, request.options),
        id: MAIN,
        place: 0,
        tries: 0,
        stored: Vec::new(),
        refusal: None,
    };
    let main = units.unit(MAIN);
    let docstring = usize::from(normalise::docstring(&main.tree).is_some());
    let mut tree = main.tree[..docstring].to_vec();
    let body = writer.module(MAIN);
    for &id in &units.deferred {
        tree.extend(writer.deferred(id));
    }
    tree.extend(body);
    if let Some(refusal) = writer.refusal {
        return Err(refusal);
    }
    let exports = request.options.exports_everything().then(|| {
        let mut exports: Vec<String> = main.pinned.iter().map(|it| it.to_string()).collect();
        // A star import would otherwise take the other modules' names too.
        if !main.pinned.contains("__all__") {
            let public = exports.iter().filter(|name| !name.starts_with('_'));
            let public = public.filter(|name| main.surely_bound.contains(name.as_str()));
            let listed: String = public.map(|name| format!("'{name}',")).collect();
            tree.extend(snippet(&format!("__all__=[{listed}]"), 0));
            exports.push("__all__".to_owned());
        }
        exports
    });
    writer.naming.apply(&mut tree, request)?;
    Ok((tree, exports))
}

struct Writer<'a> {
    units: &'a Units<'a>,
    naming: Naming<'a>,
    started: BTreeSet<ModuleId>,
    /// The shared imports that have been written, each with the path that it loads.
    imported: BTreeSet<(Global, Ident)>,
    /// The classes whose module may be printed.
    shown: BTreeMap<ModuleId, BTreeSet<Place>>,
    id: ModuleId,
    place: Place,
    /// How many `try` and `with` statements are around.
    tries: usize,
    /// Other modules' variables that the function being written assigns.
    stored: Vec<Name>,
    refusal: Option<Refusal>,
}

impl<'a> Writer<'a> {
    fn unit(&self) -> &'a Unit {
        self.units.unit(self.id)
    }

    fn refuse(&mut self, module: ModuleId, reason: String) {
        let refusal = Refusal::of(module, self.place, reason);
        self.refusal.get_or_insert(refusal);
    }

    fn stmt(&self, kind: StmtKind) -> Stmt {
        Stmt {
            at: self.place,
            kind,
        }
    }

    fn module(&mut self, id: ModuleId) -> Block {
        let outer = (self.id, self.place, std::mem::take(&mut self.stored));
        self.id = id;
        let mut tree = self.unit().tree.clone();
        if normalise::docstring(&tree).is_some() {
            tree.remove(0);
        }
        self.block(&mut tree);
        (self.id, self.place, self.stored) = outer;
        tree
    }

    /// A function that runs the module unless it has run, as an import would.
    fn deferred(&mut self, id: ModuleId) -> Block {
        let project = self.units.project;
        self.place = project.modules[id].start.unwrap_or(0);
        let code = match project.may_interrupt(id, id) {
            false => "__ran=0\ndef __run():\n if not __ran:__body;__ran=1",
            true => {
                "__ran=0\ndef __run():\n if not __ran:\n  __ran=1\n  try:__body\n  except:__ran=0;raise"
            }
        };
        let mut tree = snippet(code, self.place);
        walk_names_mut(&mut tree, &mut |name| {
            if name.text != "__body" {
                *name = self.naming.name(Global::Of(id, name.text));
            }
        });
        let mut body = self.module(id);
        normalise::splice(&mut tree, &mut |stmt| match stmt.kind {
            StmtKind::Expr(_) => std::mem::take(&mut body),
            _ => vec![stmt],
        });
        self.naming.runners.insert(Global::Of(id, "__run"));
        tree
    }

    fn block(&mut self, block: &mut Block) {
        for mut stmt in std::mem::take(block) {
            self.place = stmt.at;
            match &mut stmt.kind {
                StmtKind::Import(aliases) => {
                    for alias in std::mem::take(aliases) {
                        block.extend(self.import(None, vec![alias]));
                    }
                }
                StmtKind::ImportFrom(path, aliases) => {
                    block.extend(self.import(Some(path), std::mem::take(aliases)))
                }
                StmtKind::Global(names) | StmtKind::Nonlocal(names) => {
                    names.retain(|name| self.units.alias(self.id, name.id).is_none());
                    names.iter_mut().for_each(|name| self.binding(name));
                    if !names.is_empty() {
                        block.push(stmt);
                    }
                }
                StmtKind::Delete(targets) => {
                    let is_alias = |it: Name| self.units.alias(self.id, it.id).is_some();
                    targets.retain(|target| !target.as_name().is_some_and(is_alias));
                    if !targets.is_empty() {
                        self.other(stmt, block);
                    }
                }
                _ => self.other(stmt, block),
            }
        }
    }

    fn other(&mut self, mut stmt: Stmt, block: &mut Block) {
        stmt.exprs_mut(&mut |expr, slot| self.expr(expr, slot));
        stmt.binds_mut(&mut |name| self.binding(name));
        let is_guarded = matches!(stmt.kind, StmtKind::Try(_) | StmtKind::With(_));
        self.tries += usize::from(is_guarded);
        if let StmtKind::Def(def) = &mut stmt.kind {
            (def.params.iter_mut()).for_each(|param| param.name = Name::plain(param.name.text));
            let outer = (
                std::mem::take(&mut self.stored),
                std::mem::take(&mut self.tries),
            );
            self.block(&mut def.body);
            let mut stored = std::mem::replace(&mut self.stored, outer.0);
            self.tries = outer.1;
            stored.dedup();
            if !stored.is_empty() {
                let start = usize::from(normalise::docstring(&def.body).is_some());
                def.body.insert(start, self.stmt(StmtKind::Global(stored)));
            }
        } else {
            stmt.blocks_mut(&mut |inner| self.block(inner));
        }
        self.tries -= usize::from(is_guarded);
        let is_shown = self
            .shown
            .get(&self.id)
            .is_some_and(|it| it.contains(&stmt.at));
        let mut after = None;
        if let StmtKind::Class(class) = &mut stmt.kind
            && is_shown
        {
            let module = Expr::str(self.units.project.modules[self.id].name);
            let assign = |target| self.stmt(StmtKind::Assign(vec![target], module));
            // A dataclass looks its module up, so that is named only once the class is made.
            if class.decorators.is_empty() {
                let start = usize::from(normalise::docstring(&class.body).is_some());
                (class.body).insert(start, assign(Expr::builtin("__module__")));
            } else {
                after = Some(assign(Expr::attribute(
                    Expr::Name(class.name),
                    "__module__",
                )));
            }
        }
        block.push(stmt);
        block.extend(after);
    }

    /// A name that is bound here.
    fn binding(&mut self, name: &mut Name) {
        *name = match self.unit().globals.get(name.text) {
            Some(&id) if id == name.id => self.refer(Global::Of(self.id, name.text), *name),
            _ => Name::plain(name.text),
        };
    }

    /// The name of `global`, to stand where `original` did.
    fn refer(&mut self, global: Global, original: Name) -> Name {
        let scope = self.unit().facts.trace.occurrences[original.fact as usize].scope;
        self.naming.note_use(global, self.id, scope, self.place);
        self.naming.name(global)
    }

    fn import(&mut self, from: Option<Ident>, aliases: Vec<Alias>) -> Block {
        let units = self.units;
        let statement = |aliases| match from {
            Some(path) => StmtKind::ImportFrom(path, aliases),
            None => StmtKind::Import(aliases),
        };
        let mut block = Block::new();
        for load in units.loads(self.id, &self.stmt(statement(aliases.clone()))) {
            if units.deferred.contains(&load) {
                let run = Expr::Name(self.naming.name(Global::Of(load, "__run")));
                block.push(self.stmt(StmtKind::Expr(Expr::call(run, Vec::new()))));
            } else if self.started.insert(load) {
                block.extend(self.module(load));
            }
        }
        let path = from
            .or(aliases.first().map(|alias| alias.path))
            .unwrap_or("");
        if let Some(package) = units
            .flat_id(root(path))
            .filter(|_| units.flat_id(path).is_none())
        {
            let parent = units.project.chain(path).pop().unwrap_or(package);
            if !units.project.modules[parent].is_package {
                self.refuse(package, format!("`{path}` is no file"));
            }
            let fails = format!("raise ModuleNotFoundError(\"No module named '{path}'\")");
            self.naming.reserved.insert("ModuleNotFoundError");
            block.extend(snippet(&fails, self.place));
            return block;
        }
        if aliases.is_empty() && units.flat_id(path).is_none() {
            block.extend(snippet(&format!("import {path} as __unused"), self.place));
            self.naming.reserved.insert("__unused");
        }
        let mut kept = Vec::new();
        for mut alias in aliases {
            let replacement = units.alias(self.id, alias.name.id);
            let source = match (units.import_of(from, &alias), replacement) {
                (Import::Outside(..), Some(Target::Global(global))) => {
                    if self.imported.insert((global, alias.path)) || path == "micropython" {
                        alias.name = self.refer(global, alias.name);
                        kept.push(alias);
                    }
                    continue;
                }
                (Import::Outside(..), _) => {
                    self.binding(&mut alias.name);
                    kept.push(alias);
                    continue;
                }
                (Import::Module(id), _) => Some(Target::Module(id)),
                (Import::Member(id, text), _) => self.member(id, text, true),
            };
            match source.filter(|_| replacement.is_none()) {
                Some(Target::Global(global)) => {
                    let value = Expr::Name(self.refer(global, alias.name));
                    self.binding(&mut alias.name);
                    block.push(self.stmt(StmtKind::Assign(vec![Expr::Name(alias.name)], value)));
                }
                Some(Target::Module(id)) => self.refuse_as_value(id),
                None => {}
            }
        }
        block.extend((!kept.is_empty()).then(|| self.stmt(statement(kept))));
        block
    }

    fn refuse_as_value(&mut self, id: ModuleId) {
        let name = self.units.project.modules[id].name;
        self.refuse(id, format!("`{name}` is used as a value"));
    }

    /// `module.text`. Where it may be missing and that may be caught, the error must stay the same.
    fn member(&mut self, module: ModuleId, text: Ident, is_import: bool) -> Option<Target> {
        let (units, project) = (self.units, self.units.project);
        let target = units.member(module, text);
        let is_sure = units.unit(module).surely_bound.contains(text)
            && !(is_import && self.tries > 0 && project.may_interrupt(self.id, module));
        match target {
            Some(Target::Module(_)) => {}
            Some(_) if is_sure || self.tries == 0 => {}
            _ => {
                let name = project.modules[module].name;
                self.refuse(module, format!("`{name}` may have no `{text}`"))
            }
        }
        target
    }

    /// What a name or a chain of attributes stands for, if that is a module or a global, and the
    /// name that it starts with.
    fn target(&mut self, expr: &Expr) -> Option<(Target, Name)> {
        match expr {
            Expr::Name(name) => Some((self.meaning(*name)?, *name)),
            Expr::Attribute(object, text) => match self.target(object)? {
                (Target::Module(id), first) => Some((self.member(id, text, false)?, first)),
                _ => None,
            },
            _ => None,
        }
    }

    fn meaning(&mut self, name: Name) -> Option<Target> {
        let unit = self.unit();
        let (var, trace) = (unit.facts.var(name), &unit.facts.trace);
        if let Some(target) = self.units.alias(self.id, name.id) {
            return Some(target);
        }
        // A class body reads the global for a name that it has not bound yet.
        let is_early = || {
            let so_far = trace.occurrences[var.first..=name.fact as usize].iter();
            let mut own = so_far.filter(|it| it.name.id == name.id);
            own.all(|it| matches!(it.access, Access::Read | Access::Call))
        };
        if var.scope != MODULE && !(trace.scopes[var.scope].kind == ScopeKind::Class && is_early())
        {
            return None;
        }
        let target = self.units.member(self.id, name.text);
        let target = target.filter(|_| name.id != VarId::BUILTIN);
        if target.is_none() {
            self.naming.reserved.insert(name.text);
        }
        target
    }

    /// `__name__` and its like, of a module that is no longer one.
    fn constant(&self, id: ModuleId, text: &str) -> Option<Expr> {
        let module = &self.units.project.modules[id];
        match text {
            "__package__" if !module.package.is_empty() || id != MAIN => {
                Some(Expr::str(module.package))
            }
            _ if id == MAIN => None,
            "__name__" => Some(Expr::str(module.name)),
            "__doc__" => Some(normalise::docstring(&module.tree).map_or(Expr::None, Expr::clone)),
            _ => None,
        }
    }

    fn expr(&mut self, expr: &mut Expr, slot: Slot) {
        let constant = match &*expr {
            _ if slot.usage.is_target() => None,
            Expr::Name(name) if self.unit().facts.var(*name).writes == 0 => {
                self.constant(self.id, name.text)
            }
            Expr::Attribute(object, text @ ("__name__" | "__doc__" | "__package__")) => {
                match self.target(object) {
                    Some((Target::Module(id), _)) => self.constant(id, text),
                    _ => None,
                }
            }
            _ => None,
        };
        if let Some(constant) = constant {
            *expr = constant;
            return;
        }
        match self.target(expr) {
            Some((Target::Module(id), _)) => self.refuse_as_value(id),
            Some((Target::Global(global), first)) => {
                let name = self.refer(global, first);
                if slot.usage.is_target() && matches!(expr, Expr::Attribute(..)) {
                    self.store(global, name, first);
                }
                *expr = Expr::Name(name);
            }
            None => {
                match expr {
                    Expr::Walrus(name, _) => self.binding(name),
                    _ => expr.own_names_mut(&mut |name| *name = Name::plain(name.text)),
                }
                expr.children_mut(slot, &mut |child, slot| self.expr(child, slot));
            }
        }
    }

    /// `module.name=…`
    fn store(&mut self, global: Global, name: Name, first: Name) {
        let trace = &self.unit().facts.trace;
        let kind = trace.scopes[trace.occurrences[first.fact as usize].scope].kind;
        let owner = match global {
            Global::Of(owner, _) => owner,
            Global::Shared(..) => MAIN,
        };
        let mut declares_it = false;
        walk_stmts(&self.unit().tree, &mut |stmt| {
            declares_it |= owner == self.id && matches!(stmt.kind, StmtKind::Global(_))
        });
        match kind {
            ScopeKind::Module => {}
            ScopeKind::Function if !declares_it => self.stored.push(name),
            _ => self.refuse(owner, format!("`{}` is set from outside", name.text)),
        }
    }
}
