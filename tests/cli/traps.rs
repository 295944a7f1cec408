//! Python programs that a minifier could break, shrunk with no cases and run from files.

use std::fs;
use std::path::Path;

use crate::support::{REPOSITORY, Sandbox};

/// `python3`, and those that `GOLF_TEST_PYTHONS` lists as `PATH` would, each with its minor version.
fn interpreters(sandbox: &Sandbox) -> Vec<(String, u8)> {
    let others = std::env::var("GOLF_TEST_PYTHONS").unwrap_or_default();
    let introduce = |name| {
        let probe = "import sys;print(sys.version_info[1],end=' '+sys.executable)";
        let answer = sandbox.run(&format!("'{name}' -c \"{probe}\"")).stdout;
        let (minor, path) = answer.split_once(' ').expect(name);
        (format!("'{path}'"), minor.parse().unwrap())
    };
    let names = ["python3"].into_iter().chain(others.split_terminator(':'));
    names.map(introduce).collect()
}

#[test]
fn every_trap_behaves_the_same() {
    let traps = Path::new(REPOSITORY).join("tests/data/traps/python/observed");
    let sandbox = Sandbox::new();
    let mut faults = Vec::new();
    for (python, minor) in interpreters(&sandbox) {
        for entry in fs::read_dir(&traps).unwrap() {
            let trap = entry.unwrap().path();
            let name = trap.file_name().unwrap().to_str().unwrap();
            // `name.314.py` needs Python 3.14.
            let needs = name
                .split('.')
                .find_map(|part| part.strip_prefix('3')?.parse().ok());
            if name.ends_with(".in") || needs > Some(minor) {
                continue;
            }
            let typed = fs::read(trap.with_extension("in")).unwrap_or_default();
            sandbox.write("typed", typed);
            let copy = match trap.is_dir() {
                true => format!("cp -R '{}' run", trap.display()),
                false => format!("mkdir run && cp '{}' run/main.py", trap.display()),
            };
            let run = || {
                let run = sandbox.run(&format!(
                    "ulimit -t 10; cd run && {python} -B main.py < ../typed"
                ));
                (run.status, run.stdout)
            };
            assert_eq!(sandbox.run(&format!("rm -rf run && {copy}")).status, 0);
            let before = run();
            let shrink = format!("golf min run/main.py --python {python} -o short.py");
            let shrunk = sandbox.run(&format!("{shrink} && mv -f short.py run/main.py"));
            assert_eq!(shrunk.status, 0, "{name}: {}", shrunk.stderr);
            if run() != before {
                faults.push(format!(
                    "{name} under 3.{minor}: {}",
                    sandbox.read("run/main.py")
                ));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn a_long_line_that_is_not_ascii_runs_from_a_file() {
    let sandbox = Sandbox::new();
    let lines = format!("    '{}'\n", "€".repeat(20)).repeat(400);
    sandbox.write(
        "long.py",
        format!("print(len(\n{lines}))\nprint(len('a'\n{lines}))\n"),
    );
    for (python, _) in interpreters(&sandbox) {
        for packer in ["", "--pack auto --score chars"] {
            let shrink = format!("golf min long.py --python {python} --effort 0 {packer} -o a.py");
            assert_eq!(
                sandbox.run(&format!("{shrink} && {python} a.py")).stdout,
                "8000\n8001\n"
            );
            assert!(sandbox.read("a.py").len() < sandbox.read("long.py").len());
        }
    }
}

const REPORTER: &str = "\
# Doubles a number.
import traceback
try:
    print(int(input()) * 2)
except ValueError:
    print(traceback.format_exc())
";

#[test]
fn standing_back_names_the_line_and_cases_let_golf_go_on() {
    let sandbox = Sandbox::new();
    sandbox.write("a.py", REPORTER).write("cases/1.in", "2\n");
    let alone = sandbox.run("golf min a.py");
    assert_eq!(
        alone.stdout.trim_end(),
        REPORTER.replace("# Doubles a number.", "").trim_end()
    );
    let caution = "a.py:6:5: `traceback.format_exc` may see lines of code";
    assert!(alone.stderr.contains(caution), "{}", alone.stderr);

    let vouched = sandbox.run("golf min a.py --cases cases");
    assert!(
        vouched.stdout.contains("try:print(int(input())*2)"),
        "{}",
        vouched.stdout
    );
    assert!(!vouched.stderr.contains("may see"), "{}", vouched.stderr);

    sandbox.write(
        "a.py",
        REPORTER
            .replace("exc())", "exc(), file=sys.stderr)")
            .replace("import", "import sys,"),
    );
    assert!(sandbox.run("golf min a.py").stdout.contains("try:print("));
}

#[test]
fn only_bold_goes_on_where_a_program_may_read_itself() {
    let sandbox = Sandbox::new();
    let source = "# Usage: a.py\nif input() == '?':\n    print(open(__file__).readline())\n";
    sandbox.write("a.py", source).write("cases/1.in", "2\n");
    let safe = sandbox.run("golf min a.py --cases cases");
    assert_eq!(safe.stdout.trim_end(), source.trim_end());
    assert!(
        safe.stderr.contains("a.py:3:5: `__file__` may see"),
        "{}",
        safe.stderr
    );
    assert!(
        !sandbox
            .run("golf min a.py --cases cases --bold")
            .stdout
            .contains("Usage")
    );
    sandbox.write("cases/2.in", "?\n");
    assert!(
        sandbox
            .run("golf min a.py --cases cases --bold")
            .stdout
            .contains("Usage")
    );
}
