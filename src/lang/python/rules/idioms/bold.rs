//! Idioms that are usually right, and that only cases can vouch for.

use super::endings::is_exception;
use super::lists::{can_store_back, in_place};
use super::records::{ASSIGNMENT, FOLD, LOOP};
use super::shapes::{as_expression, binary, builtin_call, edit, mentions, replace};
use crate::lang::python::analysis::types::kind;
use crate::lang::python::rules::{Cx, Edit, Rule, Spot, Tail};
use crate::lang::python::syntax::ast::{
    BinOp, CmpOp, Expr, LogicOp, Slot, Stmt, StmtKind, UnaryOp, Use, walk_exprs,
};

/// The safe expression rules, where a value is known on some paths and unknown on others.
pub fn guessed_expression(expr: &Expr, slot: Slot, cx: &Cx) -> Vec<Expr> {
    let rules = cx
        .expr_rules
        .iter()
        .filter(|rule| !rule.id.bold && !is_in(FOLD, rule));
    cx.types.guess(|| {
        rules
            .flat_map(|rule| rule.on_expr(expr, slot, cx))
            .collect()
    })
}

fn is_in(group: &[Rule], rule: &Rule) -> bool {
    group.iter().any(|member| member.id == rule.id)
}

/// The same for statements, but for the rules that drop code.
pub fn guessed_statement(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    let rules = cx
        .stmt_rules
        .iter()
        .filter(|rule| is_in(ASSIGNMENT, rule) || is_in(LOOP, rule));
    cx.types.guess(|| {
        rules
            .flat_map(|rule| rule.on_stmts(stmts, spot, cx))
            .collect()
    })
}

/// `u.append(x)` → `u+=x,`, taking what has `append` for a list
pub fn list_method(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    let offer = || {
        let call = as_expression(&stmts[0]).filter(|_| !spot.in_class)?;
        let (receiver, "append" | "extend", _) = call.as_method_call()? else {
            return None;
        };
        let is_place = matches!(receiver, Expr::Attribute(..) | Expr::Subscript(..))
            || can_store_back(receiver, call, cx);
        (is_place && cx.is(receiver, kind::LIST | kind::UNKNOWN)).then_some(replace(
            stmts,
            1,
            in_place(call, cx)?.1,
        ))
    };
    offer().into_iter().collect()
}

/// `len(u)==0` → `not u`, `u is None` → `not u`, `u>=1` → `u>0`, taking values for what they seem
pub fn comparison(expr: &Expr, slot: Slot, cx: &Cx) -> Vec<Expr> {
    let Some((left, op, right)) = expr.as_comparison() else {
        return vec![];
    };
    let is_test = slot.usage == Use::Test;
    let offer = match (left.as_length(), op, right.as_i64()) {
        (Some(sized), CmpOp::Eq, Some(0)) | (Some(sized), CmpOp::Lt, Some(1)) => {
            sized.clone().not()
        }
        (Some(sized), CmpOp::Ne | CmpOp::Gt, Some(0)) if is_test => sized.clone(),
        _ if cx.types.of(left).kinds & kind::FLOAT != 0 => return vec![],
        (_, CmpOp::Is | CmpOp::Eq, _)
            if *right == Expr::None && cx.is(left, kind::NONE | kind::OBJECT | kind::UNKNOWN) =>
        {
            left.clone().not()
        }
        (_, CmpOp::IsNot | CmpOp::Ne, _)
            if *right == Expr::None
                && is_test
                && cx.is(left, kind::NONE | kind::OBJECT | kind::UNKNOWN) =>
        {
            left.clone()
        }
        (_, CmpOp::Ne, Some(0)) if is_test => left.clone(),
        _ => return vec![],
    };
    vec![offer]
}

/// `a[len(a)-k]` → `a[-k]`
pub fn from_the_end(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    if let Expr::Subscript(sequence, index) = expr
        && let Expr::Binary(length, BinOp::Sub, back) = &**index
        && length.as_length() == Some(sequence)
        && cx.types.of(back).range.low >= 1.0
        && cx.types.of(sequence).kinds & kind::DICT == 0
    {
        let index = Expr::unary(UnaryOp::Neg, (**back).clone());
        return vec![Expr::subscript((**sequence).clone(), index)];
    }
    vec![]
}

/// `sys.stdin` → `open(0)`
pub fn standard_input(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    let is_stream = cx.facts.imported(expr) == Some(("sys", "stdin")) && expr.as_name().is_none();
    Vec::from_iter(
        is_stream
            .then(|| builtin_call("open", vec![Expr::int(0)], cx))
            .flatten(),
    )
}

/// `int(input())` → `input()`, where the number is not used
pub fn unused_number(expr: &Expr, slot: Slot, _: &Cx) -> Vec<Expr> {
    match expr.as_builtin_call() {
        Some(("int" | "float", [text])) if slot.usage == Use::Discarded => vec![text.clone()],
        _ => vec![],
    }
}

/// `sys.exit` → `exit`
pub fn builtin_exit(expr: &Expr, slot: Slot, cx: &Cx) -> Vec<Expr> {
    let fits = slot.usage == Use::Callee
        && cx.facts.imported(expr) == Some(("sys", "exit"))
        && !cx.options.library
        && cx.facts.can_use_builtin("exit");
    Vec::from_iter(fits.then(|| Expr::builtin("exit")))
}

/// `print('a');print(b[0])` → `print(f'a\n{b[0]}')`, which prints less before a crash
pub fn merged_prints(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    super::printing::merge_if(
        stmts,
        spot,
        &|later| later.fields().all(|field| cx.is_quiet(&field.value)),
        cx,
    )
}

fn crash() -> Expr {
    Expr::binary(Expr::int(1), BinOp::Div, Expr::int(0))
}

/// `raise E('why')` → `raise E`, or `1/0` if nothing catches it
pub fn bare_raise(stmts: &[Stmt], _: &Spot, cx: &Cx) -> Vec<Edit> {
    let StmtKind::Raise(Some(error), None) = &stmts[0].kind else {
        return vec![];
    };
    let (class, args) = error.as_call().unwrap_or((error, &[]));
    let is_error = class
        .as_builtin()
        .is_some_and(|name| is_exception(name) && !matches!(name, "SystemExit" | "StopIteration"));
    match is_error && !cx.options.library && args.iter().all(|arg| cx.is_quiet(arg)) {
        false => vec![],
        true if cx.facts.catches => vec![replace(
            stmts,
            1,
            StmtKind::Raise(Some(class.clone()), None),
        )],
        true => vec![replace(stmts, 1, StmtKind::Expr(crash()))],
    }
}

/// `assert c` → `c or 1/0` or `1%c`
pub fn bare_assert(stmts: &[Stmt], _: &Spot, cx: &Cx) -> Vec<Edit> {
    match &stmts[0].kind {
        StmtKind::Assert(test, _) if !cx.facts.catches && !cx.options.library => {
            let divided = cx
                .is(test, kind::INTEGER)
                .then(|| binary(&Expr::int(1), BinOp::Mod, test));
            let checks = divided
                .into_iter()
                .chain([Expr::logic(LogicOp::Or, [test.clone(), crash()])]);
            checks
                .map(|check| replace(stmts, 1, StmtKind::Expr(check)))
                .collect()
        }
        _ => vec![],
    }
}

/// `except E:` → `except:`
pub fn bare_except(stmts: &[Stmt], _: &Spot, _: &Cx) -> Vec<Edit> {
    let mut attempt = match &stmts[0].kind {
        StmtKind::Try(attempt) if !attempt.is_star => attempt.clone(),
        _ => return vec![],
    };
    // Were it to catch the end of the input too, a loop that asks again would never end.
    let mut waits = false;
    walk_exprs(&attempt.body, &mut |expr, _| {
        waits |= matches!(expr.as_builtin(), Some("input" | "exit"))
    });
    let last = attempt
        .handlers
        .last_mut()
        .filter(|last| last.name.is_none());
    let dropped = last
        .and_then(|last| last.class.take())
        .filter(|class| !waits || matches!(class.as_builtin(), Some("Exception" | "EOFError")));
    Vec::from_iter(dropped.map(|_| replace(stmts, 1, StmtKind::Try(attempt))))
}

/// Where the exit status does not count: `exit()` → `1/0`, and a last `except EOFError:pass` goes.
pub fn crashing(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    let ends = |block: &[Stmt]| match block {
        [] => true,
        [only] => matches!(
            as_expression(only).and_then(Expr::as_builtin_call),
            Some(("exit", _))
        ),
        _ => false,
    };
    let is_last = stmts.len() == 1 && spot.tail == Tail::Exit;
    match &stmts[0].kind {
        _ if !cx.options.may_crash => vec![],
        StmtKind::Expr(_) if ends(&stmts[..1]) && !cx.facts.catches => {
            vec![replace(stmts, 1, StmtKind::Expr(crash()))]
        }
        StmtKind::Try(attempt)
            if attempt.finally.is_empty() && !spot.guarded && !spot.in_function =>
        {
            let all_end = attempt
                .handlers
                .iter()
                .all(|handler| ends(&handler.body) && (is_last || !handler.body.is_empty()));
            if all_end {
                vec![edit(1, [&attempt.body[..], &attempt.orelse].concat())]
            } else {
                vec![]
            }
        }
        StmtKind::While(test, body, orelse) if is_last && orelse.is_empty() => {
            let offers = body.iter().enumerate().filter_map(|(index, stmt)| {
                let StmtKind::Try(attempt) = &stmt.kind else {
                    return None;
                };
                let breaks = attempt.handlers.iter().all(
                    |handler| matches!(&handler.body[..], [only] if only.kind == StmtKind::Break),
                );
                let body = [
                    &body[..index],
                    &attempt.body,
                    &attempt.orelse,
                    &body[index + 1..],
                ]
                .concat();
                (breaks && attempt.finally.is_empty())
                    .then(|| replace(stmts, 1, StmtKind::While(test.clone(), body, vec![])))
            });
            offers.collect()
        }
        _ => vec![],
    }
}

/// `for _ in range(n):S` → `exec('S;'*n)`, which compiles `n` copies
pub fn exec_loop(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    let offer = || {
        let StmtKind::For(each) = &stmts[0].kind else {
            return None;
        };
        let count = match (&each.iter, each.iter.as_builtin_call()) {
            (_, Some(("range", [count]))) => count,
            (Expr::Binary(text, BinOp::Mul, count), _) if cx.types.of(text).is_character() => count,
            _ => return None,
        };
        let mut is_plain = each.body.iter().all(|stmt| {
            matches!(
                stmt.kind,
                StmtKind::Expr(_) | StmtKind::Assign(..) | StmtKind::AugAssign(..)
            )
        });
        walk_exprs(&each.body, &mut |expr, _| {
            is_plain &= !matches!(expr, Expr::Code { .. })
        });
        let unused = each
            .target
            .as_name()
            .is_some_and(|name| cx.types.surface.is_confined(name) && !mentions(&each.body, name));
        let is_global = !spot.in_function && !spot.in_class;
        let fits = is_plain
            && unused
            && is_global
            && each.orelse.is_empty()
            && !each.body.is_empty()
            && cx.types.of(count).range.low < 1e4;
        let code = fits.then(|| Expr::Code {
            body: each.body.clone(),
            repeated: true,
        })?;
        Some(replace(
            stmts,
            1,
            StmtKind::Expr(builtin_call(
                "exec",
                vec![Expr::binary(code, BinOp::Mul, count.clone())],
                cx,
            )?),
        ))
    };
    offer().into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;

    #[test]
    fn unknown_values_are_taken_for_what_they_seem() {
        shortens(LIKELY_TYPE, "len(u)==0,u is None", "not u,not u");
        block_shortens(
            LIKELY_TYPE,
            "k=i or u;u.b.append(k>=1)",
            "k=i or u;u.b+=k>0,",
        );
        block_keeps(LIKELY_TYPE, "k={1:0}.get(i);u(k==None);u().append(1)");
    }

    #[test]
    fn near_equals_stand_in() {
        shortens(
            NEAR_EQUAL,
            "int(s.strip()),int(i/j),a[len(a)-2]",
            "int(s),i//j,a[-2]",
        );
        block_shortens(
            NEAR_EQUAL,
            "print('a');print('b',a[0])",
            "print('a\\nb',a[0])",
        );
        block_keeps(NEAR_EQUAL, "print('a');print('b',u())");
        keeps(NEAR_EQUAL, "int(s.strip('x')),int(x/j),a[len(a)-i]");
    }

    #[test]
    fn errors_lose_their_detail() {
        block_shortens(BARE_ERROR, "if p:raise ValueError('why')", "if p:1/0");
        block_shortens(
            BARE_ERROR,
            "try:raise ValueError('why')\nexcept ValueError:u()",
            "try:raise ValueError\nexcept:u()",
        );
        block_keeps(
            BARE_ERROR,
            "try:int(input())\nexcept ValueError:raise SystemExit(0)",
        );
    }

    #[test]
    fn a_crash_ends_the_program_only_where_the_judge_allows() {
        let source = "while 1:\n try:print(input())\n except EOFError:break";
        let mut check = Check::of(&[CRASH]);
        check.stays(source);
        check.options.may_crash = true;
        check.becomes(source, "while 1:print(input())");
        check.stays(&format!("{source}\nprint(1)"));
    }

    #[test]
    fn a_counted_loop_is_repeated_text() {
        let check = Check::of(&[EXEC_LOOP]);
        assert_eq!(
            check.run("for k in range(9):print(input())"),
            "exec('print(input());'*9)"
        );
        check.stays("for k in range(9):print(k)");
        check.stays("def f():\n for k in range(9):print(input())");
    }

    #[test]
    fn input_is_taken_to_be_well_formed() {
        block_shortens(
            NEAR_EQUAL,
            "import sys;k=sys.stdin.readline;int(k())",
            "import sys;k=input;k()",
        );
        block_shortens(
            NEAR_EQUAL,
            "import math;u(math.ceil(i/j))",
            "import math;u(-(-i//j))",
        );
        block_keeps(NEAR_EQUAL, "import math;u(math.ceil(x/j),v.readline)");
    }
}
