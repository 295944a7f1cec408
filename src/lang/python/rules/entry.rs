//! Removes what a program does only to be importable or to test itself.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Cx;
use super::local::each_block;
use crate::core::rule::RuleId;
use crate::lang::python::analysis::{Doubt, Reach, evaluates_data};
use crate::lang::python::syntax::ast::{
    Block, CmpOp, Expr, Name, Slot, Stmt, StmtKind, VarId, walk_exprs, walk_stmts, walk_stmts_mut,
};

pub const MAIN_GUARD: RuleId = RuleId::safe("main-guard");
/// Passing doctests print nothing, and they take no input, so any run shows that they pass.
pub const DOCTESTS: RuleId = RuleId::safe("doctests");
pub const EVAL_OF_DATA: RuleId = RuleId::bold("eval-of-data");
pub const UNRUN_DOCTESTS: RuleId = RuleId::bold("doctests-unchecked");
/// No safe rewrite promises the text of a traceback, and cases show that none is part of the work.
pub const DIAGNOSTICS: RuleId = RuleId::safe("diagnostics");
pub const UNOBSERVED: RuleId = RuleId::bold("unobserved");

/// Goes on past what the program could see of itself, as far as a run will vouch for that.
pub fn trust(module: &mut Block, cx: &mut Cx) {
    loop {
        let mut doubts = cx.facts.observed.doubts.clone();
        doubts.retain(|doubt| !doubt.is_certain);
        doubts.sort_by_key(|doubt| std::cmp::Reverse(doubt.reach));
        let trusted = doubts.into_iter().find_map(|Doubt { reach, .. }| {
            let is_vouched = reach.is_diagnostic() && cx.options.verified;
            let rule = if is_vouched { DIAGNOSTICS } else { UNOBSERVED };
            match cx.admits(rule, reach as u32) {
                true => Some(Some((rule, reach))),
                // Nothing would come of trusting less.
                false => (reach > Reach::Names).then_some(None),
            }
        });
        let Some((rule, reach)) = trusted.flatten() else {
            return;
        };
        cx.ledger.credit(rule, 0);
        cx.facts.trusted.push(reach);
        cx.reflect(module);
    }
}

/// `if __name__=="__main__":main()` → `main()`
pub fn main_guard(module: &mut Block, cx: &mut Cx) {
    if cx.options.library || !cx.options.entry_points.is_empty() || cx.facts.observed.reimported {
        return;
    }
    each_block(module, &mut |block, _| {
        let is_guard = |kind: &StmtKind, cx: &Cx| matches!(kind, StmtKind::If(test, ..) if is_main(test, cx) == Some(true));
        if block.iter().any(|stmt| is_guard(&stmt.kind, cx)) {
            for stmt in std::mem::take(block) {
                let drops = is_guard(&stmt.kind, cx) && cx.admits(MAIN_GUARD, stmt.at);
                match stmt.kind {
                    StmtKind::If(_, body, _) if drops => {
                        // A string would become the docstring.
                        let is_text =
                            |stmt: &Stmt| matches!(stmt.kind, StmtKind::Expr(Expr::Str(_)));
                        block.extend(body.into_iter().skip_while(is_text))
                    }
                    _ => block.push(stmt),
                }
            }
        }
    });
    walk_stmts_mut(module, &mut |stmt| {
        let at = stmt.at;
        stmt.exprs_mut(&mut |expr, _| {
            expr.walk_mut(Slot::VALUE, &mut |part, _| {
                if let Some(truth) = is_main(part, cx)
                    && cx.admits(MAIN_GUARD, at)
                {
                    *part = Expr::Bool(truth);
                }
            });
        });
    });
}

/// Lets the names of a program that does `eval(input())` be changed.
pub fn trust_eval(module: &mut Block, cx: &mut Cx) {
    if cx
        .facts
        .trace
        .probes
        .iter()
        .any(|(_, call)| evaluates_data(call))
        && cx.admits(EVAL_OF_DATA, 0u32)
    {
        cx.facts.trusts_eval = true;
        cx.reflect(module);
    }
}

/// The value of a comparison of `__name__` with `"__main__"`.
fn is_main(test: &Expr, cx: &Cx) -> Option<bool> {
    let Expr::Compare(left, links) = test else {
        return None;
    };
    let [(op @ (CmpOp::Eq | CmpOp::Ne), right)] = &links[..] else {
        return None;
    };
    let (name, text) = left
        .as_name()
        .map(|name| (name, right))
        .or_else(|| Some((right.as_name()?, &**left)))?;
    (name.text == "__name__" && cx.facts.var(name).writes == 0 && *text == Expr::str("__main__"))
        .then_some(*op == CmpOp::Eq)
}

/// The statements that no input can steer around: those of the module, of its main guard, and of
/// the functions that these call as statements.
fn always_run<'a>(module: &'a [Stmt], cx: &Cx) -> Vec<&'a Stmt> {
    let unguarded = module.iter().flat_map(|stmt| match &stmt.kind {
        StmtKind::If(test, body, _) if is_main(test, cx) == Some(true) => &body[..],
        _ => std::slice::from_ref(stmt),
    });
    let mut stmts: Vec<&Stmt> = unguarded.collect();
    let callee = |stmt: &&Stmt| match &stmt.kind {
        StmtKind::Expr(Expr::Call(callee, ..)) => callee.as_name(),
        _ => None,
    };
    let called: FxHashSet<Name> = stmts.iter().filter_map(callee).collect();
    for stmt in module {
        if let StmtKind::Def(def) = &stmt.kind
            && called.contains(&def.name)
        {
            stmts.extend(&def.body);
        }
    }
    stmts
}

/// `import doctest;doctest.testmod()` → nothing
pub fn doctests(module: &mut Block, cx: &mut Cx) {
    if cx.options.library || !cx.facts.observed.foreign {
        return;
    }
    // For each imported name, the calls of `testmod` through it.
    let mut calls: FxHashMap<VarId, (Name, u32)> = FxHashMap::default();
    walk_stmts(module, &mut |stmt| {
        let (aliases, wanted) = match &stmt.kind {
            StmtKind::Import(aliases) => (aliases, "doctest"),
            StmtKind::ImportFrom("doctest", aliases) => (aliases, "testmod"),
            _ => return,
        };
        calls.extend(
            aliases
                .iter()
                .filter(|alias| alias.path == wanted)
                .map(|alias| (alias.name.id, (alias.name, 0))),
        );
    });
    let runner = |kind: &StmtKind| {
        let StmtKind::Expr(Expr::Call(callee, args, keywords)) = kind else {
            return None;
        };
        let is_quiet = args.is_empty()
            && keywords.iter().all(|keyword| match keyword.name {
                Some("verbose") => keyword.value == Expr::Bool(false),
                Some("name") => keyword.value.is_literal(),
                _ => false,
            });
        let through = if let Expr::Attribute(object, "testmod") = &**callee {
            object
        } else {
            callee
        };
        through.as_name().map(|name| name.id).filter(|_| is_quiet)
    };
    walk_stmts(module, &mut |stmt| {
        if let Some((_, count)) = runner(&stmt.kind).and_then(|id| calls.get_mut(&id)) {
            *count += 1;
        }
    });
    if calls.is_empty()
        || calls
            .values()
            .any(|&(name, count)| cx.facts.var(name).reads != count)
    {
        return;
    }
    let mut has_examples = false;
    walk_exprs(module, &mut |expr, _| {
        has_examples |= expr.as_string().is_some_and(|text| text.contains(">>>"))
    });
    let runs_examples = has_examples && calls.values().any(|&(_, count)| count > 0);
    let is_call = |stmt: &&Stmt| runner(&stmt.kind).is_some_and(|id| calls.contains_key(&id));
    let certain = always_run(module, cx).into_iter().filter(is_call).count();
    let is_vouched = !runs_examples || cx.options.verified && certain > 0;
    if !cx.admits(if is_vouched { DOCTESTS } else { UNRUN_DOCTESTS }, 0u32) {
        return;
    }
    if !is_vouched {
        cx.ledger.credit(UNRUN_DOCTESTS, 0);
    }
    each_block(module, &mut |block, _| {
        block.retain_mut(|stmt| match &mut stmt.kind {
            StmtKind::Import(aliases) | StmtKind::ImportFrom(_, aliases) => {
                aliases.retain(|alias| !calls.contains_key(&alias.name.id));
                !aliases.is_empty()
            }
            kind => runner(kind).is_none_or(|id| !calls.contains_key(&id)),
        });
    });
    cx.reflect(module);
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Check, becomes, stays};
    use super::*;

    #[test]
    fn the_main_guard_goes_from_a_whole_program() {
        becomes(
            MAIN_GUARD,
            "if __name__=='__main__':print(1)\nelse:print(2)",
            "print(1)",
        );
        becomes(MAIN_GUARD, "print('__main__'!=__name__)", "print(False)");
        stays(
            MAIN_GUARD,
            "import multiprocessing\nif __name__=='__main__':print(1)",
        );
        stays(MAIN_GUARD, "__name__='a'\nif __name__=='__main__':print(1)");
        Check::of(&[MAIN_GUARD])
            .library()
            .stays("if __name__=='__main__':print(1)");
    }

    #[test]
    fn eval_of_input_hides_no_use_if_trusted() {
        let rewrites = [EVAL_OF_DATA, super::super::unused::UNUSED];
        Check::of(&rewrites).becomes("def f():0\nprint(eval(input()))", "print(eval(input()))");
        Check::of(&rewrites).stays("def f():0\nprint(eval('f'+input()))");
        Check::of(&rewrites[1..]).stays("def f():0\nprint(eval(input()))");
    }

    #[test]
    fn doctests_go_only_if_a_run_will_vouch_for_them() {
        let tested = "'>>> 1'\nimport doctest;doctest.testmod()";
        stays(DOCTESTS, tested);
        becomes(UNRUN_DOCTESTS, tested, "'>>> 1'");
        becomes(
            DOCTESTS,
            "from doctest import testmod;testmod();print(1)",
            "print(1)",
        );
        let mut verified = Check::of(&[DOCTESTS]);
        verified.options.verified = true;
        verified.becomes(tested, "'>>> 1'");
        verified.stays("'>>> 1'\nimport doctest\nif input():doctest.testmod()");
        verified.stays("import doctest;print(doctest.testmod())");
        verified.stays("import doctest;doctest.testmod(verbose=True)");
    }
}
