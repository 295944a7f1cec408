//! No pass that was not earned.

use crate::support::Sandbox;

const DOUBLE: &str = "print(int(input())*2)";

fn with_echo_cases(count: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("golf/h/hole.toml", "");
    for number in 0..count {
        for extension in ["in", "out"] {
            sandbox.write(
                &format!("golf/h/cases/{number:03}.{extension}"),
                format!("{number}\n"),
            );
        }
    }
    sandbox
}

#[test]
fn a_failure_that_was_seen_once_is_reported() {
    // Right in all 100 cases once in 10^12 checks.
    let result = with_echo_cases(100).result(
        "a.py",
        "import os;print(int(input())+(os.urandom(1)[0]<64))",
    );
    assert_eq!(result["verdict"], "wrong-output");
}

#[test]
fn a_failure_that_only_forks_have_is_not() {
    // An interpreter that serves forks has set its objects aside from the collector.
    let tells_forks = "import gc;print(int(input())+(gc.get_freeze_count()>1000))";
    with_echo_cases(3).verdicts(&[(tells_forks, "pass")]);
}

#[test]
fn set_order_is_tried_on_every_case_of_a_large_suite() {
    let sandbox = with_echo_cases(30);
    for order in ["a b\n", "b a\n"] {
        sandbox
            .write("golf/h/cases/007.in", order)
            .write("golf/h/cases/007.out", order)
            .verdicts(&[("print(*{*input().split()})", "wrong-output")]);
    }
}

#[test]
fn the_built_in_holes_do_not_stand_in_for_the_users() {
    for (files, cause) in [
        (
            &["golf/h/hole.toml.txt", "golf/h/solutions/a.py"][..],
            "rename golf/h/hole.toml.txt",
        ),
        (&["golf/h/solutions/a.py"], "golf/h/hole.toml is missing"),
        (
            &["solutions/task001.py"],
            "solutions/task001.py needs tasks/task001.json",
        ),
        (&["holes/h/hole.toml"], "holes/h/hole.toml is not in one"),
        (&["hole.toml"], "hole.toml is not in one"),
        (&["solutions/a.py"], "solutions is not in one"),
    ] {
        let sandbox = Sandbox::new();
        for file in files {
            sandbox.write(file, "");
        }
        for command in ["check --lang py", "report", "tighten"] {
            sandbox.run(&format!("golf {command}")).refuses(cause);
        }
        sandbox.run("golf report 2048").exits(0);
    }
    Sandbox::new()
        .run("golf report")
        .exits(0)
        .says("these are the built-in ones");
}

#[test]
fn no_file_and_no_key_is_skipped_in_silence() {
    let sandbox = Sandbox::with_hole("");
    for quiet in [
        "cases/.keep",
        "cases/1.in~",
        "solutions/a.py.bak",
        "solutions/#a.py#",
    ] {
        sandbox.write(&format!("golf/h/{quiet}"), "");
    }
    sandbox.write("golf/h/solutions/a.py", DOUBLE);
    assert_eq!(sandbox.run("golf check").exits(0).stderr, "");
    for skipped in [
        "cases/2.in.txt",
        "cases/task.json",
        "solutions/b.py.txt",
        "solutions/b",
    ] {
        let path = format!("golf/h/{skipped}");
        sandbox
            .write(&path, "")
            .run("golf check")
            .says(&format!("{path} is skipped"));
    }

    let example = r#"[{"input":[[1]],"output":[[1]]}]"#;
    Sandbox::new()
        .write(
            "tasks/task001.json",
            format!(r#"{{"train":{example},"arc_gen":{example}}}"#),
        )
        .write("solutions/task001.py", "p=lambda g:g")
        .write("solutions/task_002.py", "")
        .run("golf check")
        .says("the key `arc_gen` is skipped; did you mean `arc-gen`?")
        .says("solutions/task_002.py is skipped");
}

#[test]
fn a_damaged_build_is_made_again() {
    let sandbox = Sandbox::with_hole("");
    sandbox.write("golf/h/solutions/a.rs", "fn main(){println!(\"4\")}");
    for damage in ["true", "truncate -s 9000 \"$build\"", "chmod -x \"$build\""] {
        let each = format!(
            "for build in cache/*/*; do case $build in *.sha256|*\\*) ;; *) {damage};; esac; done"
        );
        sandbox
            .run(&format!("{each}; GOLF_CACHE_DIR=cache golf check"))
            .exits(0);
    }
}

#[test]
fn a_compiler_that_is_too_old_is_not_the_solutions_fault() {
    let old = "#!/bin/sh\n[ \"$1\" = -vV ] && exec echo rustc 1.70.0\n\
        echo 'error: argument for `--edition` must be one of: 2015|2018|2021. (instead was `2024`)' >&2; exit 1";
    Sandbox::with_hole("edition = '2024'")
        .write("golf/h/solutions/a.rs", "fn main(){}")
        .write("old", old)
        .run("chmod +x old; golf check --rustc ./old")
        .refuses("too old for edition 2024");
}

#[test]
fn a_replay_keeps_the_flags_that_matter() {
    let sandbox = Sandbox::with_hole("reference = 'cat'\ngenerator = 'echo'");
    let run = sandbox
        .write("golf/h/solutions/a.py", "import time;time.sleep(2);print(input())")
        .run("rm -r golf/h/cases; golf check --fresh 1 --seconds 0.2 --cold --python python3 --format json");
    let replay = run.json()["results"][0]["detail"]["replay"]
        .as_str()
        .unwrap()
        .to_owned();
    assert!(
        replay.contains("--cold --seconds 0.2 --python python3"),
        "{replay}"
    );
    sandbox.run(&replay).exits(1).says("timeout");
}

#[test]
fn a_large_file_needs_no_gigabytes_of_address_space() {
    let sandbox = Sandbox::new();
    sandbox.write("a.py", "# a comment line\n".repeat(250_000) + "print(1)");
    assert_eq!(
        sandbox
            .run("ulimit -v 2000000; golf min a.py")
            .exits(0)
            .stdout,
        "print(1)"
    );
    for link in [".b", "*b", "()"] {
        let run = sandbox
            .write("a.py", format!("a{}", link.repeat(300_000)))
            .run("golf min a.py");
        run.refuses("nested too deeply");
    }
}
