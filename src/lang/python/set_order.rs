//! Keeps the order of set displays.
//!
//! CPython builds a display of constants from a frozen set, and a loop runs over that frozen set
//! itself. Each of these three ways can give the same numbers another order.

use rustc_hash::FxHashSet;

use super::syntax::ast::{
    Block, Clause, CmpOp, Comp, CompKind, Expr, Name, Slot, StmtKind, walk_stmts_mut,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Role {
    Value,
    Looped,
    Searched,
}

/// The displays of constants in a program as it was written.
#[derive(Default)]
pub struct SetOrder(FxHashSet<(Expr, Role)>);

impl SetOrder {
    pub fn of(module: &mut Block) -> Self {
        let mut written = FxHashSet::default();
        each_frozen(module, &mut |set, role| {
            _ = written.insert((set.clone(), role))
        });
        Self(written)
    }

    /// Respells each display that rewrites have made constant, or moved into or out of a loop.
    pub fn restore(&self, module: &mut Block, fresh: &dyn Fn() -> Name) {
        each_frozen(module, &mut |set, role| {
            let was = |role| self.0.contains(&(set.clone(), role));
            *set = match set.clone() {
                _ if was(role) => return,
                set if was(Role::Value) => Expr::List(vec![Expr::starred(set)]),
                set if was(Role::Looped) => listed(set, fresh()),
                Expr::Set(items) => Expr::Set(vec![Expr::starred(Expr::Tuple(items))]),
                _ => return,
            };
        });
    }
}

fn listed(iter: Expr, item: Name) -> Expr {
    Expr::Comp(Box::new(Comp {
        kind: CompKind::List,
        element: Expr::Name(item),
        value: None,
        clauses: vec![Clause {
            target: Expr::Name(item),
            iter,
            ifs: Vec::new(),
            is_async: false,
        }],
    }))
}

fn each_frozen(module: &mut Block, visit: &mut dyn FnMut(&mut Expr, Role)) {
    walk_stmts_mut(module, &mut |stmt| match &mut stmt.kind {
        StmtKind::For(each) => descend(&mut each.iter, Role::Looped, visit),
        _ => stmt.exprs_mut(&mut |expr, _| descend(expr, Role::Value, visit)),
    });
}

fn descend(expr: &mut Expr, role: Role, visit: &mut dyn FnMut(&mut Expr, Role)) {
    match expr {
        Expr::Set(items) if Expr::are_frozen(items) => {
            if role != Role::Searched {
                visit(expr, role);
            }
        }
        Expr::Compare(left, links) if matches!(links[..], [(CmpOp::In | CmpOp::NotIn, _)]) => {
            descend(left, Role::Value, visit);
            descend(&mut links[0].1, Role::Searched, visit);
        }
        Expr::Comp(comp) => {
            let mut values = vec![&mut comp.element];
            values.extend(&mut comp.value);
            for clause in &mut comp.clauses {
                descend(&mut clause.iter, Role::Looped, visit);
                values.extend(&mut clause.ifs);
            }
            (values.into_iter()).for_each(|value| descend(value, Role::Value, visit));
        }
        _ => expr.children_mut(Slot::VALUE, &mut |child, _| {
            descend(child, Role::Value, visit)
        }),
    }
}
