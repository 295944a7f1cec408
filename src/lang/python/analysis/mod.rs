//! What is known of a program: its variables, what it can see of itself, and what its code does.

mod constants;
mod definitions;
mod doubts;
mod effects;
mod errors;
mod exposure;
pub mod liveness;
mod mismatches;
mod observed;
mod observers;
mod own_path;
mod records;
mod reflection;
mod resolve;
mod resources;
mod special_names;
pub mod stdlib;
mod strings;
pub mod trace;
pub mod types;

use rustc_hash::FxHashSet;

use super::Version;
use super::syntax::ast::{Block, Expr, Ident, Name, StmtKind, VarId, walk_names_mut, walk_stmts};
use super::verify::Bindings;
use crate::core::shrink::Options;
use exposure::Exposure;
use stdlib::Stdlib;
use trace::{Access, MODULE, ScopeId, ScopeKind, Trace};

pub use doubts::{Doubt, Reach};
pub use effects::Effects;
pub use exposure::{evaluates_data, is_preamble};
pub use observed::{Observed, is_dunder};
pub use resolve::{resolve, star_imports};
pub use resources::consumes_argument;

#[derive(Clone, Debug, Default)]
pub struct Var {
    pub text: Ident,
    pub scope: ScopeId,
    pub reads: u32,
    /// The reads that call it.
    pub calls: u32,
    /// Every binding: as a parameter, by `+=` and by `del` too.
    pub writes: u32,
    /// The uses that both read and write it.
    pub updates: u32,
    pub is_param: bool,
    pub deleted: bool,
    /// Code that is not in sight may read or write it.
    pub exposed: bool,
    /// It keeps its name.
    pub pinned: bool,
    /// The `__name__` of the function or class that is bound to it may be read.
    pub named: bool,
    /// A nested function, lambda or generator uses it, or `super()` does.
    pub captured: bool,
    /// A nested function or generator writes it.
    pub written_remotely: bool,
    /// Any call may change it.
    pub volatile: bool,
    /// Its first binding runs before every use, unless a function is called too early.
    pub dominated: bool,
    /// A loop repeats its first binding.
    pub repeated: bool,
    /// Its first and last occurrence, and its first binding in its own frame.
    pub first: usize,
    pub last: usize,
    pub binding: Option<usize>,
    /// The module that its only binding imports, and the name taken from it.
    pub origin: Option<(Ident, Option<Ident>)>,
}

impl Var {
    /// One binding gives it its value, and all code that can use it is in sight.
    pub fn is_single(&self) -> bool {
        self.writes == 1 && self.dominated && !self.exposed
    }

    /// Its value can be followed along the control flow of one function.
    pub fn is_private(&self) -> bool {
        !self.exposed && !self.captured
    }
}

#[derive(Default)]
pub struct Facts {
    vars: Vec<Var>,
    /// Stands for builtins, and for variables made since the facts were gathered.
    unknown: Var,
    pub trace: Trace,
    pub stdlib: Stdlib,
    /// As they were in the input.
    pub bindings: Bindings,
    pub observed: Observed,
    exposure: Exposure,
    /// The names of the pinned variables.
    taken: FxHashSet<Ident>,
    /// Those that several variables have.
    shared: FxHashSet<Ident>,
    /// The variables that `except` binds, and those that `def` and `class` bind.
    caught: FxHashSet<VarId>,
    definitions: FxHashSet<VarId>,
    stars: Vec<Ident>,
    /// No operator or attribute runs code of the program's own, or of an importer's.
    pub plain_objects: bool,
    /// The program may run on after an exception.
    pub catches: bool,
    /// Code may depend on the scope or the frame that it runs in.
    pub reflective: bool,
    /// `eval` of text that comes from outside is taken to use no name of the program.
    pub trusts_eval: bool,
    /// The program is taken not to see these, though it could.
    pub trusted: Vec<Reach>,
}

impl Facts {
    /// Resolves the names of a freshly parsed module. Also gives the number of ids used.
    pub fn resolving(module: &mut Block, version: Version, options: &Options) -> (Self, u32) {
        let stdlib = Stdlib::new(version, options);
        let ids = resolve(module, version, &stdlib);
        (
            Self {
                stdlib,
                bindings: Bindings::of(module, ids),
                ..Self::default()
            },
            ids,
        )
    }

    /// For another state of the same program, of which nothing has been found yet.
    pub fn blank(&self) -> Self {
        Self {
            stdlib: self.stdlib.clone(),
            trusts_eval: self.trusts_eval,
            trusted: self.trusted.clone(),
            ..Self::default()
        }
    }

    /// Finds what the program can see of itself. Rewrites keep that true, so it is found seldom.
    pub fn reflect(&mut self, module: &mut Block, options: &Options) {
        self.count(module);
        self.observed = Observed::of(module, self, options);
        self.plain_objects = !self.observed.hooks;
        self.catches = self.observed.catches;
        self.reflective = self.observed.frames || !self.trace.probes.is_empty();
        self.observed.unshown = records::unshown(module, self, options);
        self.exposure = Exposure::of(module, self, options);
        self.pin(module);
        self.observed.quiet = self.quiet_hooks(module, options);
    }

    /// Counts the variables' uses again.
    pub fn refresh(&mut self, module: &mut Block) {
        self.count(module);
        self.pin(module);
    }

    pub fn var(&self, name: Name) -> &Var {
        self.var_by_id(name.id)
    }

    fn var_by_id(&self, id: VarId) -> &Var {
        self.vars
            .get(id.index())
            .filter(|var| !var.text.is_empty())
            .unwrap_or(&self.unknown)
    }

    /// Every variable that occurs.
    pub fn vars(&self) -> impl Iterator<Item = (VarId, &Var)> {
        (0..)
            .map(VarId)
            .zip(&self.vars)
            .filter(|(_, var)| !var.text.is_empty())
    }

    pub fn scope_kind(&self, name: Name) -> ScopeKind {
        self.trace.scopes[self.var(name).scope].kind
    }

    /// Whether new code anywhere in the module may name this builtin.
    pub fn can_use_builtin(&self, text: &str) -> bool {
        !self.taken.contains(text) && !self.may_be_starred(text) && !self.observed.patches_builtins
    }

    /// Whether a star import may bind the name.
    pub fn may_be_starred(&self, text: &str) -> bool {
        self.stars
            .iter()
            .any(|star| self.stdlib.may_export(star, text))
    }

    /// Whether a variable that keeps its name is called so.
    pub fn is_taken(&self, text: &str) -> bool {
        self.taken.contains(text)
    }

    /// Whether the name could mean another variable if it stood elsewhere.
    pub fn is_ambiguous(&self, name: Name) -> bool {
        !name.short
            && if name.id == VarId::BUILTIN {
                &self.taken
            } else {
                &self.shared
            }
            .contains(name.text)
    }

    /// Whether `except` binds it, and so unbinds it.
    pub fn is_caught(&self, name: Name) -> bool {
        self.caught.contains(&name.id)
    }

    /// Whether its only binding is, or was, a `def` or a `class`.
    pub fn is_definition(&self, name: Name) -> bool {
        self.definitions.contains(&name.id) && self.var(name).writes == 1
    }

    /// Whether a star import of a known module binds it, and nothing else does.
    pub fn is_from_star(&self, name: Name) -> bool {
        let exports = |star: &Ident| {
            self.stdlib
                .module(star)
                .is_some_and(|known| known.always.contains(name.text))
        };
        self.var(name).writes == 0
            && self.stars.iter().any(exports)
            && !self.exposure.mark(name.id).rebound
    }

    /// Whether `class.member` is a member of an enum, which never changes.
    pub fn is_enum_member(&self, class: Name, member: Ident) -> bool {
        let var = self.var(class);
        self.observed.enum_members.contains(&(class.id, member))
            && var.is_single()
            && var.scope == MODULE
            && !var.repeated
    }

    /// From a variable's first binding to its last use, or to the end of a loop that repeats that use.
    pub fn life(&self, var: &Var) -> Option<(usize, usize)> {
        let trace = &self.trace;
        let last = trace.occurrences[var.last];
        let start = var
            .binding
            .filter(|_| var.dominated && var.is_private() && last.access != Access::Update)?;
        let (mut region, mut end) = (last.region, var.last);
        while trace.regions[region].start > start {
            if trace.regions[region].repeats {
                end = trace.regions[region].end;
            }
            region = trace.regions[region].parent;
        }
        // All parameters are bound at once.
        Some((if var.is_param { 0 } else { start }, end))
    }

    /// Whether a call could tell when it is bound.
    pub fn is_watched(&self, name: Name) -> bool {
        !self.var(name).is_private()
    }

    /// Whether it may matter for how long a variable keeps this value.
    pub fn may_hold_resource(&self, value: &Expr) -> bool {
        let is_inert = |callee: &Expr| match callee.as_builtin() {
            Some(builtin) => !matches!(builtin, "open" | "memoryview"),
            None => self.imported(callee).is_some_and(|(module, _)| {
                self.stdlib.module(module).is_some() && !matches!(module, "io" | "os" | "struct")
            }),
        };
        let opens = |callee: &Expr| {
            matches!(callee, Expr::Attribute(_, "open"))
                || matches!(callee, Expr::Name(name) if name.text == "open" || self.is_definition(*name))
        };
        (self.observed.lifetimes || self.observed.files)
            && value.any(&mut |part| matches!(part, Expr::Call(callee, ..) if !is_inert(callee) && (self.observed.lifetimes || opens(callee))))
    }

    /// Whether the name means something to code out of sight, so that no variable may be given it.
    pub fn is_reserved(&self, text: &str) -> bool {
        self.exposure.reserved.contains(text)
    }

    /// The names that text which is run, or looked up, spells.
    pub fn spelt(&self) -> impl Iterator<Item = Ident> {
        self.exposure.spelt.iter().copied()
    }

    /// Whether a new variable in `scope` would go unnoticed.
    pub fn can_add_variable(&self, scope: ScopeId) -> bool {
        let own = &self.trace.scopes[scope];
        let probed = |(probe, call): &(ScopeId, Expr)| {
            exposure::sees_names(call) && self.trace.outward(*probe).any(|outer| outer == scope)
        };
        let is_open = self.observed.variables
            || scope == MODULE && self.exposure.open_globals
            || self.trace.probes.iter().any(probed);
        own.kind != ScopeKind::Class && !is_open
    }

    /// The module and the name of `module.name`, or of a name imported from it.
    pub fn imported(&self, expr: &Expr) -> Option<(Ident, Ident)> {
        match expr {
            Expr::Name(name) => self
                .var(*name)
                .origin
                .and_then(|(module, item)| Some((module, item?))),
            Expr::Attribute(object, item) => match self.var(object.as_name()?).origin? {
                (module, None) => Some((module, item)),
                _ => None,
            },
            _ => None,
        }
    }

    fn count(&mut self, module: &mut Block) {
        self.trace = Trace::of(module, &mut |_, _| {});
        if self.trusts_eval {
            self.trace
                .probes
                .retain(|(_, call)| !exposure::evaluates_data(call));
        }
        self.stars = star_imports(module);
        self.unknown = Var {
            exposed: true,
            pinned: true,
            captured: true,
            volatile: true,
            written_remotely: true,
            ..Var::default()
        };
        let trace = &self.trace;
        let count = trace
            .occurrences
            .iter()
            .map(|found| found.name.id.index() + 1)
            .max()
            .unwrap_or(0);
        let mut vars = vec![Var::default(); count];
        let declared: FxHashSet<(ScopeId, VarId)> = (trace.occurrences.iter())
            .filter(|found| found.access.is_declaration())
            .map(|found| (found.scope, found.name.id))
            .collect();
        let variables = || {
            trace
                .occurrences
                .iter()
                .enumerate()
                .filter(|(_, found)| found.name.id != VarId::BUILTIN)
        };
        for (index, found) in variables() {
            let var = &mut vars[found.name.id.index()];
            if var.text.is_empty() {
                (var.text, var.first, var.dominated) = (found.name.text, index, true);
            }
            var.last = index;
            var.reads += u32::from(found.access.reads());
            var.calls += u32::from(found.access == Access::Call);
            var.writes += u32::from(found.access.writes());
            var.updates += u32::from(found.access.reads() && found.access.writes());
            var.is_param |= found.access == Access::Param;
            var.deleted |= found.access == Access::Delete;
            let binder = trace.binder(found);
            if found.access.writes() && !declared.contains(&(binder, found.name.id)) {
                var.scope = binder;
            }
        }
        for (index, found) in variables().filter(|(_, found)| !found.access.is_declaration()) {
            let var = &mut vars[found.name.id.index()];
            let remote =
                found.in_code || trace.scopes[found.scope].frame != trace.scopes[var.scope].frame;
            var.captured |= remote;
            var.written_remotely |= remote && found.access.writes();
            var.exposed |= found.in_code && found.access.writes() && var.scope == MODULE;
            if !remote && var.binding.is_none() {
                var.binding = Some(index);
                var.dominated = !found.access.reads();
                let own = trace.scopes[var.scope].region;
                let mut around = std::iter::successors(Some(found.region), |&region| {
                    (region > own).then(|| trace.regions[region].parent)
                });
                var.repeated = around.any(|region| trace.regions[region].repeats);
            }
        }
        for id in trace.receivers_of_super() {
            vars[id.index()].captured = true;
            vars[id.index()].reads += 1;
        }
        for var in &mut vars {
            var.dominated &= !var.deleted
                && var.binding.is_some_and(|binding| {
                    let region = trace.occurrences[binding].region;
                    region == trace.scopes[var.scope].region
                        || var.first >= trace.regions[region].start
                            && var.last < trace.regions[region].end
                });
        }
        walk_stmts(module, &mut |stmt| {
            let (source, aliases) = match &stmt.kind {
                StmtKind::Try(_) => return stmt.binds(&mut |name| _ = self.caught.insert(name.id)),
                StmtKind::Def(_) | StmtKind::Class(_) => {
                    return stmt.binds(&mut |name| _ = self.definitions.insert(name.id));
                }
                StmtKind::Import(aliases) => (None, aliases),
                StmtKind::ImportFrom(source, aliases) => (Some(*source), aliases),
                _ => return,
            };
            for alias in aliases {
                let var = &mut vars[alias.name.id.index()];
                let path = if alias.binds_root {
                    alias.name.text
                } else {
                    alias.path
                };
                var.origin = (var.writes == 1 && !self.stdlib.is_local(source.unwrap_or(path)))
                    .then_some(source.map_or((path, None), |source| (source, Some(path))));
            }
        });
        self.vars = vars;
    }

    /// Applies what reflection found, and marks the names that will be shortened.
    fn pin(&mut self, module: &mut Block) {
        for (id, var) in (0..)
            .map(VarId)
            .zip(&mut self.vars)
            .filter(|(_, var)| !var.text.is_empty())
        {
            let mark = self.exposure.mark(id);
            let is_member = self.trace.scopes[var.scope].kind == ScopeKind::Class;
            let unbound = var.writes == 0;
            let changes = var.writes > 1 || var.repeated;
            var.volatile = var.written_remotely
                || mark.rebound
                || self.observed.suspends && var.captured && changes;
            var.exposed |= mark.exposed || is_member || unbound;
            var.named = mark.named;
            var.pinned = mark.pinned || mark.exposed || mark.named || is_member || unbound;
            var.origin = var.origin.filter(|_| !mark.rebound);
        }
        // An import is spelt with its own name unless the choice of imports says otherwise.
        walk_stmts(module, &mut |stmt| {
            if let StmtKind::Import(aliases) | StmtKind::ImportFrom(_, aliases) = &stmt.kind {
                for alias in aliases
                    .iter()
                    .filter(|alias| alias.binds_root || alias.path == alias.name.text)
                {
                    self.vars[alias.name.id.index()].pinned = true;
                }
            }
        });
        let (mut taken, mut shared) = (FxHashSet::default(), FxHashSet::default());
        for (_, var) in self.vars().filter(|(_, var)| var.pinned) {
            if !taken.insert(var.text) {
                shared.insert(var.text);
            }
        }
        (self.taken, self.shared) = (taken, shared);
        walk_names_mut(module, &mut |name| name.short = !self.var(*name).pinned);
    }
}

#[cfg(test)]
mod tests;
