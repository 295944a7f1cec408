//! Runs each rewrite alone on its cases in `tests/data/rust/rewrites.txt`.

use std::collections::{BTreeMap, BTreeSet};

use super::*;
use crate::core::rule::RuleId;
use crate::core::shrink::{Gate, Options, Site};
use crate::lang::rust::analysis::Program;
use crate::lang::rust::analysis::types::Bindings;
use crate::lang::rust::draft::{Draft, Setting};
use crate::lang::rust::mir::without_marks;
use crate::lang::rust::names::mark;
use crate::lang::rust::syntax::Kind::IDENT_PAT;
use crate::lang::rust::syntax::print::print;
use crate::lang::rust::{Edition, parse};

const STAGES: [&[&[Rule]]; 5] = [TIDY, SAME_MIR, SAME_TYPES, JOIN_SAME_TYPES, CLOSE];

/// For each rewrite, programs and what they become.
fn cases() -> BTreeMap<&'static str, Vec<(String, String)>> {
    let whole = |code: &str| {
        let code = code.replace('⏎', "\n");
        if code.contains("fn main") {
            code
        } else {
            format!("fn main(){{{code}}}")
        }
    };
    let mut cases: BTreeMap<&str, Vec<(String, String)>> = BTreeMap::new();
    let mut name = "";
    for line in include_str!("../../../../tests/data/rust/rewrites.txt").lines() {
        if let Some(heading) = line
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'))
        {
            name = heading;
        } else if !line.is_empty() && !line.starts_with("# ") {
            let (before, after) = line.split_once(" → ").unwrap_or((line, line));
            cases
                .entry(name)
                .or_default()
                .push((whole(before), whole(after)));
        }
    }
    cases
}

fn run_stage(
    draft: &mut Draft,
    stage: &[&[Rule]],
    gate: &Gate,
    program: &Program,
    bindings: &Bindings,
) {
    let rules: Vec<_> = stage.iter().map(|rules| (*rules, false)).collect();
    let setting = Setting {
        gate,
        program,
        bindings,
        refused: &Default::default(),
        is_screened: false,
    };
    draft.run(&rules, setting);
}

/// Runs these rules together, as if the compiler had given every binding the type `ty`.
fn rewritten_by(stage: &[&[Rule]], source: &str, ty: Option<&str>) -> String {
    let mut draft = Draft::new(parse(source.as_bytes(), Edition::E2021).unwrap());
    let program = Program::of(&draft.tree, &Options::default());
    let gate = Gate::open(false);
    let groups = mark::renamable(&draft.tree, &program);
    draft.mark(RuleId::safe("names"), &groups, &gate);
    let bindings = draft.tree.all(IDENT_PAT);
    let bindings = bindings
        .filter_map(|it| Some((it.name()?.word().to_owned(), ty?.to_owned())))
        .collect();
    run_stage(&mut draft, stage, &gate, &program, &bindings);
    without_marks(&print(&draft.tree.tokens, Edition::E2021))
}

fn rewritten(name: &str, source: &str) -> String {
    let mut draft = Draft::new(parse(source.as_bytes(), Edition::E2021).unwrap());
    let program = Program::of(&draft.tree, &Options::default());
    let is_named = |site: Site| site.rewrite.name == name;
    let gate = Gate::filtered(true, &is_named);
    let run = |draft: &mut Draft, stage: &[&[Rule]]| {
        run_stage(draft, stage, &gate, &program, &Bindings::default());
    };
    run(&mut draft, OPEN);
    let groups = [
        mark::renamable(&draft.tree, &program),
        mark::members(&draft.tree, &program),
    ];
    draft.mark(RuleId::safe("names"), &groups.concat(), &Gate::open(false));
    STAGES[..4].iter().for_each(|stage| run(&mut draft, stage));
    // `self` cannot be the name of a binding.
    let text = print(&draft.tree.tokens, Edition::E2021).replace("self__", "this__");
    draft = Draft::new(parse(without_marks(&text).as_bytes(), Edition::E2021).unwrap());
    run(&mut draft, CLOSE);
    print(&draft.tree.tokens, Edition::E2021)
}

#[test]
fn each_case_becomes_or_stays() {
    let mut failures = Vec::new();
    for (name, cases) in cases() {
        for (before, after) in cases {
            let result = rewritten(name, &before);
            if result != after || rewritten(name, &result) != result {
                failures.push(format!(
                    "{name}: {before}\n  wanted {after}\n     got {result}"
                ));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_binding_that_takes_over_from_its_copy_stays_mutable() {
    let source = "fn main(){let mut a=f();let mut b=a;b.push(1);g(b)}";
    let result = rewritten_by(&[inline_lets::SAME_TYPES, bindings::TIDY], source, None);
    assert_eq!(result, "fn main(){let mut a=f();a.push(1);g(a)}");
}

#[test]
fn an_unused_binding_stays_if_its_numbers_would_fall_back_to_i32() {
    let source = "fn main(){let a=f(!0);}";
    let typed = |ty| rewritten_by(&[statements::SAME_TYPES], source, Some(ty));
    assert_eq!(typed("u64"), source);
    assert_eq!(typed("i32"), "fn main(){f(!0);}");
}

#[test]
fn each_rewrite_has_both_kinds_of_case_and_is_in_the_manual() {
    let rules = STAGES.iter().copied().flatten().copied().flatten();
    let names: BTreeSet<&str> = rules.map(|rule| rule.rewrite.name).collect();
    let cases = cases();
    assert_eq!(names, cases.keys().copied().collect());
    for (name, cases) in cases {
        assert!(
            cases.iter().any(|(before, after)| before != after),
            "{name} never fires"
        );
        assert!(
            cases.iter().any(|(before, after)| before == after),
            "{name} never stands back"
        );
        assert!(
            include_str!("../../../../docs/rust.md").contains(&format!("`{name}`")),
            "{name}"
        );
    }
}
