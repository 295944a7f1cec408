//! Finds whether a value that is computed before a statement may be computed inside it instead.

use std::ops::ControlFlow::{self, Break, Continue};

use super::Cx;
use crate::lang::python::analysis::types::kind;
use crate::lang::python::analysis::{Effects, Facts};
use crate::lang::python::syntax::ast::{BinOp, Expr, Name, Slot, Stmt, StmtKind, Use, walk_stmts};

/// A node, known by its address for as long as its statement's expressions are not edited.
#[derive(Clone, Copy)]
pub struct Place(*const Expr);

/// `Break(None)` if something is in the way, and `Continue` if the value may move on past.
pub type Search = ControlFlow<Option<Place>>;

pub struct Mover<'a> {
    cx: &'a Cx<'a>,
    facts: &'a Facts,
    value: &'a Expr,
    effects: Effects,
    is_target: &'a dyn Fn(&Expr) -> bool,
}

impl<'a> Mover<'a> {
    pub fn new(cx: &'a Cx<'a>, value: &'a Expr, is_target: &'a dyn Fn(&Expr) -> bool) -> Self {
        Self {
            cx,
            facts: &cx.facts,
            value,
            effects: cx.effects(value),
            is_target,
        }
    }

    /// The value must be computed whenever it was before, even if that has no effect.
    pub fn always(mut self) -> Self {
        self.effects.binds = true;
        self
    }

    fn pass(&self, effects: Effects) -> Search {
        if self.facts.commute(self.effects, effects) {
            Continue(())
        } else {
            Break(None)
        }
    }

    /// Types may show that a node is milder than it looks.
    fn pass_node(&self, effects: Effects, expr: &Expr, usage: Use) -> Search {
        let is_builtin = |object| {
            [kind::STR, kind::LIST, kind::DICT, kind::SET]
                .iter()
                .any(|&kind| self.cx.is(object, kind))
        };
        match self.pass(effects) {
            Break(_)
                if usage == Use::Callee
                    && matches!(expr, Expr::Attribute(object, _) if is_builtin(object)) =>
            {
                Continue(())
            }
            Break(_) if !usage.is_target() => self.pass(self.cx.effects_as(expr, usage)),
            search => search,
        }
    }

    fn require(condition: bool) -> Search {
        if condition { Continue(()) } else { Break(None) }
    }

    fn pass_binding(&self, name: Name) -> Search {
        Self::require(!self.value.mentions(name))?;
        self.pass(self.facts.own_effects(&Expr::Name(name), Use::Store))
    }

    /// Passes code in which the value must not land.
    fn skip(&self, expr: &Expr, slot: Slot) -> Search {
        Self::require(!expr.any(&mut |part| (self.is_target)(part)))?;
        let mut clear = Continue(());
        expr.walk(slot, &mut |part, slot| match part {
            Expr::Walrus(name, _) if self.value.mentions(*name) => clear = Break(None),
            Expr::Name(name)
                if (self.effects.binds || slot.usage.is_target()) && self.value.mentions(*name) =>
            {
                clear = Break(None)
            }
            _ => {}
        });
        clear?;
        self.pass_node(self.facts.effects_as(expr, slot.usage), expr, slot.usage)
    }

    pub fn expr(&self, expr: &Expr, slot: Slot) -> Search {
        if (self.is_target)(expr) {
            return Break(
                (!slot.usage.is_target() && slot.usage != Use::Fixed).then_some(Place(expr)),
            );
        }
        let usage = if slot.usage == Use::Update {
            Use::Value
        } else {
            slot.usage
        };
        let certain = match expr {
            Expr::Lambda(..) | Expr::Code { .. } => return self.skip(expr, slot),
            Expr::Comp(comp) => {
                // An iterable may not hold `:=`.
                if !self.effects.binds
                    && !self.value.any(&mut |part| matches!(part, Expr::Walrus(..)))
                {
                    self.expr(&comp.clauses[0].iter, Slot::VALUE)?;
                }
                return self.skip(expr, slot);
            }
            Expr::Name(name) if usage.is_target() => return self.pass_binding(*name),
            Expr::Name(name) => {
                Self::require(
                    !self.effects.binds
                        || !self.value.any(
                            &mut |part| matches!(part, Expr::Walrus(bound, _) if bound == name),
                        ),
                )?;
                0
            }
            Expr::Tuple(_) if usage.is_target() => {
                self.pass(self.facts.use_effects(&Expr::None, Use::Iterated))?;
                usize::MAX
            }
            Expr::Logic(..) | Expr::If(..) => 1,
            Expr::Compare(..) => 2,
            _ => usize::MAX,
        };
        // These look at each part as soon as they have it.
        let stepwise = matches!(expr, Expr::FString(_) | Expr::Logic(..) | Expr::Dict(_));
        let (mut search, mut index) = (Continue(()), 0);
        expr.children(Slot { usage, ..slot }, &mut |child, inner| {
            let is_spread = matches!(expr, Expr::Call(_, _, keywords) if keywords.iter().any(|keyword| keyword.name.is_none() && std::ptr::eq(&keyword.value, child)));
            if search.is_continue() {
                search = if index < certain || self.effects.is_droppable() { self.expr(child, inner) } else { self.skip(child, inner) };
            }
            if search.is_continue() && (stepwise || is_spread || index + 1 >= certain) {
                search = self.pass_node(self.facts.own_effects(expr, usage), expr, Use::Value);
            }
            index += 1;
        });
        search?;
        if let Expr::Walrus(name, _) = expr {
            self.pass_binding(*name)?;
        }
        self.pass_node(
            self.facts.own_effects(expr, usage) | self.facts.use_effects(expr, usage),
            expr,
            usage,
        )
    }

    pub fn stmt(&self, stmt: &Stmt) -> Search {
        let mut reachable = match stmt.kind {
            StmtKind::Expr(_)
            | StmtKind::Assign(..)
            | StmtKind::AugAssign(..)
            | StmtKind::Return(_)
            | StmtKind::Raise(..) => usize::MAX,
            StmtKind::If(..) | StmtKind::For(_) | StmtKind::With(_) | StmtKind::Match(..) => 1,
            _ => 0,
        };
        let enters = reachable;
        let mut search = Continue(());
        stmt.exprs(&mut |expr, slot| {
            if search.is_continue() && reachable > 0 {
                search = self.expr(expr, slot);
                reachable -= 1;
            }
        });
        search?;
        if enters == usize::MAX {
            return self.pass_statement(stmt);
        }
        walk_stmts(std::slice::from_ref(stmt), &mut |inner| {
            inner.exprs(&mut |expr, slot| {
                if search.is_continue() {
                    search = self.skip(expr, slot);
                }
            });
            if search.is_continue() {
                search = self.pass_statement(inner);
            }
        });
        search
    }

    /// Passes what a statement does besides evaluating its expressions.
    fn pass_statement(&self, stmt: &Stmt) -> Search {
        let mut search = Continue(());
        stmt.binds(&mut |name| {
            if search.is_continue() {
                search = self.pass_binding(*name);
            }
        });
        search?;
        match &stmt.kind {
            StmtKind::Expr(_)
            | StmtKind::Assign(..)
            | StmtKind::If(..)
            | StmtKind::Global(_)
            | StmtKind::Nonlocal(_) => Continue(()),
            StmtKind::AugAssign(target, op, value) => {
                // No container can be changed in place by such a number.
                let counts =
                    *op != BinOp::Mul && self.cx.is(value, kind::NUMBER) && self.cx.is_ordinary()
                        || self.cx.are([target, value], kind::SCALAR);
                self.pass(if counts {
                    Effects::PURE
                } else {
                    Effects::UNKNOWN
                })?;
                self.skip(
                    target,
                    Slot {
                        usage: Use::Store,
                        ..Slot::VALUE
                    },
                )
            }
            StmtKind::Def(def) if def.decorators.is_empty() => Continue(()),
            _ => {
                Self::require(self.effects.is_droppable())?;
                let is_plain = matches!(
                    stmt.kind,
                    StmtKind::For(_)
                        | StmtKind::While(..)
                        | StmtKind::Return(_)
                        | StmtKind::Break
                        | StmtKind::Continue
                );
                self.pass(if is_plain {
                    Effects::NONE
                } else {
                    Effects::UNKNOWN
                })
            }
        }
    }
}

impl Place {
    fn find(self, expr: &mut Expr, edit: &mut dyn FnMut(&mut Expr)) {
        if std::ptr::eq(expr, self.0) {
            edit(expr);
        } else {
            expr.children_mut(Slot::VALUE, &mut |child, _| self.find(child, edit));
        }
    }

    /// Exchanges the node for `other`. Doing so again undoes it.
    pub fn swap_in(self, expr: &mut Expr, other: &mut Expr) {
        self.find(expr, &mut |node| std::mem::swap(node, other));
    }

    pub fn swap(self, stmt: &mut Stmt, other: &mut Expr) {
        stmt.exprs_mut(&mut |expr, _| self.swap_in(expr, other));
    }
}

/// The size of a statement's own expressions.
pub fn heading_size(stmt: &Stmt, cx: &Cx) -> isize {
    let mut size = 0;
    stmt.exprs(&mut |expr, slot| size += cx.size.expr(expr, slot));
    size.cast_signed()
}

/// Whether the expression means the same in another scope that sees its variables.
pub fn is_portable(expr: &Expr, facts: &Facts) -> bool {
    let is_private = |name: &str| name.starts_with("__") && !name.ends_with("__");
    !expr.any(&mut |part| match part {
        Expr::Name(name) | Expr::Walrus(name, _) => {
            is_private(name.text)
                || matches!(name.text, "super" | "__class__")
                || facts.is_ambiguous(*name)
                || part
                    .as_builtin()
                    .is_some_and(crate::lang::python::analysis::trace::looks_at_scope)
        }
        Expr::Attribute(_, name) => is_private(name),
        _ => false,
    })
}
