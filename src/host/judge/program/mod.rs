//! What builds a source into something that runs. Only `toolchain_of` tells the languages apart.

mod commands;
mod python;
mod rust;

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::core::source::Lang;
use crate::host::hole::{Input, JudgeName, Rules};
use crate::host::process::{Command, Outcome, Scratch, Streams};
use crate::host::toolchain::Toolchains;

pub trait Toolchain<'a> {
    /// The inner error is the compiler's own message.
    fn build(&self, code: &'a [u8]) -> Result<Result<Box<dyn Program + 'a>, String>>;
}

/// A solution that is ready to run.
pub trait Program: Sync {
    fn run(&self, run: &Run) -> Result<Outcome>;

    /// Whether the order of a hash table may show in what it does.
    fn may_follow_hashes(&self) -> bool;

    fn can_start_warm(&self) -> bool {
        false
    }

    /// For a language that compiles as it starts: whether that is why a run failed.
    fn syntax_error(&self, _run: &Run, _outcome: &Outcome) -> Result<Option<String>> {
        Ok(None)
    }
}

pub fn toolchain_of<'a>(
    lang: Lang,
    rules: &'a Rules,
    toolchains: &'a Toolchains,
) -> Result<Box<dyn Toolchain<'a> + 'a>> {
    ensure!(
        rules.judge != JudgeName::Arc || lang == Lang::Py,
        "the `arc` judge takes only Python"
    );
    Ok(match lang {
        Lang::Py => Box::new(toolchains.python()?),
        Lang::Rs => Box::new(toolchains.rustc(rules.edition, rules.judge.optimises_rust())?),
        Lang::Other(_) => Box::new(commands::Commands::find(lang, rules.recipe(lang)?)?),
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    Cold,
    Warm,
    /// Also stop at the first wrong byte, where the judge lets us know it.
    WarmAndImpatient,
}

/// One run of a program.
pub struct Run<'a> {
    pub rules: &'a Rules,
    pub input: &'a Input,
    pub hash_seed: u32,
    pub start: Start,
    /// The only output that is right, where there is just one.
    pub must_print: Option<&'a [u8]>,
}

impl Run<'_> {
    fn streams(&self) -> Streams<'_> {
        let judge = self.rules.judge;
        Streams {
            stdin: if judge.takes_arguments() {
                b""
            } else {
                &self.input.stdin
            },
            time: self.rules.time,
            time_is_per_line: judge == JudgeName::Arc,
            output: self.rules.output,
            must_print: self
                .must_print
                .filter(|_| self.start == Start::WarmAndImpatient),
        }
    }

    /// Runs a process of its own, in an empty folder and within the limits.
    fn confined(&self, program: &Path, adjust: impl FnOnce(Command) -> Command) -> Result<Outcome> {
        let folder = Scratch::new()?;
        let command = adjust(Command::untrusted(
            program,
            folder.path(),
            self.rules.memory,
        ));
        let outcome = command.args(&self.input.args).run(&self.streams());
        outcome.with_context(|| format!("cannot run {}", program.display()))
    }
}
