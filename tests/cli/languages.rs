use crate::support::Sandbox;

/// For each language: what runs it, a program that doubles its input, one that echoes its arguments, and no program.
const PROGRAMS: [[&str; 5]; 5] = [
    [
        "c",
        "cc",
        r#"n;main(){scanf("%d",&n);printf("%d\n",n*2);}"#,
        "main(c,v)char**v;{for(;*++v;)puts(*v);}",
        "main(){",
    ],
    [
        "js",
        "node",
        "console.log(require('fs').readFileSync(0)*2)",
        "for(a of arguments)print(a)",
        "((",
    ],
    ["pl", "perl", r#"print<>*2,"\n""#, "say for@ARGV", "if("],
    ["rb", "ruby", "p gets.to_i*2", "puts$*", "def"],
    [
        "sh",
        "bash",
        "read n;echo $[n*2]",
        r#"printf %s\\n "$@""#,
        "if",
    ],
];

#[test]
fn five_more_languages_need_no_set_up() {
    let (sandbox, on_code_golf) = (Sandbox::with_hole(""), Sandbox::new());
    on_code_golf
        .write("golf/h/hole.toml", "judge = 'code.golf'")
        .write("golf/h/cases/1.args", "-e\na b\n")
        .write("golf/h/cases/1.out", "-e\na b\n");
    for [extension, program, double, echo, broken] in PROGRAMS {
        let name = &format!("a.{extension}");
        if sandbox.run(&format!("command -v {program}")).status != 0 {
            let run = sandbox
                .write(name, double)
                .run(&format!("golf check --file {name}"));
            run.refuses(&format!("`{program}` was not found: install"));
            continue;
        }
        for (sandbox, code, verdict) in [
            (&sandbox, double, "pass"),
            (&sandbox, &double.replace("*2", "*3"), "wrong-output"),
            (&sandbox, broken, "compile-error"),
            (&on_code_golf, echo, "pass"),
        ] {
            let result = sandbox.result(name, code);
            assert_eq!(result["verdict"], verdict, "{code}\n{result:#}");
            assert_eq!(result["lang"], extension);
        }
    }
}

#[test]
fn a_hole_adds_its_own_to_every_command() {
    let manifest = "[languages.awk]\nrun = 'awk -f {}'\n\
        [languages.up]\nbuild = 'tr A-Z a-z <{} >{exe}'\nrun = 'sh {exe}'\n[budget]\nawk = 50\n";
    let sandbox = Sandbox::with_hole(manifest);
    sandbox
        .write("golf/h/solutions/a.awk", "{print $1*2}")
        .write("golf/h/solutions/b.UP", "READ N;ECHO $((N*2))");
    sandbox
        .run("golf check")
        .exits(0)
        .says("2 solutions, 32 bytes, all pass");
    sandbox
        .run("golf check --lang up")
        .exits(0)
        .says("1 solution");
    sandbox.run("golf report").exits(0).says("a.awk");
    sandbox.run("golf tighten").says("awk = 50 → 12");
}

#[test]
fn a_missing_toolchain_is_not_the_solutions_fault() {
    for commands in [
        "run = 'no-such-zig {}'",
        "build = 'true && no-such-zig {}'\nrun = '{exe}'",
    ] {
        Sandbox::with_hole(&format!("[languages.zig]\n{commands}"))
            .write("golf/h/solutions/a.zig", "")
            .run("golf check")
            .exits(2)
            .says("no-such-zig")
            .says("install");
    }
    Sandbox::with_hole("")
        .write("a.zig", "")
        .run("golf check --file a.zig")
        .refuses("[languages]");
}

#[test]
#[cfg(target_os = "linux")]
fn the_limits_are_the_same() {
    let sandbox =
        Sandbox::with_hole("limits = { seconds = 0.5, output_mib = 0.1, memory_mib = 64 }");
    for (name, code, verdict) in [
        ("a.sh", "sleep 600", "timeout"),
        ("a.sh", "yes", "output-limit"),
        ("a.c", "main(){*(int*)0=0;}", "crash"),
        (
            "a.c",
            "void*malloc();main(){puts(malloc(1L<<28)?\"got it\":\"4\");}",
            "pass",
        ),
        ("a.sh", "echo ${SECRET-4}", "pass"),
    ] {
        let run = sandbox
            .write(name, code)
            .run(&format!("SECRET=1 golf check --file {name} --format json"));
        assert_eq!(run.json()["results"][0]["verdict"], verdict, "{code}");
    }
}

#[test]
fn the_confinement_is_the_same() {
    let sandbox = Sandbox::with_hole("");
    let escapes = |name: &str, code: &str| {
        let outside = sandbox.path(&format!("{name}.escaped"));
        let result = sandbox.result(name, code.replace("OUTSIDE", outside.to_str().unwrap()));
        assert_eq!(result["verdict"], "pass");
        outside.exists()
    };
    let in_python = escapes("a.py", "print(4);open('OUTSIDE','w')");
    assert_eq!(escapes("a.sh", "echo 4;: >'OUTSIDE'"), in_python);
    assert_eq!(
        escapes("a.c", r#"main(){puts("4");creat("OUTSIDE",384);}"#),
        in_python
    );
}
