//! `--search`. Its budget counts candidates here, so the results do not depend on the machine.

use crate::support::Sandbox;

/// On a sorted list of digits, `max` is the last item and the guard never fires.
const SORTED: &str = "\
numbers = [int(word) for word in input().split()]
if len(numbers) > 500:
    print('too many')
print(max(number for number in numbers) * 2)
";
const SORTED_DIGITS: &str = "\
import random, sys
random.seed(int(sys.argv[1]))
print(*sorted(random.choices(range(10), k=random.randint(1, 6))))
";

fn with_sorted() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("p.py", SORTED).write("gen.py", SORTED_DIGITS);
    sandbox
}

fn with_cases(count: usize) -> Sandbox {
    let sandbox = with_sorted();
    for case in 0..count {
        let input = format!("{} {} {}\n", case % 3, case / 5 % 4 + 2, case % 5 + 5);
        sandbox.write(&format!("cases/{case}.in"), input);
    }
    sandbox
}

#[test]
fn what_the_inputs_allow_is_used_and_the_rest_are_held_back() {
    let sandbox = with_cases(60);
    let bold = sandbox.run("golf min p.py --cases cases --bold").exits(0);
    sandbox
        .run("golf min p.py --cases cases --search -o small.py")
        .exits(0)
        .says("verified on 45 cases and 15 unseen");
    let small = sandbox.read("small.py");
    assert!(small.len() * 2 < bold.stdout.len(), "{small}");
    assert_eq!(sandbox.feed("python3 small.py", b"1 4 7\n").stdout, "14\n");
}

#[test]
fn a_rare_input_from_the_generator_keeps_its_branch() {
    let sandbox = Sandbox::new();
    let grid = "import sys\nseed = int(sys.argv[1])\nprint([[seed % 7, seed // 7 % 9, 9 * (seed % 150 == 149)]])";
    let program = "def p(grid):\n    if grid[0][2] == 9:\n        return [[4, 2]]\n    return [row[:1] for row in grid]\n";
    sandbox.write("gen.py", grid).write("t.py", program);
    sandbox
        .run("golf min t.py --judge arc --generator 'python3 gen.py' --search -o small.py")
        .exits(0)
        .says("unseen");
    let user = b"from small import p;print(*p([[3,5,9]])[0],*p([[3,5,0]])[0],sep='')";
    assert_eq!(sandbox.feed("python3", user).stdout, "423\n");
}

#[test]
fn too_little_evidence_is_refused() {
    let sandbox = with_cases(5);
    sandbox
        .run("golf min p.py --cases cases --search")
        .refuses("--generator");
    sandbox
        .run("golf min p.py --search")
        .refuses("--search needs --cases or --generator");
    sandbox.run("golf min p.py --for 5").refuses("--search");
    sandbox
        .run("golf min p.py --search --for soon")
        .refuses("10m or 8h");
    sandbox
        .run("golf min p.py --search --generator 'echo x'")
        .refuses("the original fails on most generated inputs");
}

#[test]
fn a_program_with_no_input_needs_only_its_output() {
    let sandbox = Sandbox::new();
    let program =
        "for n in range(1, 40):\n    if n % 2 == 0 and n % 4 == 0 and n < 99:\n        print(n)\n";
    sandbox.write("p.py", program);
    let search = || {
        sandbox
            .run("golf min p.py --search --seed 3")
            .exits(0)
            .stdout
    };
    let small = search();
    assert!(small.len() <= 31, "{small}");
    assert_eq!(
        sandbox.feed("python3", small.as_bytes()).stdout,
        sandbox.run("python3 p.py").stdout
    );
}

#[test]
fn the_best_is_written_as_it_goes_and_given_on_ctrl_c() {
    let sandbox = with_cases(60);
    let line = "golf min p.py --cases cases --search --for 1h -o small.py & \
        until [ -s small.py ] && [ $(wc -c < small.py) -lt 45 ]; do sleep .1; done; kill $!; wait $!";
    sandbox.run(line).exits(143).says("interrupted");
    assert_eq!(sandbox.feed("python3 small.py", b"1 4 7\n").stdout, "14\n");
}

#[test]
fn rust_is_searched() {
    let sandbox = Sandbox::new();
    let program =
        "fn main() { for n in 0..9 { if n < 50 && n != 77 { println!(\"{}\", n * n % 1000) } } }";
    sandbox.write("p.rs", program);
    sandbox
        .run("golf min p.rs --search --effort 0 -o small.rs")
        .exits(0);
    assert!(!sandbox.read("small.rs").contains("if"));
    let run = sandbox.run("rustc --edition=2021 small.rs && ./small");
    assert_eq!(run.stdout, "0\n1\n4\n9\n16\n25\n36\n49\n64\n");
}

#[test]
fn a_language_with_no_parser_is_searched_by_blind_edits() {
    let sandbox = Sandbox::new();
    let program = "/* Squares. */\n#include <stdio.h>\n\nint main(void) {\n    for (int number = 0; number < 4; number++) {\n        printf(\"%d\\n\", number * number);\n    }\n    return 0;\n}\n";
    sandbox.write("p.c", program);
    sandbox
        .run("golf min p.c --search --effort 0 -o small.c")
        .exits(0);
    assert!(sandbox.read("small.c").len() < program.len() * 2 / 3);
    assert_eq!(
        sandbox.run("cc -w small.c && ./a.out").stdout,
        "0\n1\n4\n9\n"
    );
}

#[test]
fn gen_searches_on_from_the_winning_variant() {
    let sandbox = Sandbox::new();
    sandbox.write("golf/h/hole.toml", "");
    sandbox.write("golf/h/cases/1.out", "0\n1\n2\n");
    let template = "for n in range(3):\n    print({@ n % 7 @| n % 77 @} * (n < 5) % 9)";
    sandbox.write("golf/h/templates/t.py", template);
    let run = sandbox.run("golf gen --search --effort 0").exits(0);
    assert!(!run.says("after a search of").stdout.contains('%'));
}

#[test]
fn a_searched_hint_is_in_the_golfers_own_words() {
    let sandbox = with_sorted();
    let run = sandbox.run("golf hint p.py --search --generator 'python3 gen.py' --format json");
    let hints = run.exits(0).json()["hints"].clone();
    let is_it = |hint: &serde_json::Value| {
        hint["line"] == 4 && hint["after"].as_str().unwrap().contains("numbers")
    };
    assert!(hints.as_array().unwrap().iter().any(is_it), "{hints:#}");
}

#[test]
fn rules_are_listed_shown_and_skipped() {
    let sandbox = with_sorted();
    sandbox
        .run("golf rules")
        .exits(0)
        .says("rename")
        .says("searched");
    sandbox
        .run("golf rules parentheses")
        .exits(0)
        .says("becomes");
    sandbox.run("golf rules renam").refuses("rename");
    sandbox
        .run("golf min p.py --skip renam")
        .refuses("there is no rule");
    sandbox.write("p.py", "word = input()\nprint(word, word, word[1:])");
    assert!(
        sandbox
            .run("golf min p.py --skip rename")
            .exits(0)
            .stdout
            .contains("word")
    );
}

#[test]
fn numbers_that_are_dear_to_work_out_become_a_table() {
    let sandbox = Sandbox::new();
    let program = "\
import hashlib
for number in range(9):
    print(hashlib.sha256(b'%d' % number).digest()[0] % 64 + 40)
";
    sandbox.write("p.py", program);
    let table = "golf min p.py --search --effort 0 --explain -o small.py";
    sandbox.run(table).exits(0).says("tabulate-output");
    assert!(!sandbox.read("small.py").contains("hashlib"));
    let printed = |file| sandbox.run(&format!("python3 {file}")).stdout;
    assert_eq!(printed("small.py"), printed("p.py"));
    sandbox
        .run(&format!("{table} --skip tabulate-output"))
        .exits(0);
    assert!(sandbox.read("small.py").contains("hashlib"));
}
