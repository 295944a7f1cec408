use crate::support::Sandbox;

const DOUBLE: &str = "def double(number):\n    return number * 2\n\n\nfor line in open(0):\n    print(double(int(line)), double(1))\n";

fn with_program() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("p.py", DOUBLE).write("cases/1.in", "2\n");
    sandbox
}

#[test]
fn the_code_goes_out_exactly_and_the_summary_apart() {
    let sandbox = with_program();
    let run = sandbox
        .run("golf min p.py --explain")
        .exits(0)
        .says("bytes of source");
    assert!(
        run.stdout.len() < DOUBLE.len() * 2 / 3 && !run.stdout.ends_with('\n'),
        "{}",
        run.stdout
    );
    assert_eq!(
        sandbox
            .write("small.py", &run.stdout)
            .feed("python3 small.py", b"21\n")
            .stdout,
        "42 2\n"
    );
    assert_eq!(
        sandbox
            .feed("golf min - --lang py", DOUBLE.as_bytes())
            .exits(0)
            .stdout,
        run.stdout
    );
    assert_eq!(sandbox.read("p.py"), DOUBLE);
}

#[test]
fn the_original_supplies_answers_and_must_agree_with_those_given() {
    let sandbox = with_program();
    sandbox
        .run("golf min p.py --cases cases --bold")
        .exits(0)
        .says("verified")
        .says("bold rewrite");
    sandbox
        .write("cases/1.out", "5 2\n")
        .run("golf min p.py --cases cases")
        .refuses("p.py: the original fails its cases");
    sandbox
        .run("golf min p.py --cases nowhere")
        .refuses("no such folder");
    sandbox
        .run("mkdir empty; golf min p.py --cases empty")
        .refuses("no cases");
    sandbox
        .run("golf min p.py --bold")
        .refuses("--bold needs --cases or --test");
}

#[test]
fn an_original_that_cannot_vouch_is_reported() {
    let sandbox = with_program();
    for unsteady in [
        "import random\nprint(random.random())",
        "print({'a', 'b', 'c'})",
    ] {
        sandbox
            .write("p.py", unsteady)
            .run("golf min p.py --cases cases")
            .refuses("not deterministic");
    }
    sandbox
        .write("p.py", "import neighbour")
        .run("golf min p.py --cases cases")
        .refuses("ModuleNotFoundError");
}

#[test]
fn the_exit_status_is_kept() {
    let sandbox = with_program();
    sandbox.write("p.py", "import sys\nprint('bye')\nsys.exit(3)\n");
    sandbox
        .run("golf min p.py --cases cases --bold -o small.py && python3 small.py")
        .exits(3)
        .says("bye");
}

#[test]
fn a_rewrite_that_fails_the_test_is_backed_out_and_the_rest_are_kept() {
    let sandbox = with_program();
    let kept = sandbox
        .run("golf min p.py --test 'grep -q double {}'")
        .exits(0)
        .says("backed out")
        .stdout;
    assert!(
        kept.contains("double") && !kept.contains("number"),
        "{kept}"
    );
    sandbox
        .run("golf min p.py --test 'echo no; false {}'")
        .refuses("the original fails --test");
    sandbox
        .run("golf min p.py --test true")
        .refuses("needs `{}`");
}

#[test]
fn a_tested_candidate_has_its_neighbours_and_any_name() {
    let sandbox = Sandbox::new();
    sandbox.write("helper.py", "value = 4").write(
        "it's $(touch x).py",
        "import helper\n\nprint(helper.value)\n",
    );
    sandbox
        .run("golf min it*.py --test 'python3 \"{}\" | grep -q 4'")
        .exits(0)
        .says("verified");
    assert!(!sandbox.path("x").exists());
}

#[test]
fn several_files_need_a_folder_and_no_input_is_lost() {
    let sandbox = Sandbox::new();
    sandbox
        .write("src/a.py", "print( 1 )")
        .write("src/deep/a.py", "print( 2 )")
        .write("src/bad.py", "\nprint(")
        .write("src/notes.txt", "");
    sandbox.run("golf min src").refuses("need `-o DIR`");
    sandbox
        .run("golf min src/a.py src/bad.py -o src")
        .refuses("would overwrite the input src/a.py");
    sandbox
        .run("golf min src/a.py src/deep/a.py -o out")
        .refuses("would both be written to out/a.py");
    sandbox
        .run("golf min src -o src/out")
        .refuses("src/bad.py:2:");
    assert_eq!(
        [
            sandbox.read("src/out/a.py"),
            sandbox.read("src/out/deep/a.py")
        ],
        ["print(1)", "print(2)"]
    );
    sandbox
        .run("rm src/bad.py; golf min src -o src/out && test ! -e src/out/out")
        .exits(0);
    sandbox.run("golf min src/a.py -o src/a.py").exits(0);
    assert_eq!(sandbox.read("src/a.py"), "print(1)");
}

#[test]
fn source_that_does_not_compile_is_refused() {
    let sandbox = Sandbox::new();
    for effort in [0, 1] {
        sandbox
            .write("p.py", "x = 1\nreturn x\n")
            .run(&format!("golf min p.py --effort {effort}"))
            .refuses("p.py:2:1");
    }
    sandbox
        .write("p.py", "print 'hi'\n")
        .run("golf min p.py")
        .refuses("Python 2");
    sandbox
        .write("p.rs", "fn main() { missing }")
        .run("golf min p.rs")
        .exits(2)
        .says("error[E0425]")
        .says("--> p.rs:1:13");
    sandbox
        .write("p.rs", "use rand::random;\nfn main() {}")
        .run("golf min p.rs")
        .refuses("--test");
    sandbox
        .write("p.txt", "")
        .run("golf min p.txt")
        .refuses("cannot tell the language");
}

#[test]
fn packing_is_used_only_where_it_is_smaller_and_allowed() {
    let sandbox = with_program();
    assert_eq!(
        sandbox.run("golf min p.py --pack auto --effort 0").stdout,
        sandbox.run("golf min p.py --effort 0").stdout
    );
    let verses: String = (1..200)
        .map(|count| format!("{count} bottles of beer on the wall, {count} bottles of beer. "))
        .collect();
    sandbox.write("p.py", format!("print('{verses}')"));
    assert!(
        sandbox
            .run("golf min p.py --pack auto --effort 0 -o packed.py && cat packed.py")
            .exits(0)
            .stdout
            .contains("zlib")
    );
    for line in ["python3 packed.py", "golf unpack packed.py | python3"] {
        assert_eq!(sandbox.run(line).stdout, format!("{verses}\n"));
    }
    assert!(
        !sandbox
            .run("golf min p.py --pack auto --effort 0 --judge code.golf")
            .exits(0)
            .stdout
            .contains("zlib")
    );
}

#[test]
fn rust_is_shrunk_verified_and_unpacked() {
    let sandbox = with_program();
    let program = "fn main() {\n    for line in std::io::stdin().lines() {\n        let number: i32 = line.unwrap().parse().unwrap();\n        println!(\"{}\", number * number);\n    }\n}\n";
    sandbox
        .write("p.rs", program)
        .run("golf min p.rs --cases cases -o small.rs")
        .exits(0)
        .says("verified");
    assert!(sandbox.read("small.rs").len() < program.len() * 2 / 3);
    assert_eq!(
        sandbox
            .feed(
                "golf unpack small.rs -o wide.rs && rustc --edition=2021 wide.rs && ./wide",
                b"7\n"
            )
            .stdout,
        "49\n"
    );
    assert!(sandbox.read("wide.rs").lines().count() > 3);
    sandbox
        .write("lib.rs", "pub fn twice(number: u8) -> u8 { number * 2 }")
        .run("golf min lib.rs --library")
        .exits(0)
        .says("pub fn twice(");
}

#[test]
fn a_shebang_goes_only_where_the_result_is_known_not_to_need_it() {
    let sandbox = with_program();
    sandbox.write("p.py", "#!/usr/bin/env python3\nprint( 1 )\n");
    assert_eq!(
        sandbox.run("golf min p.py --cases cases").stdout,
        "print(1)"
    );
    assert!(sandbox.run("golf min p.py").stdout.starts_with("#!"));
    assert_eq!(
        sandbox
            .run("chmod +x p.py; golf min p.py --cases cases -o p.py && ./p.py")
            .stdout,
        "1\n"
    );
}

#[test]
fn one_quick_pass_still_refuses_what_python_does_not_compile() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.py", "def f():\n    nonlocal x\n    x = print(x)\nf()\n")
        .run("golf min --library --effort 0 a.py")
        .refuses("a.py:2:5: no binding for nonlocal 'x'");
}

#[test]
fn a_file_in_a_hole_is_judged_by_it() {
    let sandbox = Sandbox::with_hole("");
    sandbox.write("golf/h/mine.py", "print(int(input()) * 2)");
    sandbox.write("golf/h/wrong.py", "print( 5 )");
    sandbox
        .run("golf min golf/h/mine.py --bold")
        .exits(0)
        .says("verified on 1 case");
    let run = sandbox.run("golf min golf/h/wrong.py").exits(0);
    assert_eq!(run.says("hole around it is not used").stdout, "print(5)");
    sandbox
        .run("golf min golf/h/wrong.py --bold")
        .refuses("the original fails its cases");
    sandbox
        .write("own/1.in", "")
        .run("golf min golf/h/wrong.py --bold --cases own")
        .exits(0);
}

#[test]
fn a_generator_confirms_on_unseen_cases() {
    with_program()
        .run("golf min p.py --bold --generator echo")
        .exits(0)
        .says("verified on 20 cases and 30 unseen");
}
