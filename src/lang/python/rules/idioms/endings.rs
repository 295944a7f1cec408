//! Assertions, `raise` and `exit`.

use super::shapes::replace;
use crate::lang::python::rules::{Cx, Edit, Spot};
use crate::lang::python::syntax::ast::{Expr, LogicOp, Slot, Stmt, StmtKind};

/// `assert a;assert b` → `assert a and b`
pub fn assertions(stmts: &[Stmt], _: &Spot, cx: &Cx) -> Vec<Edit> {
    let [
        Stmt {
            kind: StmtKind::Assert(first, None),
            ..
        },
        Stmt {
            kind: StmtKind::Assert(second, None),
            ..
        },
        ..,
    ] = stmts
    else {
        return vec![];
    };
    let both = Expr::logic(LogicOp::And, [first.clone(), second.clone()]);
    vec![replace(
        stmts,
        2,
        StmtKind::Assert(super::polished(both, super::TEST, cx), None),
    )]
}

/// `raise E()` → `raise E`
pub fn raising(stmts: &[Stmt], _: &Spot, _: &Cx) -> Vec<Edit> {
    match &stmts[0].kind {
        StmtKind::Raise(Some(error), cause) => match error.as_builtin_call() {
            Some((class, [])) if is_exception(class) => vec![replace(
                stmts,
                1,
                StmtKind::Raise(Some(Expr::builtin(class)), cause.clone()),
            )],
            _ => vec![],
        },
        _ => vec![],
    }
}

pub fn is_exception(builtin: &str) -> bool {
    builtin.ends_with("Error") && !builtin.starts_with("Unicode")
        || matches!(builtin, "Exception" | "StopIteration" | "SystemExit")
}

/// `exit(0)` → `exit()`
pub fn exiting(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    let Some((callee, [status])) = expr.as_call() else {
        return vec![];
    };
    let exits =
        callee.as_builtin() == Some("exit") || cx.facts.imported(callee) == Some(("sys", "exit"));
    let fits = exits && status.as_i64() == Some(0) && !cx.types.surface.outlives_exit;
    Vec::from_iter(fits.then(|| Expr::call(callee.clone(), vec![])))
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;

    #[test]
    fn endings_lose_their_brackets() {
        block_shortens(
            ASSIGNMENT,
            "import sys\nif p:raise ValueError()\nsys.exit(0)",
            "import sys\nif p:raise ValueError\nsys.exit()",
        );
        block_keeps(
            ASSIGNMENT,
            "import sys\ntry:sys.exit(0)\nexcept SystemExit as e:raise u()",
        );
    }
}
