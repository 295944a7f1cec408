//! A user's own commands: a reference, a generator or a checker.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use rayon::prelude::*;

use super::cases::Input;
use super::judge_name::JudgeName;
use crate::core::text::shell_word;
use crate::host::notice::Count;
use crate::host::process::{Command, MIB, Outcome, Streams};
use crate::host::toolchain::Toolchains;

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
        let generate = |index: usize| {
            let seed = first_seed.wrapping_add(index as u64);
            let input = self.generate(toolchains, judge, seed);
            made.tick();
            input.with_context(|| format!("seed {seed}"))
        };
        (0..count).into_par_iter().map(generate).collect()
    }
}
