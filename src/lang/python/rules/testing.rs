//! One-line tests of a rewrite. Names are left as they are, though priced as one letter.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex};

use serde_json::json;

use crate::core::rule::RuleId;
use crate::core::shrink::{Gate, Options, Site};
use crate::lang::python::syntax::ast::walk_names_mut;
use crate::lang::python::syntax::parse;
use crate::lang::python::syntax::print::{Style, print};
use crate::lang::python::{Version, driver};

/// Asks the one interpreter that all these tests share. It answers with a fault, or with nothing.
pub fn ask_python(request: &serde_json::Value) -> String {
    static PYTHON: LazyLock<Mutex<Child>> = LazyLock::new(|| {
        let mut command = Command::new("python3");
        command.args(["-I", "-c", include_str!("testing.py")]);
        Mutex::new(
            command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap(),
        )
    });
    let (mut python, mut answer) = (PYTHON.lock().unwrap(), String::new());
    writeln!(python.stdin.as_mut().unwrap(), "{request}").unwrap();
    BufReader::new(python.stdout.as_mut().unwrap())
        .read_line(&mut answer)
        .unwrap();
    drop(python);
    serde_json::from_str(&answer).unwrap()
}

/// Runs only the given rewrites, to a fixed point.
pub struct Check {
    pub rewrites: Vec<RuleId>,
    pub version: Version,
    pub options: Options,
}

/// An idiom's example as a program. An expression is printed.
pub fn example(rule: &super::Rule, code: &str) -> String {
    let (printed, variables) = (format!("print({code})"), super::idioms::testing::VARIABLES);
    let is_expression = !matches!(rule.action.finder, super::record::Finder::Stmt(_))
        && !code.starts_with("print(")
        && parse::parse(&printed, Version(11)).is_ok();
    format!("{variables}{}", if is_expression { &printed } else { code })
}

/// A rule, or a group of them.
pub trait Rules {
    fn ids(&self) -> Vec<RuleId>;
}

impl Rules for RuleId {
    fn ids(&self) -> Vec<RuleId> {
        vec![*self]
    }
}

impl Rules for Vec<RuleId> {
    fn ids(&self) -> Self {
        self.clone()
    }
}

impl Rules for [&[super::Rule]; 2] {
    fn ids(&self) -> Vec<RuleId> {
        self.iter().flat_map(Rules::ids).collect()
    }
}

impl Rules for &[super::Rule] {
    fn ids(&self) -> Vec<RuleId> {
        self.iter().map(|rule| rule.id).collect()
    }
}

impl Check {
    pub fn of(rules: &[impl Rules]) -> Self {
        Self {
            rewrites: rules.iter().flat_map(Rules::ids).collect(),
            version: Version(11),
            options: Options {
                effort: 1,
                ..Options::default()
            },
        }
    }

    pub fn library(mut self) -> Self {
        self.options.library = true;
        self
    }

    fn is_bold(&self) -> bool {
        self.rewrites.iter().any(|rule| rule.bold)
    }

    /// Runs both programs on several inputs. Bold rules need agree on only one.
    pub fn difference(&self, before: &str, after: &str, must_end: bool) -> String {
        let is_local = |id: &RuleId| super::all().any(|rule| rule.id == *id && rule.is_local());
        let local = self.rewrites.iter().all(is_local);
        ask_python(&json!({
            "before": before, "after": after, "version": self.version.0,
            "bold": self.is_bold(), "local": local, "must_end": must_end,
            "trims": self.options.trims_lines, "may_crash": self.options.may_crash,
        }))
    }

    pub fn run(&self, source: &str) -> String {
        let filter = |site: Site| self.rewrites.contains(&site.rewrite);
        let gate = Gate::filtered(self.is_bold(), &filter);
        let mut module = parse::parse(source, self.version).unwrap();
        let mut cx = super::Cx::new(&mut module, self.version, &self.options, &gate);
        driver::rewrite(&mut module, &mut cx, false);
        walk_names_mut(&mut module, &mut |name| name.short = false);
        print(&module, self.version, Style::default())
    }

    /// Layout does not matter in either text.
    #[track_caller]
    pub fn becomes(&self, source: &str, expected: &str) {
        let expected = print(
            &parse::parse(expected, self.version).unwrap(),
            self.version,
            Style::default(),
        );
        assert_eq!(self.run(source), expected);
        assert_eq!(self.run(&expected), expected, "a second run changed it");
        if parse::parse(source, self.version) != parse::parse(&expected, self.version) {
            assert_eq!(self.difference(source, &expected, false), "");
        }
    }

    #[track_caller]
    pub fn stays(&self, source: &str) {
        self.becomes(source, source);
    }
}

#[track_caller]
pub fn becomes(rewrite: RuleId, source: &str, expected: &str) {
    Check::of(&[rewrite]).becomes(source, expected);
}

#[track_caller]
pub fn stays(rewrite: RuleId, source: &str) {
    Check::of(&[rewrite]).stays(source);
}
