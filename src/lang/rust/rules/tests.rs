//! Applies each rule alone to its examples, and to its cases in `tests/data/rust/rewrites.txt`.

use std::collections::BTreeSet;

use super::Stage::*;
use super::*;
use crate::core::rule::RuleId;
use crate::core::shrink::{Gate, Options, Site};
use crate::lang::rust::analysis::Program;
use crate::lang::rust::analysis::types::{Bindings, Type};
use crate::lang::rust::edit::{Context, apply};
use crate::lang::rust::mir::without_marks;
use crate::lang::rust::names::mark;
use crate::lang::rust::rounds::{Candidate, Setting, proposals, tasks};
use crate::lang::rust::syntax::Kind::IDENT_PAT;
use crate::lang::rust::syntax::print::print;
use crate::lang::rust::{Edition, parse};

fn run_stage(
    current: &mut Candidate,
    stage: &[Stage],
    gate: &Gate,
    program: &Program,
    bindings: &Bindings,
) {
    let setting = Setting {
        gate,
        program,
        bindings,
        refused: &Default::default(),
        is_screened: false,
    };
    current.run(&tasks(stage, false), setting);
}

/// Runs these rules together, as if the compiler had given every binding the type `ty`.
fn rewritten_by(names: &[&str], source: &str, ty: Option<&str>) -> String {
    let mut current = Candidate::new(parse(source.as_bytes(), Edition::E2021).unwrap());
    let program = Program::of(&current.tree, &Options::default(), false);
    let is_named = |site: Site| names.contains(&site.rewrite.name);
    let gate = Gate::filtered(false, &is_named);
    let groups = mark::renamable(&current.tree, &program);
    current.mark(RuleId::safe("names"), &groups, &Gate::open(false));
    let bindings = current.tree.all(IDENT_PAT);
    let bindings = bindings
        .filter_map(|it| Some((it.name()?.word().to_owned(), Type::std(ty?))))
        .collect();
    run_stage(&mut current, &[Tidy, SameTypes], &gate, &program, &bindings);
    without_marks(&print(&current.tree.tokens, Edition::E2021))
}

fn rewritten(name: &str, source: &str) -> String {
    let mut current = Candidate::new(parse(source.as_bytes(), Edition::E2021).unwrap());
    let program = Program::of(&current.tree, &Options::default(), false);
    let is_named = |site: Site| site.rewrite.name == name;
    let gate = Gate::filtered(true, &is_named);
    let run = |current: &mut Candidate, stage: &[Stage]| {
        run_stage(current, stage, &gate, &program, &Bindings::default());
    };
    run(&mut current, &[Open]);
    let groups = [
        mark::renamable(&current.tree, &program),
        mark::members(&current.tree, &program),
    ];
    current.mark(RuleId::safe("names"), &groups.concat(), &Gate::open(false));
    for stage in [
        &[Tidy][..],
        &[SameMir],
        &[SameTypes],
        &[Compiles],
        &[Join, JoinSameTypes],
    ] {
        run(&mut current, stage);
    }
    // `self` cannot be the name of a binding.
    let text = print(&current.tree.tokens, Edition::E2021).replace("self__", "this__");
    current = Candidate::new(parse(without_marks(&text).as_bytes(), Edition::E2021).unwrap());
    run(&mut current, &[Close]);
    print(&current.tree.tokens, Edition::E2021)
}

/// Whether one edit of the rule makes `after`, or if that is `before`, whether it finds any.
fn is_offered(name: &str, before: &str, after: &str) -> bool {
    let tree = parse(before.as_bytes(), Edition::E2021).unwrap();
    let (program, unknown) = (
        Program::of(&tree, &Options::default(), false),
        Bindings::default(),
    );
    let (cx, tasks) = (
        Context::new(&tree, &program, &unknown, false),
        tasks(&[Guess], false),
    );
    let edits = proposals(&cx, &tasks).filter(|(site, ..)| site.rewrite.name == name);
    let mut results =
        edits.map(|(_, edit, _)| print(&apply(&tree.tokens, edit.changes), tree.edition));
    results.any(|it| it == after || before == after && it != before)
}

#[test]
fn each_case_becomes_or_stays() {
    let mut failures = Vec::new();
    for case in examples::all()
        .iter()
        .filter(|it| !it.rule.action.is_empty())
    {
        let (name, [before, after]) = (case.rule.id.name, case.programs());
        if case.rule.action[0].stage == Guess {
            let is_wrong = is_offered(name, &before, &after) == case.stays();
            failures.extend(is_wrong.then(|| format!("{name}: {before}")));
            continue;
        }
        let result = rewritten(name, &before);
        if result != after || rewritten(name, &result) != result {
            failures.push(format!(
                "{name}: {before}\n  wanted {after}\n     got {result}"
            ));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_binding_that_takes_over_from_its_copy_stays_mutable() {
    let source = "fn main(){let mut a=f();let mut b=a;b.push(1);g(b)}";
    let result = rewritten_by(&["inlined-lets", "needless-mut"], source, None);
    assert_eq!(result, "fn main(){let mut a=f();a.push(1);g(a)}");
}

#[test]
fn an_unused_binding_stays_if_its_numbers_would_fall_back_to_i32() {
    let source = "fn main(){let a=f(!0);}";
    let typed = |ty| rewritten_by(&["dead-code"], source, Some(ty));
    assert_eq!(typed("u64"), source);
    assert_eq!(typed("i32"), "fn main(){f(!0);}");
}

#[test]
fn each_rule_has_one_record_and_both_kinds_of_case() {
    let cases = examples::all();
    let mut names = BTreeSet::new();
    for rule in all() {
        let name = rule.id.name;
        assert!(names.insert(name), "{name} has two records");
        assert!(name.chars().all(|it| it.is_ascii_lowercase() || it == '-'));
        assert!(rule.summary.ends_with('.'), "{name} needs a sentence");
        assert!(!rule.examples.is_empty(), "{name} never fires");
        let stays = |case: &examples::Case| case.rule.id == rule.id && case.stays();
        assert!(
            rule.action.is_empty() || cases.iter().any(stays),
            "{name} never stands back"
        );
    }
}
