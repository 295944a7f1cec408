//! Runs a solution on cases and gives a verdict.

mod compare;
mod diff;
mod explain;
mod program;
mod reduce;
mod source_rules;

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use explain::{Detail, compact_script};

use crate::core::source::Lang;
use crate::host::hole::{Case, Input, JudgeName, Rules};
use crate::host::process::{End, MIB, Outcome};
use crate::host::toolchain::{Rustc, Toolchains};
use program::{Program, Start};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Pass,
    WrongOutput,
    OverBudget,
    Forbidden,
    CompileError,
    Crash,
    Timeout,
    OutputLimit,
    MemoryLimit,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub verdict: Verdict,
    pub cause: String,
    /// `None` for a solution that was refused before it ran.
    pub run: Option<FailedRun>,
}

#[derive(Clone, Debug)]
pub struct FailedRun {
    pub case: Case,
    pub outcome: Outcome,
    hash_seed: u32,
}

impl Failure {
    fn refusal(verdict: Verdict, cause: impl Into<String>) -> Self {
        Self {
            verdict,
            cause: cause.into(),
            run: None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub rules: &'a Rules,
    pub toolchains: &'a Toolchains,
    pub lang: Lang,
    /// Start a new interpreter for every case.
    pub cold: bool,
}

impl Judge<'_> {
    /// The first case that `code` fails, if any. One case runs cold, and so does any that fails.
    pub fn check(&self, code: &[u8], cases: &[Case]) -> Result<Option<Failure>> {
        let program = match self.load(code)? {
            Ok(program) => program,
            Err(refusal) => return Ok(Some(refusal)),
        };
        let runs = program.schedule(cases, self.rules.judge);
        let start = |position: usize| {
            if self.cold || position == 0 {
                Start::Cold
            } else {
                Start::Warm
            }
        };
        let run = |position: usize, start| {
            self.run_case(&program, &cases[runs[position].0], runs[position].1, start)
        };
        let mut from = 0;
        while let Some((position, failure)) =
            first_failure(from..runs.len(), |position| run(position, start(position)))?
        {
            let was_cold = start(position) == Start::Cold || !program.can_start_warm();
            if let Some(confirmed) = if was_cold {
                Some(failure)
            } else {
                run(position, Start::Cold)?
            } {
                return Ok(Some(confirmed));
            }
            from = position + 1;
        }
        Ok(None)
    }

    /// A quick verdict for a search. `suspect` is the case that failed last, and is tried first.
    pub fn screen(&self, code: &[u8], cases: &[Case], suspect: &AtomicUsize) -> Result<Verdict> {
        let program = match self.load(code)? {
            Ok(program) => program,
            Err(refusal) => return Ok(refusal.verdict),
        };
        let mut runs = program.schedule(cases, self.rules.judge);
        runs.swap(0, suspect.load(Ordering::Relaxed).min(cases.len() - 1));
        let start = if self.cold {
            Start::Cold
        } else {
            Start::WarmAndImpatient
        };
        let run = |position: usize| {
            self.run_case(&program, &cases[runs[position].0], runs[position].1, start)
        };
        if let Some(failure) = run(0)? {
            return Ok(failure.verdict);
        }
        let Some((position, failure)) = first_failure(1..runs.len(), run)? else {
            return Ok(Verdict::Pass);
        };
        suspect.store(runs[position].0, Ordering::Relaxed);
        Ok(failure.verdict)
    }

    /// What `code` does on each input, with no answer to hold it to.
    pub fn observe(&self, code: &[u8], inputs: &[&Input]) -> Result<Result<Vec<Outcome>, Failure>> {
        let program = match self.load(code)? {
            Ok(program) => program,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let start = if self.cold { Start::Cold } else { Start::Warm };
        inputs
            .par_iter()
            .map(|input| program.run(self.rules, input, program::SPARE_HASH_SEED, start, None))
            .collect::<Result<_>>()
            .map(Ok)
    }

    /// What is wrong with a run that [`Self::observe`] made.
    pub fn fault_in_original(&self, case: &Case, outcome: &Outcome) -> Option<Failure> {
        failure(self.rules, case, outcome, program::SPARE_HASH_SEED)
    }

    /// Backs up a verdict that only forks have given.
    pub fn passes_cold(&self, code: &[u8], case: &Case) -> Result<bool> {
        let Ok(program) = self.load(code)? else {
            return Ok(false);
        };
        Ok(self.cold
            || !program.can_start_warm()
            || self.run_case(&program, case, 1, Start::Cold)?.is_none())
    }

    pub fn rustc(&self) -> Result<Rustc> {
        anyhow::ensure!(
            self.rules.judge != JudgeName::Arc,
            "the `arc` judge takes only Python"
        );
        self.toolchains
            .rustc(self.rules.edition, self.rules.judge.optimises_rust())
    }

    /// Why the judge would refuse this text, whatever it does.
    pub fn objection(&self, code: &[u8]) -> Option<String> {
        source_rules::objection(self.rules, self.lang, code)
    }

    fn load<'p>(&'p self, code: &'p [u8]) -> Result<Result<Program<'p>, Failure>> {
        let program = match self.lang {
            Lang::Py => Ok(Program::Python(self.toolchains.python()?, code)),
            Lang::Rs => self.rustc()?.build(code)?.map(Program::Rust),
        };
        Ok(match self.objection(code) {
            Some(objection) => Err(Failure::refusal(Verdict::Forbidden, objection)),
            None => program.map_err(|message| Failure::refusal(Verdict::CompileError, message)),
        })
    }

    fn run_case(
        &self,
        program: &Program,
        case: &Case,
        hash_seed: u32,
        start: Start,
    ) -> Result<Option<Failure>> {
        let outcome = program.run(
            self.rules,
            &case.input,
            hash_seed,
            start,
            Some(&case.answer),
        )?;
        if let Some(error) = program.syntax_error(&outcome)? {
            return Ok(Some(Failure::refusal(Verdict::CompileError, error)));
        }
        Ok(failure(self.rules, case, &outcome, hash_seed))
    }
}

fn failure(rules: &Rules, case: &Case, outcome: &Outcome, hash_seed: u32) -> Option<Failure> {
    let (verdict, cause) = fault(rules, case, outcome)?;
    Some(Failure {
        verdict,
        cause,
        run: Some(FailedRun {
            case: case.clone(),
            outcome: outcome.clone(),
            hash_seed,
        }),
    })
}

/// What is wrong with one run, if anything.
fn fault(rules: &Rules, case: &Case, outcome: &Outcome) -> Option<(Verdict, String)> {
    let end = outcome.end;
    let died = end != case.end.unwrap_or(End::Exited(0));
    let last_words = if outcome.succeeded() {
        String::new()
    } else {
        outcome.last_words()
    };
    let mib = |bytes: usize| bytes as f64 / MIB as f64;
    match end {
        End::Timeout => {
            return Some((
                Verdict::Timeout,
                format!("it ran for more than {} s", rules.time.as_secs_f64()),
            ));
        }
        End::OutputLimit => {
            return Some((
                Verdict::OutputLimit,
                format!("it printed more than {} MiB", mib(rules.output)),
            ));
        }
        _ if last_words.lines().any(is_out_of_memory) => {
            return Some((
                Verdict::MemoryLimit,
                format!("it needed more than {} MiB of memory", mib(rules.memory)),
            ));
        }
        _ => {}
    }
    let mismatch = compare::mismatch(rules, &case.answer, &outcome.stdout);
    let status_counts = case.end.is_some() || !rules.judge.ignores_exit_status();
    if mismatch.is_none() && !(died && status_counts) {
        let is_blank = rules.judge == JudgeName::CodeGolf && outcome.stdout.trim_ascii().is_empty();
        return is_blank.then(|| {
            (
                Verdict::WrongOutput,
                "code.golf never accepts a blank output".to_owned(),
            )
        });
    }
    if let Some(module) = rules
        .judge
        .hidden_modules()
        .iter()
        .find(|module| last_words.contains(&format!("import of {module} halted")))
    {
        return Some((
            Verdict::Forbidden,
            format!("{} has no `{module}` module", rules.judge),
        ));
    }
    // Golfed programs often end by crashing, so a crash after a wrong byte is not the fault.
    let went_wrong_first = mismatch.is_some_and(|mismatch| !mismatch.is_cut_short());
    Some(match case.end {
        _ if !died
            || end == End::Departed
            || went_wrong_first && rules.judge != JudgeName::Tokens =>
        {
            (Verdict::WrongOutput, "the output is wrong".to_owned())
        }
        Some(original) => (
            Verdict::Crash,
            format!("it {end}, but the original {original}"),
        ),
        None => (Verdict::Crash, format!("it {end}")),
    })
}

/// How Python and Rust say that an allocation failed.
fn is_out_of_memory(line: &str) -> bool {
    line.starts_with("MemoryError")
        || line.contains("[Errno 12]")
        || line.starts_with("memory allocation of ") && line.ends_with(" bytes failed")
}

/// The failure at the lowest position. Runs start in order on all cores, and none after a failure.
fn first_failure(
    positions: std::ops::Range<usize>,
    run: impl Fn(usize) -> Result<Option<Failure>> + Sync,
) -> Result<Option<(usize, Failure)>> {
    let next = AtomicUsize::new(positions.start);
    let work = |_| {
        let position = || {
            Some(next.fetch_add(1, Ordering::Relaxed))
                .filter(|position| positions.contains(position))
        };
        let found = std::iter::from_fn(position)
            .find_map(|position| Some((position, run(position).transpose()?)));
        next.store(positions.end, Ordering::Relaxed);
        found
    };
    let workers = rayon::current_num_threads().min(positions.len());
    let first = (0..workers)
        .into_par_iter()
        .with_max_len(1)
        .filter_map(work)
        .min_by_key(|(position, _)| *position);
    first
        .map(|(position, failure)| Ok((position, failure?)))
        .transpose()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(judge: JudgeName, printed: &str, end: End, stderr: &str) -> Verdict {
        let case = Case::new(String::new(), Input::default(), b"1\n2\n".to_vec());
        let outcome = Outcome {
            end,
            stdout: printed.into(),
            stderr: stderr.into(),
        };
        fault(&Rules::of(judge), &case, &outcome).map_or(Verdict::Pass, |(verdict, _)| verdict)
    }

    #[test]
    fn a_crash_counts_only_before_the_output_is_right() {
        let crashed = |judge, printed| verdict(judge, printed, End::Exited(1), "EOFError");
        assert_eq!(crashed(JudgeName::Exact, "1\n2\n"), Verdict::Pass);
        assert_eq!(crashed(JudgeName::Exact, "1\n"), Verdict::Crash);
        assert_eq!(crashed(JudgeName::Exact, "1\n3\n"), Verdict::WrongOutput);
        assert_eq!(crashed(JudgeName::CodeGolf, "1 \n"), Verdict::Crash);
        assert_eq!(crashed(JudgeName::Tokens, "1\n2\n"), Verdict::Crash);
        assert_eq!(
            verdict(JudgeName::Exact, "1\n", End::Exited(0), ""),
            Verdict::WrongOutput
        );
    }

    #[test]
    fn a_limit_fails_even_a_right_output() {
        assert_eq!(
            verdict(JudgeName::Exact, "1\n2\n", End::Timeout, ""),
            Verdict::Timeout
        );
        assert_eq!(
            verdict(
                JudgeName::Exact,
                "",
                End::Signalled(6),
                "memory allocation of 9 bytes failed"
            ),
            Verdict::MemoryLimit
        );
        assert_eq!(
            verdict(JudgeName::Exact, "1\n2\n", End::Exited(0), "MemoryError"),
            Verdict::Pass
        );
    }
}
