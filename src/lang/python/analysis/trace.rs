//! Lists every name in the order of evaluation, with the scope and the branch that it is in.

use crate::lang::python::syntax::ast::{
    Block, Comp, CompKind, Expr, Name, Param, Slot, Stmt, StmtKind, Use, VarId,
};

/// An index into [`Trace::scopes`].
pub type ScopeId = usize;

pub const MODULE: ScopeId = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    Module,
    Function,
    Lambda,
    Class,
    Comprehension,
    Generator,
}

#[derive(Clone, Copy, Debug)]
pub struct Scope {
    pub kind: ScopeKind,
    pub parent: ScopeId,
    /// The nearest scope that does not run at once where it is written.
    pub frame: ScopeId,
    /// The nearest scope that is no comprehension, which is where `:=` binds.
    pub host: ScopeId,
    /// The name of a `def` or a class.
    pub name: Option<Name>,
    /// Its outermost region.
    pub region: usize,
}

/// Code that runs from its start each time, though it may stop early.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub parent: usize,
    /// Indexes into [`Trace::occurrences`].
    pub start: usize,
    pub end: usize,
    pub repeats: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Call,
    Write,
    Param,
    Walrus,
    Update,
    Delete,
    Global,
    Nonlocal,
}

impl Access {
    pub fn reads(self) -> bool {
        matches!(self, Self::Read | Self::Call | Self::Update | Self::Delete)
    }

    pub fn writes(self) -> bool {
        !self.is_declaration() && !matches!(self, Self::Read | Self::Call)
    }

    pub fn is_declaration(self) -> bool {
        matches!(self, Self::Global | Self::Nonlocal)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Occurrence {
    pub name: Name,
    pub access: Access,
    pub scope: ScopeId,
    pub region: usize,
    /// It is in a string that `exec` runs.
    pub in_code: bool,
}

#[derive(Default)]
pub struct Trace {
    pub scopes: Vec<Scope>,
    pub regions: Vec<Region>,
    pub occurrences: Vec<Occurrence>,
    /// The calls of builtins that look at the scope they are called in.
    pub probes: Vec<(ScopeId, Expr)>,
}

pub fn looks_at_scope(builtin: &str) -> bool {
    matches!(
        builtin,
        "eval" | "exec" | "locals" | "globals" | "vars" | "dir" | "breakpoint"
    )
}

impl Trace {
    /// `edit` is given each name before it is listed, with its index in the list.
    pub fn of(module: &mut Block, edit: &mut dyn FnMut(usize, &mut Name)) -> Self {
        let mut tracer = Tracer {
            trace: Self::default(),
            scope: MODULE,
            region: 0,
            in_code: false,
            edit,
        };
        tracer.scoped(ScopeKind::Module, None, |this| this.stmts(module));
        tracer.trace
    }

    /// The scope in which an occurrence would bind its name.
    pub fn binder(&self, occurrence: &Occurrence) -> ScopeId {
        match occurrence.access {
            Access::Walrus => self.scopes[occurrence.scope].host,
            _ => occurrence.scope,
        }
    }

    /// The first parameters of the functions that name `super`, which reads them unseen.
    pub fn receivers_of_super(&self) -> Vec<VarId> {
        let callers = self
            .occurrences
            .iter()
            .filter(|found| found.name.text == "super");
        let first_param = |found: &Occurrence| {
            let host = self.scopes[found.scope].host;
            let first = self.occurrences[self.regions[self.scopes[host].region].start];
            (first.access == Access::Param && first.scope == host).then_some(first.name.id)
        };
        callers.filter_map(first_param).collect()
    }

    /// `scope` and those around it, out to the module.
    pub fn outward(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&inner| {
            (inner != MODULE).then(|| self.scopes[inner].parent)
        })
    }
}

struct Tracer<'a> {
    trace: Trace,
    scope: ScopeId,
    region: usize,
    in_code: bool,
    edit: &'a mut dyn FnMut(usize, &mut Name),
}

impl Tracer<'_> {
    fn note(&mut self, name: &mut Name, access: Access) {
        (self.edit)(self.trace.occurrences.len(), name);
        let Self {
            scope,
            region,
            in_code,
            ..
        } = *self;
        self.trace.occurrences.push(Occurrence {
            name: *name,
            access,
            scope,
            region,
            in_code,
        });
    }

    fn branch(&mut self, repeats: bool, trace: impl FnOnce(&mut Self)) {
        let (parent, start) = (self.region, self.trace.occurrences.len());
        self.region = self.trace.regions.len();
        self.trace.regions.push(Region {
            parent,
            start,
            end: start,
            repeats,
        });
        trace(self);
        self.trace.regions[self.region].end = self.trace.occurrences.len();
        self.region = parent;
    }

    fn scoped(&mut self, kind: ScopeKind, name: Option<Name>, trace: impl FnOnce(&mut Self)) {
        let (parent, id) = (self.scope, self.trace.scopes.len());
        let is_comprehension = matches!(kind, ScopeKind::Comprehension | ScopeKind::Generator);
        let runs_at_once = matches!(kind, ScopeKind::Comprehension | ScopeKind::Class);
        self.trace.scopes.push(Scope {
            kind,
            parent,
            frame: if runs_at_once {
                self.trace.scopes[parent].frame
            } else {
                id
            },
            host: if is_comprehension {
                self.trace.scopes[parent].host
            } else {
                id
            },
            name,
            region: self.trace.regions.len(),
        });
        self.scope = id;
        self.branch(is_comprehension, trace);
        self.scope = parent;
    }

    fn stmts(&mut self, block: &mut Block) {
        block.iter_mut().for_each(|stmt| self.stmt(stmt));
    }

    fn block(&mut self, block: &mut Block) {
        if !block.is_empty() {
            self.branch(false, |this| this.stmts(block));
        }
    }

    fn params(&mut self, params: &mut [Param]) {
        params
            .iter_mut()
            .for_each(|param| self.note(&mut param.name, Access::Param));
    }

    fn stmt(&mut self, stmt: &mut Stmt) {
        match &mut stmt.kind {
            StmtKind::Global(names) => names
                .iter_mut()
                .for_each(|name| self.note(name, Access::Global)),
            StmtKind::Nonlocal(names) => names
                .iter_mut()
                .for_each(|name| self.note(name, Access::Nonlocal)),
            StmtKind::While(test, body, orelse) => {
                self.branch(true, |this| {
                    this.expr(test, Use::Value);
                    this.stmts(body);
                });
                self.block(orelse);
            }
            StmtKind::For(each) => {
                self.expr(&mut each.iter, Use::Value);
                self.branch(true, |this| {
                    this.expr(&mut each.target, Use::Store);
                    this.stmts(&mut each.body);
                });
                self.block(&mut each.orelse);
            }
            StmtKind::Try(attempt) => {
                self.branch(false, |this| {
                    this.stmts(&mut attempt.body);
                    this.stmts(&mut attempt.orelse);
                });
                for handler in &mut attempt.handlers {
                    self.branch(false, |this| {
                        handler
                            .class
                            .iter_mut()
                            .for_each(|class| this.expr(class, Use::Value));
                        handler
                            .name
                            .iter_mut()
                            .for_each(|name| this.note(name, Access::Write));
                        this.stmts(&mut handler.body);
                    });
                }
                self.block(&mut attempt.finally);
            }
            StmtKind::Match(subject, cases) => {
                self.expr(subject, Use::Value);
                for case in cases {
                    self.branch(false, |this| {
                        case.pattern
                            .exprs_mut(&mut |expr, _| this.expr(expr, Use::Value));
                        case.pattern
                            .binds_mut(&mut |name| this.note(name, Access::Write));
                        case.guard
                            .iter_mut()
                            .for_each(|guard| this.expr(guard, Use::Value));
                        this.stmts(&mut case.body);
                    });
                }
            }
            // With no value it makes the name local, but binds nothing.
            StmtKind::AnnAssign(_, _, None) | StmtKind::Assert(..) => {
                self.branch(false, |this| this.plain(stmt))
            }
            _ => self.plain(stmt),
        }
    }

    fn plain(&mut self, stmt: &mut Stmt) {
        stmt.exprs_mut(&mut |expr, slot| self.expr(expr, slot.usage));
        stmt.binds_mut(&mut |name| self.note(name, Access::Write));
        match &mut stmt.kind {
            StmtKind::Def(def) => self.scoped(ScopeKind::Function, Some(def.name), |this| {
                this.params(&mut def.params);
                this.stmts(&mut def.body);
            }),
            StmtKind::Class(class) => self.scoped(ScopeKind::Class, Some(class.name), |this| {
                this.stmts(&mut class.body)
            }),
            _ => stmt.blocks_mut(&mut |block| self.block(block)),
        }
    }

    fn children(&mut self, expr: &mut Expr, usage: Use, certain: usize) {
        let mut index = 0;
        // A pattern's or an annotation's parts are read like any others.
        let usage = if usage == Use::Fixed {
            Use::Value
        } else {
            usage
        };
        expr.children_mut(
            Slot {
                usage,
                ..Slot::VALUE
            },
            &mut |child, slot| {
                if index < certain {
                    self.expr(child, slot.usage);
                } else {
                    self.branch(false, |this| this.expr(child, slot.usage));
                }
                index += 1;
            },
        );
    }

    fn expr(&mut self, expr: &mut Expr, usage: Use) {
        match expr {
            Expr::Name(name) => self.note(
                name,
                match usage {
                    Use::Store => Access::Write,
                    Use::Update => Access::Update,
                    Use::Delete => Access::Delete,
                    Use::Callee => Access::Call,
                    _ => Access::Read,
                },
            ),
            Expr::Walrus(name, value) => {
                self.expr(value, Use::Value);
                self.note(name, Access::Walrus);
            }
            Expr::Lambda(params, body) => {
                let defaults = params.iter_mut().flat_map(|param| &mut param.default);
                defaults.for_each(|default| self.expr(default, Use::Value));
                self.scoped(ScopeKind::Lambda, None, |this| {
                    this.params(params);
                    this.expr(body, Use::Value);
                });
            }
            Expr::Comp(comp) => self.comp(comp),
            Expr::Code { body, .. } => {
                let outer = std::mem::replace(&mut self.in_code, true);
                self.branch(true, |this| this.stmts(body));
                self.in_code = outer;
            }
            Expr::Logic(..) | Expr::If(..) => self.children(expr, Use::Value, 1),
            Expr::Compare(..) => self.children(expr, Use::Value, 2),
            _ => {
                self.children(expr, usage, usize::MAX);
                if let Expr::Call(callee, ..) = expr
                    && callee
                        .as_name()
                        .is_some_and(|name| name.id == VarId::BUILTIN && looks_at_scope(name.text))
                {
                    self.trace.probes.push((self.scope, expr.clone()));
                }
            }
        }
    }

    fn comp(&mut self, comp: &mut Comp) {
        self.expr(&mut comp.clauses[0].iter, Use::Value);
        let kind = if comp.kind == CompKind::Generator {
            ScopeKind::Generator
        } else {
            ScopeKind::Comprehension
        };
        self.scoped(kind, None, |this| this.clauses(comp, 0));
    }

    /// Each later clause is a loop inside those before it.
    fn clauses(&mut self, comp: &mut Comp, index: usize) {
        let clause = &mut comp.clauses[index];
        self.expr(&mut clause.target, Use::Store);
        clause
            .ifs
            .iter_mut()
            .for_each(|test| self.expr(test, Use::Value));
        if let Some(next) = comp.clauses.get_mut(index + 1) {
            self.expr(&mut next.iter, Use::Value);
            return self.branch(true, |this| this.clauses(comp, index + 1));
        }
        self.expr(&mut comp.element, Use::Value);
        comp.value
            .iter_mut()
            .for_each(|value| self.expr(value, Use::Value));
    }
}
