//! Whole programs through the whole shrinker.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use super::syntax::parse;
use super::syntax::print::{Style, print};
use super::{Version, shrink};
use crate::core::shrink::{Gate, Options, Site};

pub(super) struct Interpreter {
    /// The interpreter itself, since a version manager's shim is slow to start.
    path: String,
    version: Version,
}

/// `python3`, and then those that `GOLF_TEST_PYTHONS` lists as `PATH` would.
pub(super) fn interpreters() -> &'static [Interpreter] {
    static ALL: LazyLock<Vec<Interpreter>> = LazyLock::new(|| {
        let others = std::env::var("GOLF_TEST_PYTHONS").unwrap_or_default();
        let names = ["python3"].into_iter().chain(others.split_terminator(':'));
        let introduce = |name| {
            let probe = "import sys;print(sys.version_info[1],end=' '+sys.executable)";
            let output = Command::new(name).args(["-c", probe]).output().expect(name);
            let answer = String::from_utf8(output.stdout).unwrap();
            let (minor, path) = answer.split_once(' ').unwrap();
            Interpreter {
                path: path.to_owned(),
                version: Version(minor.parse().unwrap()),
            }
        };
        names.map(introduce).collect()
    });
    &ALL
}

impl Interpreter {
    /// The standard output of a program, which must succeed.
    pub(super) fn run(&self, code: &[u8]) -> String {
        let failed = |error| panic!("{}\n{error}", String::from_utf8_lossy(code));
        self.try_to_run(code).unwrap_or_else(failed)
    }

    fn try_to_run(&self, code: &[u8]) -> Result<String, String> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("program.py"), code).unwrap();
        let mut python = Command::new(&self.path);
        let output = python
            .arg("program.py")
            .current_dir(&folder)
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() {
            Ok(text(output.stdout))
        } else {
            Err(text(output.stderr))
        }
    }
}

fn run(code: &[u8]) -> String {
    interpreters()[0].run(code)
}

fn installed() -> Version {
    interpreters()[0].version
}

fn python_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if path.is_dir() && !path.ends_with("site-packages") {
            files.extend(python_files(&path));
        } else if path.extension().is_some_and(|extension| extension == "py") {
            files.push(path);
        }
    }
    files.sort();
    files
}

fn min(source: &[u8], version: Version) -> Vec<u8> {
    let options = Options {
        effort: 1,
        ..Options::default()
    };
    let shrunk = shrink(source, version, &options, &Gate::open(false)).unwrap();
    let credited: isize = shrunk.savings.iter().map(|(_, saved)| saved).sum();
    assert_eq!(
        credited.cast_unsigned(),
        source.len() - shrunk.code.len(),
        "savings add up"
    );
    shrunk.code
}

#[track_caller]
fn gives(source: &str, expected: &str) {
    assert_eq!(
        String::from_utf8(min(source.as_bytes(), Version(11))).unwrap(),
        expected
    );
}

#[test]
fn traps_shrink_and_print_the_same() {
    let version = installed();
    for path in python_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/traps/python"))
    {
        // These need their folders and inputs, and some cannot shrink.
        if path
            .ancestors()
            .any(|folder| folder.ends_with("python/observed"))
        {
            continue;
        }
        let source = std::fs::read(&path).unwrap();
        let code = min(&source, version);
        assert!(code.len() < source.len(), "{}", path.display());
        if !path.to_string_lossy().ends_with(".312.py") || version >= Version(12) {
            assert_eq!(
                run(&code),
                run(&source),
                "{}",
                String::from_utf8_lossy(&code)
            );
        }
    }
}

/// Each file holds many programs, as what one can see of itself would shield the others.
#[test]
fn small_programs_print_the_same() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/programs/python");
    let mut faults = Vec::new();
    for path in python_files(&folder) {
        let text = std::fs::read_to_string(&path).unwrap();
        let count = if path.ends_with("observers.py") {
            usize::MAX
        } else {
            1
        };
        for source in text.split("\n\n\n") {
            // A first line such as `# 3.14` gives the version that it needs.
            let needs = source
                .lines()
                .next()
                .and_then(|line| line.strip_prefix("# 3.")?.parse().ok());
            let pythons = interpreters().iter().take(count);
            for python in pythons.filter(|python| Some(python.version.0) >= needs) {
                let code = min(source.as_bytes(), python.version);
                if python.try_to_run(&code) != Ok(python.run(source.as_bytes())) {
                    faults.push(format!(
                        "{source}\n# became\n{}",
                        String::from_utf8_lossy(&code)
                    ));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

/// Tries a sample, or every file if `GOLF_EVERY_MODULE` is set.
#[test]
fn standard_modules_print_and_parse_back() {
    let version = installed();
    let folder = run(b"import os;print(os.path.dirname(os.__file__))");
    let files = python_files(Path::new(folder.trim()));
    assert!(files.len() > 100);
    let step = std::env::var_os("GOLF_EVERY_MODULE").map_or(files.len() / 30, |_| 1);
    let is_faulty = |path: &&PathBuf| {
        let source = std::fs::read(path).unwrap();
        match parse::decode(&source, None).and_then(|decoded| parse::parse(&decoded.text, version))
        {
            Ok(module) => {
                parse::parse_strictly(&print(&module, version, Style::default()), version)
                    != Ok(module)
            }
            Err(error) if error.message.contains("not supported") => false,
            // The library's own tests hold files that are wrong on purpose.
            Err(_) => {
                let compile = "import sys;compile(open(sys.argv[1],'rb').read(),'','exec')";
                Command::new(&interpreters()[0].path)
                    .args(["-c", compile])
                    .arg(path)
                    .output()
                    .unwrap()
                    .status
                    .success()
            }
        }
    };
    let faulty: Vec<&PathBuf> = files.iter().step_by(step).filter(is_faulty).collect();
    assert!(faulty.is_empty(), "{faulty:?}");
}

#[test]
fn a_file_shrinks_the_same_however_it_was_saved() {
    let clean = "if input():\n    print('é')\n";
    for saved in [
        clean.to_owned(),
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace("    ", "\t"),
        format!("# coding: utf-8\n{clean}"),
    ] {
        assert_eq!(
            min(saved.as_bytes(), Version(11)),
            min(clean.as_bytes(), Version(11))
        );
    }
    assert_eq!(
        min(b"# coding: latin-1\nprint('\xe9')", Version(11)),
        "print('é')".as_bytes()
    );
    gives(
        "#!/usr/bin/env python3\r\nprint( 1 )\r\n",
        "#!/usr/bin/env python3\nprint(1)",
    );
}

#[test]
fn the_result_is_never_longer() {
    gives("", "");
    gives("print(1)", "print(1)");
    let packed =
        b"#coding:L1\nprint('\xe5\xe6\xe7\xe8\xe9\xea\xeb\xec\xed\xee\xef\xe0\xe1\xe2\xe3\xe4')";
    assert_eq!(min(packed, Version(11)), packed);
}

#[test]
fn a_program_that_reads_itself_is_left_alone() {
    let quine = "print( open(__file__).read() )  # all of this";
    gives(quine, quine);
}

#[test]
fn code_in_exec_is_shrunk_with_the_rest() {
    gives(
        "total = int(input())\nexec('total = total * 3 % 7; print(total);' * 9)",
        "a=int(input())\nexec('a=a*3%7;print(a);'*9)",
    );
}

#[test]
fn variables_share_letters_once_those_run_out() {
    let source: String = (0..200)
        .map(|index| format!("name{index}=input();print(name{index},name{index},name{index})\n"))
        .collect();
    let filter = |site: Site| site.rewrite.name == "rename";
    let code = shrink(
        source.as_bytes(),
        Version(11),
        &Options::default(),
        &Gate::filtered(false, &filter),
    )
    .unwrap()
    .code;
    assert_eq!(code.len(), 200 * "a=input()\nprint(a,a,a)\n".len() - 1);
}

#[test]
fn the_deepest_code_allowed_shrinks() {
    let chain = format!("x = input()\nprint(x{})", " + x".repeat(2900));
    assert!(min(chain.as_bytes(), Version(11)).len() < chain.len());
}

#[test]
fn a_set_of_numbers_keeps_its_order() {
    gives("step = 8\nprint({step, 16, 0})", "print({*(8,16,0)})");
    gives(
        "step = 8\nprint(int(input()) in {step, 16, 0})",
        "print(int(input())in{8,16,0})",
    );
    let items = "16, 0, 24, 32, 40, 3, 1000000";
    let sources = [
        format!("step = 8\nprint({{step, {items}}})"),
        format!("print({{8, {items}}}, 1000000, 1000000, 1000000, 1000000)"),
        format!("numbers = {{8, {items}}}\nfor n in numbers: print(n, n)"),
        format!("print([n for n in {{8, {items}}}])"),
    ];
    for source in sources.map(String::into_bytes) {
        assert_eq!(run(&min(&source, installed())), run(&source));
    }
}
