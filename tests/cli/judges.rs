use crate::support::Sandbox;

#[test]
fn code_golf() {
    let sandbox = Sandbox::new();
    sandbox
        .write("golf/h/hole.toml", "judge = 'code.golf'")
        .write("golf/h/cases/1.args", "a b\nc\n")
        .write("golf/h/cases/1.out", "a b\nc\n");
    let echo = "import sys\nfor a in sys.argv[1:]:print(a,'')\n";
    sandbox.verdicts(&[
        (&format!("{echo}print();exit('zlib')"), "pass"),
        ("print(input());print(input())", "crash"),
        (&format!("import zlib\n{echo}"), "forbidden"),
        (&format!("import base64\n{echo}"), "forbidden"),
        (&format!("{echo}#\0"), "forbidden"),
        (&format!("{echo}{}", "#".repeat(128 << 10)), "forbidden"),
        (&format!("{echo}print(' '*200000)"), "output-limit"),
    ]);
    assert_eq!(
        sandbox.result("a.py", b"#coding:L1\nprint('a b\\nc')#\xff")["verdict"],
        "forbidden"
    );
    // Needs `-O` to wrap, and edition 2024 for the chain of `let`.
    let rust = "fn main(){for a in std::env::args().skip(1){if let n=a.len()as u8&&n+255!=n{println!(\"{a}\")}}}";
    assert_eq!(sandbox.result("a.rs", rust)["verdict"], "pass");
}

#[test]
fn anarchy() {
    Sandbox::with_hole("judge = 'anarchy'").verdicts(&[
        ("print(4,end=' \\r\\n\\n');1/0", "pass"),
        ("print('',4)", "wrong-output"),
    ]);
}

#[test]
fn tokens() {
    let sandbox = Sandbox::with_hole("judge = 'tokens'\nfloat_tolerance = 1e-3");
    sandbox.verdicts(&[
        ("print('',4.001)", "pass"),
        ("print(4.01)", "wrong-output"),
        ("print(4);exit(1)", "crash"),
    ]);
}

#[test]
fn a_championship_repository_is_checked_as_it_is() {
    let sandbox = Sandbox::new();
    let task = r#"{"train":[{"input":[[1,0]],"output":[[0,1]]}],"test":[],"arc-gen":[{"input":[[0],[0]],"output":[[1],[1]]}]}"#;
    for (number, code) in [
        (1, "p=lambda g:print(g)or[(*(x<1for x in r),)for r in g]"),
        (2, "p=lambda g:[r[::-1]for r in g]"),
        (3, "q=1"),
    ] {
        sandbox
            .write(&format!("tasks/task00{number}.json"), task)
            .write(&format!("solutions/task00{number}.py"), code);
    }
    let report = sandbox.run("golf check --format json").exits(1).json();
    let seen = |key: &str| {
        report["results"]
            .as_array()
            .unwrap()
            .iter()
            .map(|result| result[key].to_string())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(
        (seen("verdict"), seen("score"), seen("cases")),
        (
            r#""pass" "wrong-output" "crash""#.into(),
            "2448 0 0".into(),
            "2 2 2".into()
        )
    );
    sandbox
        .run("golf check task001 task002")
        .says("on example 2 of the task")
        .says("score 2448");
    sandbox
        .run("golf min solutions/task001.py --judge arc --cases tasks")
        .exits(0)
        .says("p=lambda");
    sandbox
        .run("rm tasks/task003.json; golf check")
        .refuses("tasks/task003.json");
}

#[test]
fn code_golf_takes_right_output_before_a_memory_error_and_lacks_modules() {
    Sandbox::with_hole("judge = 'code.golf'").verdicts(&[
        ("print(4);[0]*9**14", "pass"),
        ("[0]*9**14", "memory-limit"),
        ("import ctypes;print(4)", "forbidden"),
        ("import doctest;print(4)", "forbidden"),
        ("import random,hashlib,decimal,shutil;print(4)", "pass"),
    ]);
}

#[test]
#[cfg(target_os = "linux")]
fn kattis_optimises_rust_and_gives_it_a_deep_stack() {
    let deep = "fn f(n:u32)->u8{let a=std::hint::black_box([0u8;999]);if n>0{f(n-1);}std::hint::black_box(&a)[0]}\
        fn main(){print!(\"{}\",f(50000)+std::hint::black_box(255)+5)}";
    assert_eq!(
        Sandbox::with_hole("judge = 'tokens'").result("a.rs", deep)["verdict"],
        "pass"
    );
}

#[test]
fn case_and_order_can_be_left_free() {
    let sandbox =
        Sandbox::with_hole("judge = 'code.golf'\nignore_case = true\nany_order = \"\\n\"");
    sandbox.write("golf/h/cases/1.out", "a\nB\nc\n").verdicts(&[
        ("print('C\\na\\nb')", "pass"),
        ("print('c\\na\\na')", "wrong-output"),
    ]);
    assert_eq!(
        sandbox.result("a.py", "print('c\\nx\\na')")["detail"]["diff"],
        " c↵\n-b↵\n+x↵\n a"
    );
}

#[test]
fn a_quine_is_its_own_answer_to_the_byte() {
    let quine = "s='s=%r;print(s%%s)';print(s%s)";
    for judge in ["exact", "code.golf"] {
        Sandbox::new()
            .write(
                "golf/h/hole.toml",
                format!("judge = '{judge}'\nquine = true"),
            )
            .verdicts(&[
                (&format!("{quine}\n"), "pass"),
                (quine, "wrong-output"),
                ("", "wrong-output"),
            ]);
    }
}

#[test]
fn a_checker_decides_among_right_answers() {
    let sandbox = Sandbox::with_hole("checker = 'sh check.sh'");
    sandbox
        .write("golf/h/check.sh", "[ $(cat $2) = 4 ] && [ $(($(cat $3) % $(cat $1))) = 0 ] || { echo not a multiple; exit 1; }")
        .verdicts(&[("print(6)", "pass"), ("print(5)", "wrong-output")]);
    sandbox
        .run("golf check --file try.py")
        .says("not a multiple");
    sandbox
        .write("golf/h/hole.toml", "checker = 'no-such-checker'")
        .run("golf check --file try.py")
        .refuses("the checker `no-such-checker` exited with status 127");
}
