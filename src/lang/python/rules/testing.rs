//! One-line tests of a rewrite. Names are left as they are, though priced as one letter.

use crate::core::rule::RuleId;
use crate::core::shrink::{Gate, Options, Site};
use crate::lang::python::syntax::ast::walk_names_mut;
use crate::lang::python::syntax::parse;
use crate::lang::python::syntax::print::{Style, print};
use crate::lang::python::{Version, driver};

/// Runs only the given rewrites, to a fixed point.
pub struct Check {
    pub rewrites: Vec<RuleId>,
    pub version: Version,
    pub options: Options,
}

/// An idiom's example as a program. An expression is printed.
pub fn example(rule: &super::Rule, code: &str) -> String {
    let (printed, variables) = (format!("print({code})"), super::idioms::testing::VARIABLES);
    let is_expression = matches!(rule.action.finder, super::record::Finder::Expr(_))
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

    pub fn run(&self, source: &str) -> String {
        let filter = |site: Site| self.rewrites.contains(&site.rewrite);
        let gate = Gate::filtered(true, &filter);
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
