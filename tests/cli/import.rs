//! `golf init`, on small copies of each judge's layout.

use crate::support::Sandbox;

const HOLES: &str = r#"
['Two Letters']
aliases = ['ab']
case-fold = true
multiset-item-delimiter = "\n"
preamble = """
<p>Print <b>{{ if eq .Name "Two Letters" }}two{{ else }}three{{ end }}</b> letters:
<pre>{{ .Answer }}</pre>"""
[['Two Letters'.variants]]
name = 'Two Letters (Long)'

[Boxes]
[Shades]
case-fold = true
[[Shades.variants]]
name = 'Shades (Inverse)'
[Quine]
[Computed]
"#;

fn code_golf() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("site/config/data/holes.toml", HOLES)
        .write("site/config/hole-answers/two-letters.txt", "a\nb\n")
        .write("site/config/hole-answers/two-letters-long.txt", "a\nb\nc\n")
        .write(
            "site/hole/fixed-tests/boxes.txt",
            "< a\n<  b\n> a\n>  b\n\n< c\n> c\n\n< d\n> d\n",
        )
        .write(
            "site/hole/fixed-tests/shades.txt",
            "< Gray\n> 8\n\n< Grey\n> 8\n\n< Red\n> f\n",
        );
    sandbox
}

/// Imports one hole into an otherwise empty project.
fn import<'a>(sandbox: &'a Sandbox, arguments: &str) -> &'a Sandbox {
    sandbox
        .run(&format!("rm -rf golf; golf init {arguments}"))
        .exits(0);
    sandbox
}

#[test]
fn fixed_answers_come_with_their_rules_and_keys() {
    let sandbox = code_golf();
    import(&sandbox, "ab --from site")
        .verdicts(&[("print('B\\na')", "pass"), ("print('a')", "wrong-output")]);
    let readme = sandbox.read("golf/ab/README.md");
    assert!(
        readme.starts_with("# Two Letters\n\nPrint **two** letters:\n\n```\na\nb\n```"),
        "{readme}"
    );
    import(
        &sandbox,
        "mine --from site/config/hole-answers/two-letters-long.txt",
    )
    .verdicts(&[
        ("print(*'abc',sep='\\n')", "pass"),
        ("print(*'cba',sep='\\n')", "wrong-output"),
    ]);
    assert!(sandbox.read("golf/mine/README.md").contains("**three**"));
    import(&sandbox, "quine --from site")
        .verdicts(&[("s='s=%r;print(s%%s)';print(s%s)\n", "pass")]);
    sandbox
        .run("golf init computed --from site")
        .exits(0)
        .says("no cases");
    sandbox
        .run("golf init boxs --from site")
        .refuses("did you mean `boxes`?");
}

#[test]
fn fixed_tests_come_in_several_orders_and_with_every_right_answer() {
    let sandbox = code_golf();
    import(&sandbox, "boxes --from site").verdicts(&[
        ("import sys;print(*sys.argv[1:],sep='\\n\\n')", "pass"),
        ("print('a\\n b\\n\\nc\\n\\nd')", "wrong-output"),
    ]);
    let names = |eight: &str| {
        format!("import sys\nfor a in sys.argv[1:]:print('{eight}'if a=='8'else'red')")
    };
    import(&sandbox, "shades-inverse --from site").verdicts(&[
        (&names("GRAY"), "pass"),
        (&names("grey"), "pass"),
        (&names("red"), "wrong-output"),
        (&(names("grey") + "\nprint('red')"), "wrong-output"),
    ]);
}

#[test]
fn a_kattis_problem_keeps_its_limits_and_its_validator() {
    let sandbox = Sandbox::new();
    sandbox
        .write("p/problem.yaml", "name: Half\nvalidator_flags: case_sensitive float_tolerance 1e-2\nlimits:\n  time_limit: 7\n")
        .write("p/problem_statement/problem.en.tex", "Halve $n$.")
        .write("p/data/sample/1.in", "1\n")
        .write("p/data/sample/1.ans", "A 0.5\n")
        .write("p/data/secret/g/1.in", "3\n")
        .write("p/data/secret/g/1.ans", "A 1.5\n")
        .write("p/data/secret/g/1.desc", "odd");
    import(&sandbox, "half --from p").verdicts(&[
        ("print('A',int(input())*.501)", "pass"),
        ("print('a',int(input())/2)", "wrong-output"),
        ("print('A .5')", "wrong-output"),
    ]);
    assert!(sandbox.read("golf/half/README.md").contains("Halve $n$."));
    assert!(
        sandbox
            .read("golf/half/hole.toml")
            .contains("limits.seconds = 7")
    );

    sandbox
        .write("p/problem.yaml", "validation: custom\nvalidator_flags: B")
        .write(
            "p/output_validators/v/v.py",
            "import sys;exit(42 if input()==sys.argv[4] else 43)",
        );
    import(&sandbox, "half --from p")
        .verdicts(&[("print('B')", "pass"), ("print('A')", "wrong-output")]);
    sandbox
        .write("p/problem.yaml", "type: interactive")
        .run("golf init talk --from p")
        .refuses("interactive");
    assert!(!sandbox.path("golf/talk").exists());
}

#[test]
fn samples_and_tasks_tell_their_judge() {
    let sandbox = Sandbox::new();
    sandbox
        .write("s/1.in", "2\n")
        .write("s/1.ans", "4\n")
        .write("s/notes.txt", "");
    sandbox
        .run("golf init h --from s --lang c")
        .says("s/notes.txt is skipped")
        .says("golf watch golf/h/try.c");
    sandbox.verdicts(&[("print('',4)", "pass")]);
    import(&sandbox, "h --from s --judge exact").verdicts(&[("print('',4)", "wrong-output")]);

    sandbox.write(
        "all/task007.json",
        r#"{"train":[{"input":[[1,2]],"output":[[2,1]]}]}"#,
    );
    for from in ["all", "all/task007.json"] {
        import(&sandbox, &format!("task007 --from {from}"))
            .verdicts(&[("p=lambda g:[g[0][::-1]]", "pass")]);
    }
    sandbox
        .run("golf init task008 --from all")
        .refuses("no task008.json");
    sandbox
        .write("bad.json", "{")
        .run("golf init bad --from bad.json")
        .refuses("bad.json:1:");
}

#[test]
fn a_starter_in_one_language_passes_as_it_is() {
    let sandbox = Sandbox::new();
    for (lang, program) in [
        ("py", "python3"),
        ("rs", "rustc"),
        ("c", "cc"),
        ("js", "node"),
        ("pl", "perl"),
        ("rb", "ruby"),
        ("sh", "bash"),
    ] {
        for judge in ["exact", "code.golf"] {
            import(&sandbox, &format!("h --lang {lang} --judge {judge}"));
            let listed = sandbox
                .run("cd golf/h; echo templates/* solutions/*")
                .stdout;
            assert_eq!(
                listed,
                format!("templates/main.{lang} solutions/generated.{lang}\n")
            );
            sandbox
                .run(&format!("! command -v {program} || golf check"))
                .exits(0);
        }
    }
}

#[test]
fn a_new_hole_does_not_hide_a_championships_tasks() {
    let sandbox = Sandbox::new();
    sandbox
        .write(
            "tasks/task001.json",
            r#"{"train":[{"input":[[1]],"output":[[2]]}]}"#,
        )
        .write("solutions/task001.py", "p=lambda g:g");
    sandbox
        .run("golf init other; golf check")
        .exits(1)
        .says("2 solutions");
}
