//! The rules' examples and cases as programs: for a rule to rewrite, and for rustc to run.

use super::Rule;

const PARAMETERS: &str = "n:i32,u:u8,b:bool,s:&str,v:Vec<u8>";

/// What every example may use, and a `main` that runs each on each input.
const HARNESS: &str = r#"
    #![allow(warnings)]
    use std::{fmt::{self, Debug, Display, Formatter}, rc::Rc};
    use std::io::{BufRead, BufWriter, Error, StdinLock, Stdout, Write, stdin, stdout};
    type Input = (i32, u8, bool, &'static str, &'static [u8]);
    const INPUTS: [Input; 5] = [
        (1, 2, true, "12", &[1, 2, 3]),
        (0, 0, false, "0 ", &[0]),
        (-3, 9, true, "abc", &[9, 9]),
        (5, 1, false, "255", &[3, 0, 7, 1]),
        (6, 3, false, "{é}", &[2, 4]),
    ];
    thread_local!(static INPUT: std::cell::Cell<Input> = INPUTS[0].into());
    fn num() -> i32 { INPUT.get().0 }
    fn line() -> String { INPUT.get().3.into() }
    fn f<T>(value: T) -> T { value }
    fn show(value: impl Debug) { print!("{value:?};") }
    fn main() {
        for run in RUNS {
            for input in INPUTS {
                INPUT.set(input);
                print!("|{}|", std::panic::catch_unwind(run).is_ok());
            }
            print!("\0");
        }
    }"#;

pub struct Case {
    pub rule: &'static Rule,
    pub before: String,
    pub after: String,
}

/// The examples in the records, and the cases in `tests/data/rust/rewrites.txt`.
pub fn all() -> Vec<Case> {
    let case = |rule, before: &str, after: &str| Case {
        rule,
        before: before.replace('⏎', "\n"),
        after: after.replace('⏎', "\n"),
    };
    let mut cases = Vec::new();
    for rule in super::all() {
        cases.extend(rule.examples.iter().map(|it| case(rule, it.0, it.1)));
    }
    let mut rule = None;
    for line in include_str!("../../../../tests/data/rust/rewrites.txt").lines() {
        if let Some(named) = super::all().find(|it| line == format!("[{}]", it.id.name)) {
            rule = Some(named);
        } else if !line.is_empty() && !line.starts_with("# ") {
            let (before, after) = line.split_once(" → ").unwrap_or((line, line));
            cases.push(case(rule.expect("a heading"), before, after));
        }
    }
    cases
}

impl Case {
    pub fn stays(&self) -> bool {
        self.before == self.after
    }

    /// Before and after.
    pub fn programs(&self) -> [String; 2] {
        [&self.before, &self.after].map(|code| match code.contains("fn main") {
            true => code.clone(),
            false if self.stays() => format!("fn main(){{{code}}}"),
            false => {
                format!("fn case({PARAMETERS})->impl Debug{{{code}}}fn main(){{[case,case];}}")
            }
        })
    }
}

/// One program that runs each case before and then after, with a NUL after what each prints.
pub fn batch(cases: &[Case]) -> String {
    let (mut program, mut runs) = (HARNESS.to_owned(), String::new());
    let sides = cases.iter().flat_map(|case| [&case.before, &case.after]);
    for (at, code) in sides.enumerate() {
        let module = match code.contains("fn main") {
            true => format!("{code}\npub fn run(){{main()}}"),
            false => format!(
                "pub fn run(){{let(n,u,b,s,v)=INPUT.get();let v=v.to_vec();show((||{{{code}}})())}}"
            ),
        };
        program += &format!("\nmod case{at}{{{module}\nuse super::*;}}");
        runs += &format!("case{at}::run,");
    }
    program + &format!("const RUNS:&[fn()]=&[{runs}];")
}
