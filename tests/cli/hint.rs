//! `golf hint`.

use serde_json::json;

use crate::support::Sandbox;

const PROGRAM: &str = "n=int(input());print((n+1)*3,n)";

#[test]
fn a_hint_is_shown_in_the_golfers_text() {
    let sandbox = Sandbox::new();
    sandbox.write("a.py", PROGRAM);
    let run = sandbox.run("golf hint a.py").exits(0);
    let shown = "hint: saves 2 bytes [regroup-sum]\n    --> a.py:1:22\n   \
                 1 - n=int(input());print((n+1)*3,n)\n     |                      ^^^^^\n   \
                 1 + n=int(input());print(-~n*3,n)\n";
    run.says(shown).says("a.py: 1 hint");
    let hint = json!({"line": 1, "column": 22, "rule": "regroup-sum", "before": "(n+1)", "after": "-~n", "saves": 2});
    let printed = sandbox.run("golf hint a.py --format json").exits(0).json();
    assert_eq!(printed, json!({"schema": 1, "hints": [hint]}));
}

#[test]
fn a_long_line_is_cut_to_the_place() {
    let sandbox = Sandbox::new();
    let text: String = ('a'..='z').chain('é'..='ÿ').collect();
    sandbox.write(
        "a.py",
        format!(
            "n=int(input());print('{text}',(n+1)*3,n,'\x1b{}')",
            text.to_uppercase()
        ),
    );
    let run = sandbox
        .run("golf hint a.py")
        .exits(0)
        .says("1 + …")
        .says("',-~n*3,n,'\\x1bABC");
    assert!(!run.stdout.contains("input") && !run.stdout.contains('\x1b'));
}

#[test]
fn a_saved_file_is_priced_as_it_is() {
    let sandbox = Sandbox::new();
    sandbox.write("a.py", "\u{feff}import math\r\nprint(input())\r\n");
    let hint = &sandbox.run("golf hint a.py --format json").exits(0).json()["hints"][0];
    assert_eq!(
        (&hint["rule"], &hint["saves"]),
        (&json!("unused"), &json!(13))
    );
}

#[test]
fn bold_hints_must_pass_the_cases() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.py", "print(int(int(input())/2))")
        .write("plain/1.in", "7\n");
    sandbox.write("signed/1.in", "-7\n");
    sandbox
        .run("golf hint a.py --bold")
        .refuses("--bold needs --cases");
    let run = sandbox.run("golf hint a.py --bold --cases plain").exits(0);
    run.says("print(int(input())//2)")
        .says("verified on 1 case");
    sandbox
        .run("golf hint a.py --bold --cases signed")
        .exits(0)
        .says("0 hints");
}

#[test]
fn the_hole_around_a_file_gives_the_cases() {
    let sandbox = Sandbox::with_hole("");
    sandbox.write("golf/h/solutions/a.py", "print(int(input().strip())*2)");
    let run = sandbox
        .run("golf hint golf/h/solutions/a.py --bold")
        .exits(0);
    run.says("+ print(int(input())*2)");
}

#[test]
fn rust_gets_hints_too() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.rs",
        "fn main(){let mut n=std::env::args().count();n=n+1;print!(\"{n}{n}\")}",
    );
    sandbox.run("golf hint a.rs").exits(0).says("n+=1");
}

#[test]
fn a_broken_file_is_located() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.py", "print(1)\nx=(\n")
        .write("big.py", "#".repeat(70_000));
    sandbox.run("golf hint a.py").refuses("a.py:2:");
    sandbox.run("golf hint big.py").refuses("up to 64 KiB");
}
