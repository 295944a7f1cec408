//! Loops that only print.

use super::gathering::{as_clauses, sealed};
use super::polished;
use super::printing::{argument, output, print};
use super::shapes::{as_expression, binary, comprehension, replace};
use super::text::{Template, text};
use crate::lang::python::analysis::types::kind;
use crate::lang::python::rules::{Cx, Edit, Spot};
use crate::lang::python::syntax::ast::{
    BinOp, CompKind, Expr, Keyword, Part, Prec, Slot, Stmt, StmtKind,
};

/// `for _ in range(n):print('a')` → `print(end='a\n'*n)`
pub fn repeated(stmts: &[Stmt], _: &Spot, cx: &Cx) -> Vec<Edit> {
    let offer = || {
        let StmtKind::For(each) = &stmts[0].kind else {
            return None;
        };
        let ([only], ("range", bounds)) = (&each.body[..], each.iter.as_builtin_call()?) else {
            return None;
        };
        let count = &match bounds {
            [count] => count.clone(),
            [start, stop] if cx.are([start, stop], kind::INTEGER) && cx.commute(start, stop) => {
                polished(binary(stop, BinOp::Sub, start), Slot::VALUE, cx)
            }
            _ => return None,
        };
        let line = output(as_expression(only)?, cx).filter(|line| line.is_harmless(cx))?;
        let variable = each.target.as_name()?;
        // The line is now made even if the count is 0, and before the count is.
        let is_invariant = line.fields().all(|field| {
            let early = field.value.unguarded();
            !early.mentions(variable) && cx.is_harmless(&early) && cx.is_quiet(count)
        });
        let fits = each.orelse.is_empty()
            && cx.types.surface.is_confined(variable)
            && is_invariant
            && cx.is_count(count);
        let lines = Expr::binary(
            line.shortest(Slot::value(Prec::Term), cx),
            BinOp::Mul,
            count.clone(),
        );
        fits.then(|| {
            replace(
                stmts,
                1,
                StmtKind::Expr(polished(print(vec![], Some(lines)), Slot::VALUE, cx)),
            )
        })
    };
    offer().into_iter().collect()
}

/// `for x in y:print(x,end=' ')\nprint()` → `print(*y,'')`, where no cell can fail
pub fn row(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    row_if(stmts, spot, false, cx).unwrap_or_default()
}

/// The same for cells that may fail, which prints less before a crash.
pub fn quiet_row(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    row_if(stmts, spot, true, cx).unwrap_or_default()
}

fn row_if(stmts: &[Stmt], spot: &Spot, may_fail: bool, cx: &Cx) -> Option<Vec<Edit>> {
    let ending = as_expression(stmts.get(1)?)?;
    let (clauses, [cell]) = as_clauses(&stmts[0], spot, cx)? else {
        return None;
    };
    let cell = output(as_expression(cell)?, cx)?;
    let is_calm = |part: &Expr| cx.is_harmless(part) || may_fail && cx.is_quiet(part);
    let walks_calmly = clauses.iter().enumerate().all(|(index, clause)| {
        (may_fail || clause.target.as_name().is_some() && cx.is(&clause.iter, kind::SIZED))
            && (index == 0 || is_calm(&clause.iter))
            && clause.ifs.iter().all(|test| is_calm(&test.clone().not()))
    });
    let fits = walks_calmly
        && output(ending, cx)?.0 == [text("\n")]
        && cell
            .fields()
            .all(|field| is_calm(&field.value) && (may_fail || cx.always_formats(field)));
    if !fits {
        return None;
    }
    let gathered = |element| {
        sealed(
            comprehension(CompKind::List, element, clauses.clone()),
            spot,
            cx,
        )
    };
    let spread = |cell: &Template| {
        let items = match gathered(argument(cell, cx))? {
            Expr::List(mut items) if items.len() == 1 && items[0].is_starred() => items.remove(0),
            list => Expr::starred(list),
        };
        Some(items)
    };
    let joined = Expr::str("").method_call("join", vec![gathered(cell.shortest(Slot::VALUE, cx))?]);
    let separator = Keyword {
        name: Some("sep"),
        value: Expr::str(""),
    };
    let mut calls = vec![
        print(vec![polished(joined, Slot::VALUE, cx)], None),
        Expr::Call(
            Box::new(Expr::builtin("print")),
            vec![spread(&cell)?],
            vec![separator],
        ),
    ];
    let mut parts = cell.0;
    if let Some(Part::Text(tail)) = parts.last_mut()
        && tail.pop_if(|last| *last == u32::from(' ')).is_some()
    {
        calls.push(print(
            vec![spread(&Template::new(parts))?, Expr::str("")],
            None,
        ));
    }
    let edits = calls
        .into_iter()
        .map(|call| replace(stmts, 2, StmtKind::Expr(call)));
    Some(edits.collect())
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;

    #[test]
    fn a_repeated_line_is_multiplied() {
        block_shortens(
            PRINT,
            "for k in range(i%99):print()",
            "print(end='\\n'*(i%99))",
        );
        block_keeps(PRINT, "for k in range(10**12):print()");
    }

    #[test]
    fn a_row_is_one_call() {
        block_shortens(
            PRINT,
            "for k in a:print(k,end=' ')\nprint()",
            "print(*a,'')",
        );
        block_shortens(
            PRINT,
            "for k in a:print(k*i,end='')\nprint()",
            "print(*[k*i for k in a],sep='')",
        );
        let failing = "for k in a:print(i//k,end=' ')\nprint()";
        block_keeps(PRINT, failing);
        block_shortens(NEAR_EQUAL, failing, "print(*[i//k for k in a],'')");
        block_keeps(PRINT, "for k in u:print(k,end=' ')\nprint()");
        block_keeps(PRINT, "for k in a:print(k,end=' ')\nprint()\nu(k)");
    }
}
