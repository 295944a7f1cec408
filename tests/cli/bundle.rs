//! `golf min --bundle`, `--keep`, `--keep-header` and `--max-bytes`.

use rayon::prelude::*;

use crate::support::Sandbox;

/// Writes the files of `listing`, each of which follows a line `--- path`, into `folder`.
fn with_files(folder: &str, listing: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for file in listing.split("\n--- ").skip(1) {
        let (path, text) = file.split_once('\n').unwrap_or((file, ""));
        sandbox.write(&format!("{folder}/{path}"), format!("{text}\n"));
    }
    sandbox
}

#[test]
fn python_projects_behave_the_same_as_one_file() {
    let projects: Vec<_> = include_str!("../data/bundle/python.txt")
        .split("\n=== ")
        .collect();
    projects[1..].par_iter().for_each(|project| {
        let title = project.lines().next().unwrap();
        let sandbox = with_files("in", project);
        let expected = sandbox.run("python3 -B in/main.py").exits(0).stdout;
        let run = sandbox.run("golf min --bundle in/main.py -o out.py");
        let code = sandbox.read("out.py");
        let got = sandbox.run("python3 out.py");
        assert_eq!(got.stdout, expected, "{title}\n{code}\n{}", got.stderr);
        let is_real = code.contains("meta_path");
        assert_eq!(
            is_real,
            title.starts_with("real"),
            "{title}: {}",
            run.stderr
        );
        assert_eq!(is_real, run.stderr.contains("stays "), "{}", run.stderr);
    });
}

#[test]
fn flattened_modules_are_pruned_and_inlined_together() {
    let listing = "
--- main.py
from lib.maths import double
print(double(int(input())))
--- lib/maths.py
import json
FACTOR = 2
def double(n): return n * FACTOR
def unused(): return json.dumps('never')";
    let run = with_files(".", listing).run("golf min --bundle main.py");
    assert_eq!(run.exits(0).stdout, "print(int(input())*2)");
}

#[test]
fn a_package_is_bundled_as_a_library_or_as_its_main() {
    let listing = "
--- __init__.py
from .core import scale
--- __main__.py
from . import scale
print(scale(2), __package__)
--- core.py
def helper(): return 3
def scale(value): return value * helper()";
    for extra in ["", "\nglobals()"] {
        let sandbox = with_files("in/kit", &format!("{listing}{extra}"));
        let run = sandbox.run("golf min --bundle in/kit -o run.py && python3 run.py");
        assert_eq!(run.exits(0).stdout, "6 kit\n");
        sandbox
            .run("golf min --bundle in/kit/__init__.py -o kit.py")
            .exits(0);
        let user = "a=b=helper=0;from kit import*;print(scale(value=1),a,b,helper)";
        assert_eq!(
            sandbox.run(&format!("python3 -c '{user}'")).stdout,
            "3 0 0 0\n"
        );
    }
}

#[test]
fn what_python_cannot_bundle_is_named_with_its_line() {
    let sandbox = Sandbox::new();
    sandbox
        .write("main.py", "import lib\n")
        .write("lib.py", "\nimport fast\n")
        .write("fast.cpython-311-x86_64-linux-gnu.so", "");
    let bundle = || sandbox.run("golf min --bundle main.py");
    bundle().refuses("lib.py:2: `fast` is a compiled extension");
    sandbox.write("lib.py", "import requests\n\n__import__(input())\n");
    bundle()
        .exits(0)
        .says("lib.py:1: `requests` is not in the project")
        .says("lib.py:3: a computed import");
    sandbox
        .run("golf min --bundle main.py -o lib.py")
        .refuses("would overwrite");
    sandbox.write("lib.py", "\ndef f(:\n");
    bundle().refuses("lib.py:2:");
}

const CARGO_PROJECT: &str = r#"
--- app/Cargo.toml
[package]
name = "app"
version = "1.2.3"
edition = "2024"
[dependencies]
kit = { package = "tool-kit", path = "../kit", features = ["fast"] }
[dev-dependencies]
rand = "0.8"
--- app/src/main.rs
mod local;
use kit::{self, prelude::*, show};
fn main() {
    if let Some(n) = Some(local::inner::N) && n > 0 {
        show!(n +  1);
    }
    println!("{} {} {} {}", Used(2).area(), kit::SPEED, env!("CARGO_PKG_VERSION"), (-Used(1)).0);
    print!("{} {}", include_str!("data.txt"), app::own());
}
#[cfg(test)]
mod tests { use rand::Rng; }
--- app/src/data.txt
"text"
--- app/src/lib.rs
pub fn own() -> u32 { crate::line() }
fn line() -> u32 { line!() }
--- app/src/local.rs
#[path = "elsewhere/deep.rs"]
pub mod inner;
--- app/src/elsewhere/deep.rs
pub const N: u8 = 4;
--- kit/Cargo.toml
[package]
name = "tool-kit"
version = "0.1.0"
edition = "2018"
[features]
fast = []
slow = []
--- kit/src/lib.rs
#![deny(missing_docs)]
mod shapes;
pub mod prelude { pub use crate::shapes::{Area, Spare, Used}; }
#[cfg(feature = "fast")]
pub const SPEED: u8 = 9;
#[cfg(feature = "slow")]
pub const SPEED: u8 = 1;
pub fn print(text: &str, value: u8) { println!("{} = {}", text, value) }
#[macro_export]
macro_rules! show { ($value:expr) => { $crate::print(stringify!($value), $value) }; }
--- kit/src/shapes/mod.rs
use std::ops::Neg;
pub trait Area { fn area(&self) -> i32; }
trait Never { const N: i32; }
pub struct Used(pub i32);
pub struct Spare(i32);
impl Area for Used { fn area(&self) -> i32 { self.0 * self.0 } }
impl Area for Spare { fn area(&self) -> i32 { 777 } }
impl Used { pub fn spare(&self) -> Spare { Spare(888) } }
macro_rules! negate {
    () => {};
    ($kind:ty, $by:expr; $($rest:tt)*) => {
        impl Neg for $kind { type Output = Self; fn neg(self) -> Self { Self(self.0 * $by) } }
        impl Never for $kind { const N: i32 = 666; }
        negate!($($rest)*);
    };
}
negate! { Used, -1; Spare, 999; }"#;

#[test]
fn a_cargo_project_becomes_one_file_with_only_what_it_reaches() {
    let sandbox = with_files(".", CARGO_PROJECT);
    let run = sandbox
        .run("golf min --bundle app --effort 0 -o one.rs")
        .exits(0);
    let code = sandbox.read("one.rs");
    assert!(!run.stderr.contains("rand"), "{}", run.stderr);
    for unreached in ["666", "777", "888", "999"] {
        assert!(!code.contains(unreached), "{code}");
    }
    let run = sandbox.run("rustc --edition 2024 one.rs && ./one").exits(0);
    assert_eq!(run.stdout, "n + 1 = 5\n4 9 1.2.3 -1\n\"text\"\n 2");
    assert!(!sandbox.path("app/Cargo.lock").exists());
}

#[test]
fn what_rust_cannot_bundle_is_named_with_its_line() {
    let sandbox = with_files(".", CARGO_PROJECT);
    let bundle = || sandbox.run("golf min --bundle app/src/main.rs --effort 0");
    sandbox.write("app/src/elsewhere/deep.rs", "\n\npub const N: u8 = true;");
    bundle().refuses("deep.rs:3");
    sandbox.write(
        "kit/Cargo.toml",
        sandbox.read("kit/Cargo.toml") + "[lib]\nproc-macro = true",
    );
    bundle().refuses("main.rs:2: `kit` is a procedural macro");
    sandbox.write("app/src/local.rs", "\nmod absent;");
    bundle().refuses("local.rs:2: module `absent` cannot be read");
}

#[test]
fn a_kept_python_function_serves_its_callers() {
    let source = "class Reply:\n    def __init__(self, code): self.status_code = code\n\
        def unused(): return 'never'\n\
        def helper(number): return number * 2 if number else 'none'\n\
        def handler(event, *, context): return Reply(helper(event) + context.status_code)\n";
    let sandbox = Sandbox::new();
    sandbox.write("in.py", source);
    sandbox
        .run("golf min in.py --keep handler -o out.py")
        .exits(0);
    let code = sandbox.read("out.py");
    assert!(
        !code.contains("never") && !code.contains("helper"),
        "{code}"
    );
    let caller = "from out import handler\nclass C: status_code = 'x'\n\
        print(handler(event='a', context=C).status_code)";
    assert_eq!(sandbox.feed("python3", caller.as_bytes()).stdout, "aax\n");
    let run = sandbox.run("golf min in.py --keep handlr");
    run.refuses("did you mean `handler`?");
}

#[test]
fn a_kept_rust_function_serves_its_callers() {
    let source = "pub struct Reply { pub status_code: u64 }\n\
        impl Reply { pub fn twice(&self) -> u64 { self.status_code * 2 } }\n\
        pub fn unused() -> u64 { 777 }\n\
        pub fn helper(number: u8) -> u64 { number as u64 + 1 }\n\
        pub fn solve(first_number: u8, ignored: &str) -> Reply {\n\
            Reply { status_code: helper(first_number) } }\n";
    let sandbox = Sandbox::new();
    sandbox.write("in.rs", source);
    sandbox
        .run("golf min in.rs --keep solve -o out.rs")
        .exits(0);
    let code = sandbox.read("out.rs");
    assert!(!code.contains("777") && !code.contains("helper"), "{code}");
    assert!(
        code.contains("solve(first_number:u8,ignored:&str)"),
        "{code}"
    );
    let caller = r#"mod out; fn main() { let it = out::solve(1, ""); print!("{} {}", it.status_code, it.twice()) }"#;
    sandbox.write("caller.rs", caller);
    assert_eq!(sandbox.run("rustc caller.rs && ./caller").stdout, "2 4");
    sandbox
        .run("golf min in.rs --keep absent")
        .refuses("no such name");
}

#[test]
fn headers_stay_and_count_against_the_limit() {
    let sandbox = Sandbox::new();
    sandbox
        .write(
            "main.py",
            "#!/bin/python\r\n# (c) A\r\nfrom lib import x\r\nprint(x)  # no\r\n",
        )
        .write("lib.py", "# (c) B\nx = 1\n");
    let expected = "#!/bin/python\n# (c) A\n# (c) B\nprint(1)";
    let limited = |limit| {
        sandbox.run(&format!(
            "golf min main.py --bundle --keep-header --max-bytes {limit}"
        ))
    };
    assert_eq!(limited(expected.len()).exits(0).stdout, expected);
    assert_eq!(
        limited(expected.len() - 1)
            .exits(1)
            .says("1 byte over")
            .stdout,
        expected
    );
}
