//! The rules under which a solution is run and scored.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow};
use regex::bytes::Regex;

use super::cases::Case;
use super::command::OwnCommand;
use super::judge_name::JudgeName;
use super::recipe::{BUILT_IN, Recipe};
use crate::core::source::Lang;
use crate::host::process::MIB;
use crate::lang::rust::Edition;

#[derive(Clone, Debug)]
pub struct Rules {
    pub judge: JudgeName,
    /// Absolute or relative, for `tokens`.
    pub float_tolerance: Option<f64>,
    pub ignore_case: bool,
    /// What separates the items of an output that may come in any order.
    pub any_order: Option<String>,
    /// The answer to every case is the solution's own source, untrimmed.
    pub quine: bool,
    /// Decides in place of the judge whether an output is right.
    pub checker: Option<OwnCommand>,
    /// The hole's own languages.
    pub recipes: BTreeMap<Lang, Recipe>,
    pub edition: Edition,
    pub forbid: Vec<(Lang, Regex)>,
    pub time: Duration,
    pub memory: usize,
    pub output: usize,
}

impl Rules {
    /// A judge's own rules, before a hole changes any.
    pub fn of(judge: JudgeName) -> Self {
        let edition = match judge {
            JudgeName::CodeGolf => Edition::E2024,
            JudgeName::Anarchy => Edition::E2015,
            _ => Edition::default(),
        };
        let output = if judge == JudgeName::CodeGolf {
            128 << 10
        } else {
            16 * MIB
        };
        Self {
            judge,
            float_tolerance: None,
            ignore_case: judge == JudgeName::Tokens,
            any_order: None,
            quine: false,
            checker: None,
            recipes: BTreeMap::new(),
            edition,
            forbid: Vec::new(),
            time: Duration::from_secs(5),
            memory: 1024 * MIB,
            output,
        }
    }

    /// Whether white space at the end of a line of output never counts.
    pub fn trims_lines(&self) -> bool {
        matches!(self.judge, JudgeName::CodeGolf | JudgeName::Tokens)
            && self.needs_answers()
            && self.any_order.is_none()
    }

    /// Whether a case is no use without its answer.
    pub fn needs_answers(&self) -> bool {
        !self.quine && self.checker.is_none()
    }

    /// Whether the only right output is a case's answer, byte for byte.
    pub fn compares_bytes(&self) -> bool {
        self.judge == JudgeName::Exact
            && self.needs_answers()
            && !self.ignore_case
            && self.any_order.is_none()
    }

    /// An `arc` task runs as one case, but each of its grids counts.
    pub fn count(&self, cases: &[Case]) -> usize {
        let grids = |case: &Case| {
            case.input
                .stdin
                .iter()
                .filter(|&&byte| byte == b'\n')
                .count()
        };
        match self.judge {
            JudgeName::Arc => cases.iter().map(grids).sum(),
            _ => cases.len(),
        }
    }

    /// The commands for a language that has no toolchain of its own.
    pub fn recipe(&self, lang: Lang) -> Result<Recipe> {
        let own = self.recipes.get(&lang).cloned();
        own.or_else(|| Recipe::built_in(lang.extension(), self.judge))
            .ok_or_else(|| {
                anyhow!("nothing runs .{lang} files; add [languages.{lang}] to hole.toml")
            })
    }

    /// The language of a file, if it is one that can be run.
    pub fn language_of(&self, path: &Path) -> Option<Lang> {
        Lang::by_extension(path)
            .filter(|lang| self.languages().any(|known| known == lang.extension()))
    }

    /// The extensions of all that can be run.
    pub fn languages(&self) -> impl Iterator<Item = &'static str> {
        let own = self.recipes.keys().map(|lang| lang.extension());
        ["py", "rs"]
            .into_iter()
            .chain(BUILT_IN)
            .chain(own.filter(|own| !BUILT_IN.contains(own)))
    }
}
