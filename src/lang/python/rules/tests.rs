//! What every record must hold.

use std::collections::HashSet;

use super::idioms::testing::{Check, VARIABLES};
use super::testing::example;
use super::{CLEANING, FINISHING, LATE, PASSES, Rule, all};
use crate::core::shrink::{Gate, Options, Site};
use crate::lang::python::driver::RENAME;
use crate::lang::python::syntax::parse::parse;
use crate::lang::python::syntax::print::{Style, print};
use crate::lang::python::{Version, shrink};

const VERSION: Version = Version(11);

#[test]
fn every_rule_has_a_name_a_sentence_and_examples() {
    let mut names = HashSet::new();
    for rule in all() {
        let name = rule.id.name;
        let is_spelt = |letter| matches!(letter, 'a'..='z' | '0'..='9' | '-');
        assert!(name.chars().all(is_spelt) && names.insert(name), "{name}");
        assert!(rule.summary.ends_with('.'), "{name}");
        assert!(!rule.examples.is_empty(), "{name}");
    }
    for (id, _) in [CLEANING, PASSES, LATE, FINISHING].concat() {
        assert!(all().any(|rule| rule.id == id), "{}", id.name);
    }
}

fn options() -> Options {
    Options {
        effort: 1,
        verified: true,
        may_crash: true,
        trims_lines: true,
        ..Options::default()
    }
}

fn fault_of_idiom(rule: &Rule, before: &str, after: &str) -> Option<String> {
    let check = Check {
        options: options(),
        ..Check::of(&[rule.id])
    };
    let tidy = |code: &str| print(&parse(code, VERSION).unwrap(), VERSION, Style::default());
    let result = check.run(&example(rule, before));
    let wanted = example(rule, after);
    (tidy(&result) != tidy(&wanted)).then(|| result[tidy(VARIABLES).len()..].to_owned())
}

/// A rule that adds or frees a variable shows it only once the variable is renamed.
fn fault_of_program(rule: &Rule, before: &str, after: &str) -> Option<String> {
    let latin_1 = |text: &str| -> Vec<u8> { text.chars().map(|letter| letter as u8).collect() };
    let run = |allowed: &[_]| {
        let filter = |site: Site| allowed.contains(&site.rewrite);
        let gate = Gate::filtered(true, &filter);
        shrink(&latin_1(before), VERSION, &options(), &gate)
            .unwrap()
            .code
    };
    let results = [run(&[rule.id]), run(&[rule.id, RENAME])];
    let lines = |code: &[u8]| -> Vec<u8> {
        code.iter()
            .map(|&byte| if byte == b';' { b'\n' } else { byte })
            .collect()
    };
    results
        .iter()
        .all(|code| lines(code) != lines(&latin_1(after)))
        .then(|| results[1].escape_ascii().to_string())
}

#[test]
fn every_rule_does_what_its_examples_show() {
    let mut faults = Vec::new();
    for (index, rule) in all().enumerate() {
        let is_program = index < super::records::RULES.len() || !rule.is_local();
        for (before, after) in rule.examples {
            let fault = if is_program {
                fault_of_program
            } else {
                fault_of_idiom
            }(rule, before, after);
            faults.extend(fault.map(|got| format!("{}: {before:?} gave {got:?}", rule.id.name)));
            let [before, after] = [before, after].map(|&code| {
                if is_program {
                    code.to_owned()
                } else {
                    example(rule, code)
                }
            });
            let mut check = Check::of(&[rule.id]);
            check.options.may_crash = rule.id.name == "end-by-crash";
            check.options.trims_lines = rule.summary.contains("judge that trims");
            let difference = check.difference(&before, &after, true);
            faults.extend(
                (!difference.is_empty()).then(|| format!("{}: {difference}", rule.id.name)),
            );
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
