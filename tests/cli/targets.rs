//! `golf min --target`, `--no-warnings` and `--pack base85`.

use crate::support::Sandbox;

const LOOSE: &str = "import sys\nitems = sys.argv[1:]\nfor item in (*items, 1):\n    \
    print(item if len(items) > 1 else 2, isinstance(item, (int, float)))\n";

#[test]
fn the_summary_names_a_newer_python_and_a_target_avoids_it() {
    let sandbox = Sandbox::new();
    sandbox.write("in.py", LOOSE);
    let free = sandbox.run("golf min in.py");
    free.says("and the source only 3.8; --target 3.8 keeps that");
    let old = sandbox
        .run("golf min in.py --target 3.8 -o out.py")
        .exits(0);
    assert!(!old.stderr.contains("needs"), "{}", old.stderr);
    let others = std::env::var("GOLF_TEST_PYTHONS").unwrap_or_default();
    for python in others.split_terminator(':').chain(["python3"]) {
        let run = sandbox.run(&format!("'{python}' out.py a")).exits(0);
        assert_eq!(run.stdout, "2 False\n2 True\n");
    }
    sandbox.write("new.py", "\nmatch 1:\n    case 1: pass\n");
    sandbox
        .run("golf min new.py --target 3.9")
        .refuses("new.py:2:");
    sandbox
        .run("golf min in.py --target 2.7")
        .refuses("3.8 to 3.14");
}

#[test]
fn a_target_need_not_be_installed() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "in.py",
        "try:\n    input()\nexcept OSError, EOFError:\n    print(t'a')\n",
    );
    let run = sandbox.run("golf min in.py --target 3.14").exits(0);
    assert!(run.stdout.starts_with("try:input()"), "{}", run.stdout);
}

/// Long enough to be worth packing, with digits beside keywords and backslashes in its stream.
fn repetitive() -> String {
    let line = |n| {
        format!(
            "print({n} if len(input()) > {} else 'é number {}')\n",
            n % 7,
            n * n
        )
    };
    (0..150).map(line).collect()
}

#[test]
fn no_form_of_a_result_draws_a_warning() {
    let sandbox = Sandbox::new();
    let input = "abc\n".repeat(150);
    sandbox
        .write("in.py", repetitive())
        .write("tight.py", r"print(1if id else'\q')");
    for (file, flags) in [
        ("tight.py", ""),
        ("in.py", ""),
        ("in.py", "--effort 0 --pack deflate"),
        ("in.py", "--effort 0 --pack format"),
    ] {
        let expected = sandbox
            .feed(&format!("python3 {file}"), input.as_bytes())
            .stdout;
        sandbox
            .run(&format!("golf min {file} --no-warnings {flags} -o out.py"))
            .exits(0);
        let run = sandbox.feed("python3 -W error out.py", input.as_bytes());
        assert_eq!(
            (run.stdout, run.stderr),
            (expected, String::new()),
            "{flags}"
        );
    }
    sandbox.write("own.py", "\nprint(id is 1)");
    sandbox
        .run("golf min own.py --no-warnings")
        .exits(0)
        .says("own.py:2:");
}

#[test]
fn base85_is_one_line_of_ascii_that_runs_and_unpacks() {
    let sandbox = Sandbox::with_hole(r"forbid.py = ['(?-u)[\x80-\xff]']");
    // Digits with no pattern suit deflate's codes, and no other packer.
    let digits: String = (1..700u64)
        .map(|n| format!("{:x}", n.pow(5) % 65_521))
        .collect();
    sandbox.write("in.py", format!("print('é number {digits}')"));
    let solution = format!("print(4 * ('{digits}'.find(input()) > 0))");
    sandbox.write("golf/h/try.py", solution);
    let auto = sandbox.run("golf min golf/h/try.py --effort 0 --pack auto");
    auto.exits(0).says("b85decode").says("verified");
    let output = |file| sandbox.run(&format!("python3 {file}")).exits(0).stdout;
    let run = sandbox
        .run("golf min in.py --effort 0 --pack base85")
        .exits(0);
    assert!(run.stdout.contains("b85decode"), "{}", run.stdout);
    assert!(run.bytes.iter().all(|byte| (b' '..=b'~').contains(byte)));
    sandbox.write("out.py", run.bytes);
    assert_eq!(output("out.py"), output("in.py"));
    sandbox.run("golf unpack out.py -o back.py").exits(0);
    assert!(sandbox.read("back.py").contains("é number"));
    assert_eq!(output("back.py"), output("in.py"));
}

/// The real tools are used where they are on the `PATH`. `.ci/run` sees to it that they are.
#[test]
fn micropython_compiles_and_runs_the_result() {
    let sandbox = Sandbox::new();
    let viper = "import micropython\n@micropython.viper\ndef add(a: int, b: int) -> int:\n    \
        return a + b\nprint(add(1, 2))\n";
    sandbox
        .write("plain.py", include_str!("../data/bundle/micropython.py"))
        .write("viper.py", viper)
        .write(
            "main.py",
            "from micropython import const\nimport pins\n_N = const(2)\nprint(pins.f(_N))",
        )
        .write(
            "pins.py",
            "from micropython import const\nN = _N = 0\nK = const(3)\ndef f(x): return x * K + _N",
        );
    let has_tools = sandbox
        .run("command -v micropython && command -v mpy-cross")
        .status
        == 0;
    assert!(has_tools || std::env::var_os("GOLF_TEST_MICROPYTHON").is_none());
    for (file, intact) in [
        ("plain", "=const(_A+24)"),
        ("viper", "(a:int,b:int)->int"),
        ("main", "=const(3)"),
    ] {
        let line = format!(
            "golf min {file}.py --bundle --target micropython --pack auto -o out/{file}.py"
        );
        sandbox.run(&line).exits(0);
        let code = sandbox.read(&format!("out/{file}.py"));
        assert!(code.contains(intact), "{code}");
        if has_tools {
            let expected = sandbox.run(&format!("micropython {file}.py"));
            sandbox
                .run(&format!("mpy-cross -march=x64 out/{file}.py"))
                .exits(0);
            let run = sandbox.run(&format!("cd out && micropython {file}.py"));
            assert_eq!(
                (run.stdout, run.status),
                (expected.stdout, expected.status),
                "{code}"
            );
        }
    }
}
