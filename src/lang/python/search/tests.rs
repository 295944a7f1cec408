use super::*;
use crate::lang::python::Version;

fn python() -> Python<'static> {
    Python::of(Version(11))
}

fn offered(source: &str, rule: &str) -> Vec<String> {
    let text = python().settle(source).unwrap().text;
    let moves = python().ideas(&tree::tree(&text).unwrap());
    let results = moves
        .iter()
        .filter(|it| it.rule.name == rule && it.is_orderly());
    results
        .filter_map(|it| Some(python().settle(&it.apply(&text))?.code))
        .collect()
}

#[test]
fn every_rule_offers_its_example() {
    for rule in PATTERNS.rules.iter().chain([&similar::RULE]) {
        let [(before, after)] = rule.examples else {
            panic!("{} needs an example", rule.id.name)
        };
        let offered = offered(before, rule.id.name);
        assert!(
            offered.iter().any(|it| it == after),
            "{after}\n{offered:#?}"
        );
    }
}

#[test]
fn a_capital_stands_for_one_thing() {
    assert!(offered("print([a,a])", "reshape-sequence").contains(&"print([a]*2)".into()));
    assert!(!offered("print([a,b])", "reshape-sequence").contains(&"print([a]*2)".into()));
}

#[test]
fn a_changed_head_changes_only_its_own_loop() {
    let offered = offered("for i in range(n):f(a[i])\nf(a[i])", "index-loops");
    assert!(
        offered.contains(&"for b in a:f(b)\nf(a[i])".into()),
        "{offered:#?}"
    );
}

#[test]
fn variables_of_one_name_are_named_apart() {
    let form = python().open(b"x=[x for x in input()]\nprint(x)", &Options::default());
    assert_eq!(form.unwrap().code.matches(['a', 'b']).count(), 4);
}
