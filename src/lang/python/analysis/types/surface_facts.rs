//! What one look over the syntax shows, before any values are worked out.

use rustc_hash::FxHashSet;

use super::counters::outliving;
use super::showing::shows_quietly;

use crate::core::shrink::Options;
use crate::lang::python::analysis::Facts;
use crate::lang::python::syntax::ast::{
    Expr, Name, Slot, Stmt, StmtKind, Use, VarId, walk_exprs, walk_stmts,
};

/// Modules whose objects may format, or change in place, unlike the builtin types.
const UNUSUAL_MODULES: &[&str] = &[
    "enum", "http", "signal", "socket", "ssl", "unittest", "ctypes",
];

#[derive(Clone, Default)]
pub struct Variables {
    /// They may change, or vanish, behind the back of their own scope.
    pub shared: FxHashSet<VarId>,
    /// Code that we can't see may read and write them.
    pub exposed: FxHashSet<VarId>,
    /// They belong to a class body, where an unbound name falls back on a global.
    pub members: FxHashSet<VarId>,
    /// Code that we can't see may use the classes that annotations name.
    pub annotations_matter: bool,
}

#[derive(Default)]
pub struct SurfaceFacts {
    pub(super) variables: Variables,
    /// Variables that are read outside the bodies of the loops that bind them.
    unconfined: FxHashSet<VarId>,
    looped: FxHashSet<VarId>,
    outliving: FxHashSet<VarId>,
    /// For every object, `format` agrees with `str`, and neither prints or fails.
    pub formats_plainly: bool,
    /// Every comparison gives a boolean.
    pub compares_plainly: bool,
    /// A `StopIteration` may be raised, which a generator or `map` would treat differently.
    pub stops: bool,
    /// Some class has a method that is handed the other operand of a comparison.
    pub(super) defines_comparisons: bool,
    /// An index may be a `slice` object.
    pub(super) makes_slices: bool,
    /// A generator may be sent a value, thrown an error or closed.
    pub drives_generators: bool,
    /// Code may read the status of a `SystemExit`, or run on after one.
    pub outlives_exit: bool,
}

impl SurfaceFacts {
    pub fn of(module: &[Stmt], facts: &Facts, options: &Options) -> Self {
        let is_closed = !options.library && !facts.observed.foreign;
        let mut surface = Self {
            formats_plainly: is_closed && shows_quietly(module, facts),
            makes_slices: !is_closed,
            stops: !is_closed,
            drives_generators: !is_closed,
            outlives_exit: !is_closed,
            ..Self::default()
        };
        walk_stmts(module, &mut |stmt| surface.statement(stmt, facts));
        walk_exprs(module, &mut |expr, slot| {
            surface.expression(expr, slot, facts)
        });
        surface.variables.annotations_matter = !is_closed || facts.observed.annotations;
        surface.compares_plainly = is_closed && facts.plain_objects;
        surface.confine(module, &mut Vec::new());
        outliving(module, &mut Vec::new(), 0, &mut surface.outliving);
        let Variables {
            exposed, members, ..
        } = &mut surface.variables;
        exposed.retain(|id| facts.reflective || facts.observed.variables || !members.contains(id));
        surface
    }

    /// Nothing reads what a loop leaves in this variable of its target.
    pub fn is_confined(&self, name: Name) -> bool {
        let Variables {
            shared,
            exposed,
            members,
            ..
        } = &self.variables;
        [shared, exposed, members, &self.unconfined]
            .iter()
            .all(|set| !set.contains(&name.id))
            && self.looped.contains(&name.id)
    }

    /// Nothing reads by name what a `while` loop leaves in this variable of its test.
    pub fn is_counter(&self, name: Name) -> bool {
        !self.outliving.contains(&name.id)
    }

    fn variable(&mut self, name: Name, facts: &Facts) {
        let variable = facts.var(name);
        if variable.exposed {
            self.variables.exposed.insert(name.id);
        }
        if variable.volatile || variable.deleted {
            self.variables.shared.insert(name.id);
        }
        if variable.captured {
            self.unconfined.insert(name.id);
        }
    }

    fn statement(&mut self, stmt: &Stmt, facts: &Facts) {
        stmt.binds(&mut |&name| self.variable(name, facts));
        match &stmt.kind {
            StmtKind::Import(aliases) => aliases.iter().for_each(|alias| self.import(alias.path)),
            StmtKind::ImportFrom(module, _) | StmtKind::ImportStar(module) => self.import(module),
            StmtKind::Try(attempt) => {
                self.outlives_exit |= !attempt.finally.is_empty()
                    || attempt
                        .handlers
                        .iter()
                        .any(|handler| handler.class.is_none());
                for handler in &attempt.handlers {
                    let Some(name) = handler.name else { continue };
                    self.variables.shared.insert(name.id);
                }
            }
            StmtKind::Def(def) => {
                def.params
                    .iter()
                    .for_each(|param| self.variable(param.name, facts));
                self.special_method(def.name.text);
            }
            // A special method may also be a lambda, or another function under a new name.
            StmtKind::Assign(targets, value) => {
                let is_shown = |name: Name| matches!(name.text, "__str__" | "__repr__");
                let is_in_sight =
                    matches!(value, Expr::Lambda(..)) || value.as_name().is_some_and(is_shown);
                for name in targets.iter().filter_map(Expr::as_name) {
                    self.formats_plainly &= is_in_sight || !is_shown(name);
                    self.special_method(name.text);
                }
            }
            StmtKind::Class(class) => self.members(&class.body),
            _ => {}
        }
    }

    fn import(&mut self, path: &str) {
        let root = path.split('.').next().unwrap_or(path);
        self.formats_plainly &= !UNUSUAL_MODULES.contains(&root);
        self.outlives_exit |= matches!(root, "atexit" | "contextlib" | "threading" | "unittest");
    }

    fn special_method(&mut self, name: &str) {
        match name {
            "__format__" => self.formats_plainly = false,
            "__setitem__" => self.makes_slices = true,
            "__eq__" | "__ne__" | "__lt__" | "__le__" | "__gt__" | "__ge__" | "__contains__" => {
                self.defines_comparisons = true;
            }
            "__exit__" => self.outlives_exit = true,
            _ => {}
        }
    }

    fn members(&mut self, block: &[Stmt]) {
        for stmt in block {
            stmt.binds(&mut |name| _ = self.variables.members.insert(name.id));
            stmt.exprs(&mut |expr, slot| {
                if let (Expr::Name(name), Use::Store) = (expr, slot.usage) {
                    self.variables.members.insert(name.id);
                }
            });
        }
    }

    fn expression(&mut self, expr: &Expr, slot: Slot, facts: &Facts) {
        match expr {
            Expr::Name(name) if name.id == VarId::BUILTIN => {
                self.stops |= matches!(name.text, "next" | "StopIteration");
                self.makes_slices |= name.text == "slice";
                self.outlives_exit |= matches!(name.text, "SystemExit" | "BaseException");
            }
            Expr::Name(name) | Expr::Walrus(name, _) => self.variable(*name, facts),
            Expr::Lambda(params, _) => params
                .iter()
                .for_each(|param| self.variable(param.name, facts)),
            Expr::Attribute(_, name) => {
                self.stops |= matches!(*name, "__next__" | "send");
                self.drives_generators |= matches!(*name, "send" | "throw" | "close");
                self.formats_plainly &= !(slot.usage.is_target()
                    && matches!(*name, "__format__" | "__str__" | "__repr__"));
            }
            Expr::Code { .. } => expr.walk(slot, &mut |inner, _| {
                if let Expr::Name(name) | Expr::Walrus(name, _) = inner
                    && name.id != VarId::BUILTIN
                {
                    self.variables.exposed.insert(name.id);
                }
            }),
            Expr::Comp(_) => expr.walk(slot, &mut |inner, _| {
                if let Expr::Walrus(name, _) = inner {
                    self.variables.shared.insert(name.id);
                }
            }),
            _ => {}
        }
    }

    /// `looping` holds the variables of the loops around `block`.
    fn confine(&mut self, block: &[Stmt], looping: &mut Vec<VarId>) {
        for stmt in block {
            let outer = looping.len();
            let mut bound = Vec::new();
            stmt.exprs(&mut |expr, slot| {
                expr.walk(slot, &mut |inner, inner_slot| match inner {
                    Expr::Name(name) if inner_slot.usage == Use::Store => {
                        let is_loop_target =
                            matches!(stmt.kind, StmtKind::For(_)) && slot.usage == Use::Store;
                        bound.extend(is_loop_target.then_some(name.id));
                    }
                    Expr::Name(name) if !looping.contains(&name.id) => {
                        _ = self.unconfined.insert(name.id)
                    }
                    _ => {}
                });
            });
            // An inner loop's variable would outlive it in the outer loop's body.
            self.unconfined
                .extend(bound.iter().filter(|id| looping.contains(id)));
            self.looped.extend(&bound);
            looping.extend(bound);
            stmt.blocks(&mut |inner| {
                self.confine(inner, looping);
                looping.truncate(outer);
            });
        }
    }
}
