//! `min` and `gen` lose no work, and claim no more than they have shown.

use crate::support::Sandbox;

const HELPER: &str = "def double(value):\n    return value * 2\n";

#[test]
fn a_module_that_is_imported_keeps_what_importers_see() {
    for main in [
        "from helper import double\nprint(double(21))",
        "def main():\n    import helper as h\n    print(h.double(value=21))\nmain()",
        "import importlib\nprint(importlib.import_module('helper').double(21))",
    ] {
        for command in [
            "golf min src -o src",
            "golf min src/helper.py -o src/helper.py",
        ] {
            let sandbox = Sandbox::new();
            sandbox.write("src/helper.py", HELPER);
            sandbox.write("src/main.py", main);
            sandbox.run(command).exits(0).says("main.py imports it");
            assert_eq!(sandbox.run("python3 src/main.py").stdout, "42\n");
        }
    }
}

#[test]
fn a_module_of_a_package_keeps_what_importers_see() {
    let sandbox = Sandbox::new();
    sandbox.write("kit/__init__.py", "SIZE = 21\n");
    sandbox.write("kit/deep/helper.py", HELPER);
    sandbox.run("golf min kit -o out/kit").exits(0);
    let user = "import kit,kit.deep.helper as h;print(h.double(kit.SIZE))";
    let run = sandbox.feed("cd out; python3", user.as_bytes());
    assert_eq!(run.stdout, "42\n", "{}", run.stderr);
}

#[test]
fn a_gutted_result_comes_with_the_flag_that_would_keep_it() {
    let sandbox = Sandbox::new();
    sandbox.write("a.py", HELPER);
    sandbox.write("b.py", format!("{HELPER}print('loaded')"));
    sandbox.write("c.py", format!("{HELPER}print(double(int(input())))"));
    let warned = |line| sandbox.run(line).exits(0).stderr.contains("--library");
    assert!(warned("golf min a.py") && warned("golf min a.py --effort 0"));
    assert!(warned("golf min b.py"));
    assert!(!warned("golf min c.py") && !warned("golf min a.py --keep double"));
}

#[test]
fn writing_in_place_follows_no_link_out_of_the_folder() {
    let sandbox = Sandbox::new();
    for path in ["src/main.py", "far/tool.py", "far/single.py"] {
        sandbox.write(path, "print( 1 )");
    }
    sandbox
        .run("cd src; ln -s ../far vendor; ln -s ../far/single.py .; ln -s main.py twin.py; golf min . -o .")
        .exits(0)
        .says("vendor/tool.py is left as it is");
    assert_eq!(sandbox.read("src/twin.py"), "print(1)");
    for path in ["far/tool.py", "far/single.py"] {
        assert_eq!(sandbox.read(path), "print( 1 )");
    }
}

#[test]
fn a_test_beside_the_candidate_imports_the_candidate() {
    let sandbox = Sandbox::new();
    let unused = "def triple(value):\n    return double(value) + value\n";
    sandbox.write("lib.py", format!("{HELPER}{unused}"));
    let test = "import lib\nassert lib.double(2) == 4 and lib.triple\n";
    sandbox.write("test_lib.py", test);
    sandbox
        .run("golf min lib.py --test 'cd $(dirname {}) && python3 test_lib.py' -o out/lib.py")
        .exits(0)
        .says("verified");
    let user = b"import lib;print(lib.double(21),lib.triple(5))";
    assert_eq!(sandbox.feed("cd out; python3", user).stdout, "42 15\n");
}

#[test]
fn a_test_that_never_runs_the_candidate_verifies_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("p.py", "print( 1 )");
    sandbox.write("p.rs", "fn main() { println!(\"1\"); }");
    for test in [
        "p.py --test 'python3 p.py # {}'",
        "p.py --test 'python3 -m py_compile {}'",
        "p.rs --test 'rustc --emit=metadata {}'",
    ] {
        let run = sandbox.run(&format!("golf min {test}")).exits(0);
        assert!(!run.says("cannot run").stderr.contains("verified"));
        sandbox
            .run(&format!("golf min {test} --bold"))
            .refuses("--bold needs a test that does");
    }
}

#[test]
fn each_grid_of_a_task_is_a_case() {
    let sandbox = Sandbox::new();
    let example = r#"{"input": [[1]], "output": [[1]]}"#;
    let task = format!(r#"{{"train": [{example}, {example}], "test": [{example}]}}"#);
    sandbox.write("t.py", "def p(grid):\n    return grid\n");
    sandbox.write("tasks/t.json", task);
    sandbox
        .run("golf min t.py --judge arc --cases tasks")
        .says("verified on 3 cases");
}

const SHORT: &str = "print(int(input())*2)";

fn with_solution(manifest: &str) -> Sandbox {
    let sandbox = Sandbox::with_hole(manifest);
    sandbox.write("golf/h/solutions/generated.py", SHORT);
    sandbox.write("golf/h/templates/t.py", "print(int(input()) ** 3 // 2)");
    sandbox
}

#[test]
fn a_result_over_budget_is_not_stored() {
    let sandbox = with_solution("[budget]\npy = 21");
    sandbox.run("golf gen --write").exits(1).says("not written");
    assert_eq!(sandbox.read("golf/h/solutions/generated.py"), SHORT);
}

#[test]
fn a_shorter_solution_survives_as_the_best() {
    let sandbox = with_solution("");
    sandbox.run("golf gen --write").exits(0).says("best.py");
    assert_eq!(sandbox.read("golf/h/solutions/best.py"), SHORT);
    assert_ne!(sandbox.read("golf/h/solutions/generated.py"), SHORT);
}

#[test]
fn an_interrupt_stores_nothing_that_has_not_met_unseen_cases() {
    let generator = "mkdir $TMPDIR/flag; touch $TMPDIR/flag/started; sleep 600 #";
    let sandbox = Sandbox::with_hole(&format!("reference = 'cat'\ngenerator = '{generator}'"));
    sandbox.write("golf/h/templates/t.py", "print(4)");
    sandbox
        .interrupt_once_started("golf gen --write")
        .exits(130)
        .says("has not met unseen cases");
    assert!(!sandbox.path("golf/h/solutions/generated.py").exists());
}
