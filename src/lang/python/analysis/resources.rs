//! Finds the files and iterators that outlive the expression that makes them.

use super::reflection::Finder;
use crate::lang::python::syntax::ast::{
    Expr, Keyword, Stmt, StmtKind, Use, walk_exprs, walk_stmts,
};

impl Finder<'_> {
    /// Notes the file that a call opens, and the iterator that it uses up.
    pub(super) fn opens_or_consumes(&mut self, expr: &Expr, usage: Use) {
        let Expr::Call(callee, args, keywords) = expr else {
            return;
        };
        let opens =
            matches!(**callee, Expr::Attribute(_, "open")) || callee.as_builtin() == Some("open");
        self.observed.iterators |= opens;
        self.observed.files |= opens
            && args.first().and_then(Expr::as_i64) != Some(0)
            && !only_reads(callee, args, keywords)
            && !self.consumed.contains(&std::ptr::from_ref(expr));
        if consumes_argument(expr) {
            self.consumed.insert(&raw const args[0]);
        }
        if usage == Use::Iterated || self.consumed.contains(&std::ptr::from_ref(expr)) {
            self.consumed.insert(&raw const **callee);
        }
    }
}

/// Whether it is a call that does nothing with its one argument but iterate it.
pub fn consumes_argument(call: &Expr) -> bool {
    let Expr::Call(callee, args, _) = call else {
        return false;
    };
    args.len() == 1
        && (matches!(**callee, Expr::Attribute(_, "join"))
            || matches!(
                callee.as_builtin(),
                Some(
                    "all"
                        | "any"
                        | "dict"
                        | "list"
                        | "max"
                        | "min"
                        | "set"
                        | "sorted"
                        | "sum"
                        | "tuple"
                )
            ))
}

/// Whether `open` is sure to give a file for reading, of which it does not matter when it closes.
fn only_reads(callee: &Expr, args: &[Expr], keywords: &[Keyword]) -> bool {
    let reads = |mode: &Expr| matches!(mode.as_string().as_deref(), Some("r" | "rb" | "rt"));
    let may_be_mode = |keyword: &&Keyword| keyword.name.is_none_or(|name| name == "mode");
    callee.as_builtin().is_some()
        && !matches!(args.first(), Some(Expr::Int(_) | Expr::Starred(_)))
        && args.get(1).is_none_or(reads)
        && keywords
            .iter()
            .filter(may_be_mode)
            .all(|keyword| reads(&keyword.value))
}

/// Whether this is the body of a generator that runs code when it is dropped unfinished.
pub(super) fn cleans_up_when_dropped(body: &[Stmt]) -> bool {
    let mut found = false;
    walk_stmts(body, &mut |stmt| {
        if matches!(stmt.kind, StmtKind::Try(_) | StmtKind::With(_)) {
            walk_exprs(std::slice::from_ref(stmt), &mut |expr, _| {
                found |= matches!(expr, Expr::Yield(_) | Expr::YieldFrom(_))
            });
        }
    });
    found
}
