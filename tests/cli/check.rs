use crate::support::{REPOSITORY, Sandbox};

#[test]
fn each_verdict_is_given() {
    let sandbox = Sandbox::with_hole("forbid = { py = ['eval'] }\n[budget]\npy = 21");
    sandbox.verdicts(&[
        ("print(int(input())*2)", "pass"),
        ("print(4);1/0", "pass"),
        ("print( int(input())*2)", "over-budget"),
        ("print( int(input())*3)", "wrong-output"),
        ("print(eval('4'))", "forbidden"),
        ("print(4", "compile-error"),
        ("return 4", "compile-error"),
        ("exec('(')", "crash"),
        ("1/0", "crash"),
    ]);
    assert_eq!(
        sandbox.result("a.rs", "fn main(){println!(\"4\")}")["verdict"],
        "pass"
    );
    assert_eq!(
        sandbox.result("a.rs", "fn main(){panic!()}")["verdict"],
        "crash"
    );
    assert_eq!(
        sandbox.result("a.rs", "fn main(){x}")["verdict"],
        "compile-error"
    );
}

#[test]
fn a_wrong_solution_is_shown_with_its_size_and_a_diff() {
    let sandbox = Sandbox::with_hole("budget.py = 30");
    sandbox
        .write("golf/h/solutions/right.py", "print(4)#é")
        .write("golf/h/solutions/wrong.py", "print(4,end=' \\r\\n')");
    insta::assert_snapshot!(sandbox.run("golf check").exits(1).stdout);
    insta::assert_snapshot!(
        "json",
        sandbox.run("golf check --format json").exits(1).stdout
    );
    sandbox
        .run("env -u NO_COLOR CLICOLOR_FORCE=1 golf check")
        .says("\x1b[31m-4↵");
}

#[test]
fn set_order_cannot_pass_by_luck() {
    let sandbox = Sandbox::with_hole("");
    sandbox.verdicts(&[
        ("print(*{'4','x'}-{'x'})", "pass"),
        ("print([*{'4','x'}][0])", "wrong-output"),
        ("print([*{'4','x'}][1])", "wrong-output"),
    ]);
    assert_eq!(
        sandbox.result("a.py", "print(hash('a'))"),
        sandbox.result("a.py", "print(hash('a'))")
    );
}

#[test]
fn a_failing_script_is_shrunk_and_its_command_replays_it() {
    let sandbox = Sandbox::new();
    let right =
        std::fs::read_to_string(format!("{REPOSITORY}/tests/data/wrong-2048/right.py")).unwrap();
    let result = sandbox.result(
        "a.py",
        right.replace("points += tile", "points += tile % 16"),
    );
    let detail = &result["detail"];
    assert!(
        detail["cause"].as_str().unwrap().contains("at move"),
        "{detail}"
    );
    assert!(detail["input"].as_str().unwrap().len() < 30, "{detail}");
    let replayed = sandbox
        .run(&format!(
            "{} --format json",
            detail["replay"].as_str().unwrap()
        ))
        .exits(1)
        .json();
    assert_eq!(replayed["results"][0]["detail"]["diff"], detail["diff"]);
}

#[test]
fn fresh_cases_find_a_fault_that_can_be_saved() {
    let sandbox = Sandbox::with_hole("reference = \"awk '{ print $1 * 2 }'\"\ngenerator = 'seq'");
    sandbox.write(
        "golf/h/solutions/a.py",
        "for line in open(0):print(int(line)%7*2)",
    );
    sandbox
        .run("golf check --fresh 3 --seed 4 --format json")
        .exits(0)
        .says("\"cases\": 4");
    let found = sandbox
        .run("golf check --fresh 3 --seed 5 --save")
        .exits(1)
        .says("seed 7, shrunk")
        .says("printf '7\\n' | golf check h");
    assert!(
        found.stderr.starts_with("saved golf/h/cases/found-"),
        "{}",
        found.stderr
    );
    sandbox.run("golf check").exits(1).says("-14↵");
}

#[test]
fn cold_and_warm_runs_agree() {
    let sandbox = Sandbox::with_hole("");
    sandbox
        .write("golf/h/cases/2.in", "3\n")
        .write("golf/h/cases/2.out", "6\n")
        .write("golf/h/solutions/a.py", "print(int(input())+2)");
    assert_eq!(
        sandbox.run("golf check --cold").exits(1).stdout,
        sandbox.run("golf check").exits(1).stdout
    );
}

#[test]
fn every_committed_solution_passes() {
    Sandbox::new()
        .run(&format!("cd '{REPOSITORY}' && golf check"))
        .exits(0);
}

#[test]
fn one_input_needs_no_reference_and_shows_both_streams() {
    let sandbox = Sandbox::with_hole("");
    sandbox.write(
        "golf/h/solutions/a.py",
        "n=input();print(n*2);exit('saw '+n)",
    );
    let unjudged = sandbox.feed("golf check --input -", b"7\n").exits(0);
    assert!(!unjudged.stdout.contains("pass"), "{}", unjudged.stdout);
    unjudged
        .says("stdout:\n  │ 77\n  stderr:\n  │ saw 7\n")
        .says("not judged");
    sandbox
        .run("golf check --input golf/h/cases/1.in")
        .exits(1)
        .says("-4↵")
        .says("│ saw 2");
    sandbox
        .write("golf/h/solutions/a.py", "(")
        .feed("golf check --input -", b"7\n")
        .exits(1);
}

#[test]
fn a_failure_among_many_arguments_names_its_own() {
    let lines = |line: fn(usize) -> String| (0..2000).map(line).collect::<String>();
    let sandbox = Sandbox::with_hole("judge = 'code.golf'");
    sandbox.write("golf/h/cases/1.in", lines(|number| format!("n{number}\n")));
    for (answer, print) in [
        (lines(|number| format!("{number}\n")), "print(n)"),
        (
            lines(|number| format!("x\n{number}\n\n")),
            "print(f'x\\n{n}\\n')",
        ),
    ] {
        let code = format!("import sys\nfor a in sys.argv[1:]:n=int(a[1:])%1234;{print}");
        let detail = &sandbox
            .write("golf/h/cases/1.out", answer)
            .result("a.py", code)["detail"];
        assert!(
            detail["cause"]
                .as_str()
                .unwrap()
                .ends_with("argument 1235 of 2000"),
            "{detail}"
        );
        assert_eq!(detail["input"], "n1234");
    }
}
