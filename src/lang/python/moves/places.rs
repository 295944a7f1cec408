//! Where the statements and expressions of a tree stand in its source.

use std::ops::Range;

use ruff_python_ast as ruff;
use ruff_python_ast::visitor::source_order::{self, SourceOrderVisitor};
use ruff_text_size::Ranged;
use rustc_hash::FxHashMap;

use crate::lang::python::syntax::ast::{Expr, Slot, Stmt, StmtKind};

/// A statement or an expression, and the expressions directly in it, in the order of the source.
#[derive(Default)]
pub struct Place {
    pub range: Range<usize>,
    parts: Vec<Place>,
}

#[derive(Default)]
pub struct Places {
    /// By [`Stmt::at`].
    statements: FxHashMap<u32, Place>,
    open: Vec<Place>,
}

impl Places {
    pub fn of(source: &str) -> Option<Self> {
        let mut places = Self::default();
        places.visit_body(&ruff_python_parser::parse_module(source).ok()?.syntax().body);
        Some(places)
    }

    pub fn statement(&self, stmt: &Stmt) -> Option<&Place> {
        self.statements.get(&stmt.at)
    }

    fn enter(&mut self, range: Range<usize>, walk: impl FnOnce(&mut Self)) -> Place {
        let outer = std::mem::take(&mut self.open);
        walk(self);
        let parts = std::mem::replace(&mut self.open, outer);
        Place { range, parts }
    }
}

impl<'a> SourceOrderVisitor<'a> for Places {
    fn visit_stmt(&mut self, stmt: &'a ruff::Stmt) {
        let mut place = self.enter(stmt.range().into(), |it| source_order::walk_stmt(it, stmt));
        // In our tree each `elif` is a statement of its own.
        if let ruff::Stmt::If(branches) = stmt {
            let elifs = branches
                .elif_else_clauses
                .iter()
                .filter(|it| it.test.is_some());
            for (clause, test) in elifs.zip(place.parts.split_off(1)) {
                let range = clause.start().to_usize()..place.range.end;
                self.statements.insert(
                    clause.start().to_u32(),
                    Place {
                        range,
                        parts: vec![test],
                    },
                );
            }
        }
        self.statements.insert(stmt.start().to_u32(), place);
    }

    fn visit_expr(&mut self, expr: &'a ruff::Expr) {
        let place = self.enter(expr.range().into(), |it| match expr {
            ruff::Expr::Named(walrus) => it.visit_expr(&walrus.value),
            _ => source_order::walk_expr(it, expr),
        });
        self.open.push(place);
    }
}

pub type Parts<'e> = Vec<(&'e Expr, Slot)>;

impl Place {
    /// `None` where our tree has another shape than the source, as for `(a or b)or c`.
    pub fn parts(&self, count: usize) -> Option<&[Self]> {
        (self.parts.len() == count).then_some(&self.parts)
    }
}

/// The direct parts in the order of the source, which is not always that of evaluation.
pub fn parts_of_expr(expr: &Expr, slot: Slot) -> Parts<'_> {
    let mut parts = Vec::new();
    expr.children(slot, &mut |part, slot| parts.push((part, slot)));
    match expr {
        Expr::If(..) => parts.swap(0, 1),
        Expr::Comp(comp) => {
            let mut at = 1 + usize::from(comp.value.is_some());
            parts.rotate_right(at);
            for clause in &comp.clauses {
                parts.swap(at, at + 1);
                at += 2 + clause.ifs.len();
            }
        }
        _ => {}
    }
    parts
}

pub fn parts_of_stmt(stmt: &Stmt) -> Parts<'_> {
    let mut parts = Vec::new();
    stmt.exprs(&mut |part, slot| parts.push((part, slot)));
    if let StmtKind::Assign(..) | StmtKind::For(_) | StmtKind::AnnAssign(_, _, Some(_)) = stmt.kind
    {
        parts.rotate_left(1);
    }
    parts
}
