use super::moves;
use crate::core::shrink::Options;
use crate::lang::python::{Version, rules};

fn results(source: &str, rule: &str, only_gains: bool) -> Vec<String> {
    let options = Options {
        effort: 1,
        only_gains,
        may_crash: true,
        ..Options::default()
    };
    let moves = moves(source, Version(11), &options, true);
    let own = moves.iter().filter(|it| it.rule.name == rule);
    own.map(|it| it.apply(source)).collect()
}

#[track_caller]
fn offers(rule: &str, source: &str, expected: &str) {
    let results = results(source, rule, true);
    assert!(results.iter().any(|it| it == expected), "{results:#?}");
}

#[test]
fn only_the_changed_expression_is_respelt() {
    offers(
        "regroup-sum",
        "n = int(input())  # é\nprint( (n + 1) * 3, n )\n",
        "n = int(input())  # é\nprint( -~n * 3, n )\n",
    );
    offers(
        "constructor-to-display",
        "print(list(map(int, input( ))))",
        "print([*map(int, input( ))])",
    );
    offers(
        "compare-integers",
        "n=len(input());print(n>=1 if n>=1 else n)",
        "n=len(input());print(n>=1 if n else n)",
    );
}

#[test]
fn spaces_beside_keywords_come_and_go() {
    offers(
        "same-items",
        "for k in[*input()]:print(k)",
        "for k in input():print(k)",
    );
    offers(
        "loop-header",
        "for k in range(9):\n    print()\n    input()",
        "for _ in' '*9:\n    print()\n    input()",
    );
    offers("layout", "if (input() == \"\") :0", "if input()==\"\" :0");
}

#[test]
fn statements_keep_their_indentation() {
    offers(
        "gather",
        "def f(text):\n\tfound = []\n\tfor letter in text:\n\t\tfound.append(letter * 2)\n\treturn found, found\nprint(f(input()))",
        "def f(text):\n\tfound = [letter * 2 for letter in text]\n\treturn found, found\nprint(f(input()))",
    );
    offers(
        "merge-tests",
        "s=input()\nif s<'a':print(1)\nelif s<'k':\n  if s>'c':\n    while s:\n      s=input()",
        "s=input()\nif s<'a':print(1)\nelif'k'>s>'c':\n  while s:s=input()",
    );
}

#[test]
fn a_pass_edits_each_place_that_it_touches() {
    let source = "import math\nwhile 1:\n    line = input()\n    print(1, line)\n";
    offers(
        "inline-variable",
        source,
        "import math\nwhile 1:\n    print(1, input())\n",
    );
    offers(
        "unused",
        source,
        "while 1:\n    line = input()\n    print(1, line)\n",
    );
    offers(
        "imports",
        "import math\nprint(math.sin(1), math.cos(1))",
        "from math import*\nprint(sin(1), cos(1))",
    );
    offers(
        "alias",
        "def f():\n  print(1)  # one\n  print(2)\n  print(3)\nf()",
        "a=print\ndef f():\n  a(1)  # one\n  a(2)\n  a(3)\nf()",
    );
    offers(
        "alias",
        "a=1;print(a);print(2);print(3)",
        "a=1;b=print;b(a);b(2);b(3)",
    );
}

#[test]
fn ties_are_offered_unless_only_gains_are_wanted() {
    let source = "n = len(input())\nprint(n > 3)";
    assert!(
        results(source, "respell-operands", false)
            .contains(&"n = len(input())\nprint(3<n)".to_owned())
    );
    assert_eq!(results(source, "respell-operands", true), [""; 0]);
    assert_eq!(results("print(", "layout", false), [""; 0]);
}

#[test]
fn every_local_rule_has_a_move_in_its_first_example() {
    let has_move = |rule: &&rules::Rule| {
        let source = rules::testing::example(rule, rule.examples[0].0);
        let options = Options {
            effort: 1,
            may_crash: true,
            trims_lines: true,
            ..Options::default()
        };
        let others =
            rules::all().filter(|other| other.id != rule.id && !rule.id.name.starts_with("likely"));
        let skipped = others.map(|other| other.id.name.to_owned()).collect();
        moves(&source, Version(11), &Options { skipped, ..options }, true)
            .iter()
            .any(|it| it.rule == rule.id)
    };
    let missing = rules::all().filter(|rule| rule.is_local() && !has_move(rule));
    assert_eq!(
        missing.map(|rule| rule.id.name).collect::<Vec<_>>(),
        [""; 0]
    );
}
