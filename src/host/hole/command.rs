//! A user's own commands: a reference, a generator or a checker.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use rayon::prelude::*;
use regex::Regex;

use super::cases::Input;
use super::judge_name::JudgeName;
use crate::core::text::shell_word;
use crate::host::notice::Count;
use crate::host::process::{Command, MIB, Outcome, Streams};
use crate::host::toolchain::Toolchains;

const TOGETHER_FROM: usize = 8;
const SEEDS_IN_A_PROCESS: usize = 500;

/// An interpreter, and then a script with plain arguments.
static PYTHON_SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^([^\s=]*python[\d.]*) +([^-\s][^|&;<>()`$#\n]*)$").expect("a valid pattern")
});

/// A trusted line for the shell.
#[derive(Clone, Debug)]
pub struct OwnCommand {
    pub line: String,
    /// Where it runs.
    pub folder: PathBuf,
    /// What a solution has for a case.
    pub time: Duration,
}

impl OwnCommand {
    /// The input's arguments are added to the line.
    pub fn run(&self, toolchains: &Toolchains, input: &Input) -> Result<Outcome> {
        // Skips a version manager's shim, which takes longer than most references.
        let direct = self.line.strip_prefix("python3 ").and_then(|rest| {
            let python = toolchains.python_on_path()?.executable();
            let python = shell_word(python.as_os_str().as_encoded_bytes());
            Some(format!("{python} {rest}"))
        });
        let line = direct.as_ref().unwrap_or(&self.line);
        let command = Command::shell(&format!("{line} \"$@\""))
            .args(&input.args)
            .dir(&self.folder)
            .env("PYTHONDONTWRITEBYTECODE", "1")
            .env("PYTHONHASHSEED", "0");
        // Readable programs may well be slower and wordier than the limits allow a solution to be.
        let streams = Streams {
            time: (self.time * 6).max(Duration::from_secs(5)),
            output: 256 * MIB,
            ..Streams::for_tool(&input.stdin)
        };
        let outcome = command.run(&streams);
        outcome.with_context(|| format!("cannot run `{}`", self.line))
    }

    /// As a generator: the input that it prints for `seed`, read as `judge` takes input.
    pub fn generate(&self, toolchains: &Toolchains, judge: JudgeName, seed: u64) -> Result<Input> {
        let input = Input {
            stdin: Vec::new(),
            args: vec![OsString::from(seed.to_string())],
        };
        let role = format!("the generator `{}`", self.line);
        let printed = self.run(toolchains, &input)?.stdout_of(role)?;
        Input::parse(judge, printed).map_err(|error| anyhow!("the generator's output, {error}"))
    }

    /// The inputs for `count` seeds from `first_seed` on, in order, made on all cores.
    pub fn generate_many(
        &self,
        toolchains: &Toolchains,
        judge: JudgeName,
        count: usize,
        first_seed: u64,
    ) -> Result<Vec<Input>> {
        let made = Count::start("inputs made", count);
        if let Some(inputs) = self.generate_together(toolchains, judge, count, first_seed, &made) {
            return Ok(inputs);
        }
        let generate = |index: usize| {
            let seed = first_seed.wrapping_add(index as u64);
            let input = self.generate(toolchains, judge, seed);
            made.tick();
            input.with_context(|| format!("seed {seed}"))
        };
        (0..count).into_par_iter().map(generate).collect()
    }

    /// Starting Python is most of what a generator script takes, so one process runs many seeds.
    /// `None` unless that gives what a run of its own gives.
    fn generate_together(
        &self,
        toolchains: &Toolchains,
        judge: JudgeName,
        count: usize,
        first_seed: u64,
        made: &Count,
    ) -> Option<Vec<Input>> {
        let parts = PYTHON_SCRIPT
            .captures(&self.line)
            .filter(|_| count >= TOGETHER_FROM)?;
        let driver = Self {
            line: format!(
                "{} -c {} {}",
                &parts[1],
                shell_word(include_str!("generate.py")),
                &parts[2]
            ),
            time: self.time * 10,
            ..self.clone()
        };
        let generate = |seeds: &[u64]| {
            let list: String = seeds.iter().map(|seed| format!("{seed} ")).collect();
            let outcome = driver.run(toolchains, &list.into_bytes().into()).ok()?;
            let (mut rest, mut inputs) = (&outcome.stdout[..], Vec::new());
            for _ in seeds {
                let (length, after) = rest.split_at(rest.iter().position(|it| *it == b'\n')?);
                let (printed, after) =
                    after[1..].split_at_checked(str::from_utf8(length).ok()?.parse().ok()?)?;
                inputs.push(Input::parse(judge, printed.to_vec()).ok()?);
                rest = after;
                made.tick();
            }
            let alone = self.generate(toolchains, judge, *seeds.last()?).ok()?;
            (inputs.last() == Some(&alone)).then_some(inputs)
        };
        let seeds: Vec<u64> = (0..count as u64)
            .map(|it| first_seed.wrapping_add(it))
            .collect();
        let batches: Option<Vec<_>> = seeds.par_chunks(SEEDS_IN_A_PROCESS).map(generate).collect();
        Some(batches?.concat())
    }
}
