//! A solution that is ready to run, and how each judge runs it.

use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::bytes::Regex;

use crate::host::hole::{Case, Input, JudgeName, Rules};
use crate::host::process::{Command, Outcome, Scratch, Streams};
use crate::host::toolchain::{Binary, Launch, Python, PythonRun};

/// Each hash seed costs an interpreter's start, so code that shows no way to depend on it gets few.
const HASH_SEEDS: u64 = 8;
const HASH_SEEDS_WITHOUT_SETS: u64 = 2;
/// A suite smaller than this is run again under other seeds.
const RUNS_WANTED: usize = 24;
/// Never scheduled, so that an answer observed under it is then checked under others.
pub const SPARE_HASH_SEED: u32 = 0;

static MAY_DEPEND_ON_HASHES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"set|hash|exec|eval|keys|items|\{").expect("a valid pattern"));

pub enum Program<'a> {
    Python(&'a Python, &'a [u8]),
    Rust(Binary),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    Cold,
    Warm,
    /// Also stop at the first wrong byte, where the judge lets us know it.
    WarmAndImpatient,
}

impl Program<'_> {
    pub fn can_start_warm(&self) -> bool {
        matches!(self, Self::Python(..))
    }

    /// The runs to make, as a case's index and a hash seed. Every case comes once before any repeats.
    pub fn schedule(&self, cases: &[Case], judge: JudgeName) -> Vec<(usize, u32)> {
        let suspicious =
            matches!(self, Self::Python(_, code) if MAY_DEPEND_ON_HASHES.is_match(code));
        let seeds = if suspicious {
            HASH_SEEDS
        } else {
            HASH_SEEDS_WITHOUT_SETS
        };
        let rounds = match judge {
            _ if !suspicious => 1,
            // One run of a task is hundreds of grids.
            JudgeName::Arc => 2,
            _ => (RUNS_WANTED / cases.len().max(1)).clamp(1, HASH_SEEDS as usize) as u64,
        };
        // A fresh case keeps its hash seed when it is replayed alone.
        let hash_seed = |index: usize, round: u64| {
            (cases[index]
                .seed
                .unwrap_or(index as u64)
                .wrapping_add(round)
                % seeds) as u32
                + 1
        };
        (0..rounds)
            .flat_map(|round| (0..cases.len()).map(move |index| (index, hash_seed(index, round))))
            .collect()
    }

    pub fn run(
        &self,
        rules: &Rules,
        input: &Input,
        hash_seed: u32,
        start: Start,
        answer: Option<&[u8]>,
    ) -> Result<Outcome> {
        let judge = rules.judge;
        let streams = Streams {
            stdin: &input.stdin,
            time: rules.time,
            time_is_per_line: judge == JudgeName::Arc,
            output: rules.output,
            must_print: answer
                .filter(|_| start == Start::WarmAndImpatient && judge == JudgeName::Exact),
        };
        match *self {
            Self::Python(python, code) => {
                let launch = Launch {
                    hash_seed,
                    memory: rules.memory,
                    from_stdin: judge.takes_arguments(),
                    hidden_modules: judge.hidden_modules(),
                };
                let mut run = PythonRun {
                    launch,
                    program: code,
                    beside: &[],
                    args: &input.args,
                    streams,
                };
                let task = [("task.py", code)];
                if judge == JudgeName::Arc {
                    (run.program, run.beside) = (include_bytes!("arc.py"), &task);
                }
                if start == Start::Cold {
                    python.run_cold(&run)
                } else {
                    python.run_warm(&run)
                }
            }
            Self::Rust(Binary(ref path)) => {
                let folder = Scratch::new()?;
                let streams = if judge.takes_arguments() {
                    Streams {
                        stdin: b"",
                        ..streams
                    }
                } else {
                    streams
                };
                let command =
                    Command::untrusted(path, folder.path(), rules.memory).args(&input.args);
                command
                    .run(&streams)
                    .with_context(|| format!("cannot run {}", path.display()))
            }
        }
    }

    /// Python compiles as it starts, so this is told from a run that ended at once.
    pub fn syntax_error(&self, outcome: &Outcome) -> Result<Option<String>> {
        let Self::Python(python, code) = self else {
            return Ok(None);
        };
        if outcome.succeeded() || !outcome.stdout.is_empty() {
            return Ok(None);
        }
        let last_words = outcome.last_words();
        if !["SyntaxError", "IndentationError", "TabError"]
            .iter()
            .any(|name| last_words.contains(name))
        {
            return Ok(None);
        }
        // With no traceback, the program never began, even if `compile` would take it.
        let never_began = !String::from_utf8_lossy(&outcome.stderr).contains("Traceback");
        let located = python.syntax_error(code)?.map(|error| {
            format!(
                "line {}, column {}: {}",
                error.line, error.column, error.message
            )
        });
        Ok(located.or(never_began.then_some(last_words)))
    }
}
