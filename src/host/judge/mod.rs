//! Runs a solution on cases and gives a verdict.

mod checker;
mod compare;
mod diff;
mod explain;
mod program;
mod reduce;
mod schedule;
mod source_rules;
mod tally;
mod verdict;

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use rayon::prelude::*;

pub use explain::{Detail, Printed, compact_script};
pub use verdict::{FailedRun, Failure, Verdict};

use crate::core::source::Lang;
use crate::host::hole::{Case, Input, JudgeName, Rules};
use crate::host::notice::Count;
use crate::host::process::{End, Outcome};
use crate::host::toolchain::{Rustc, Toolchains};
use program::{Program, Run, Start};
use schedule::{Rigour, SPARE_HASH_SEED, Turn, first_failure};
use verdict::Wrong;

/// How often a case must fail warm and pass cold, in turns, for the fork to be blamed.
const PROOFS_AGAINST_THE_FORK: usize = 8;

#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub rules: &'a Rules,
    pub toolchains: &'a Toolchains,
    pub lang: Lang,
    /// Start a new interpreter for every case.
    pub cold: bool,
}

/// A source, and the program that was built from it.
struct Loaded<'a> {
    code: &'a [u8],
    program: Box<dyn Program + 'a>,
}

impl Judge<'_> {
    /// The first case that `code` fails, if any. This is the verdict that a result must earn.
    pub fn check(&self, code: &[u8], cases: &[Case]) -> Result<Option<Failure>> {
        match self.load(code)? {
            Ok(loaded) => self.check_from(0, &loaded, cases),
            Err(refusal) => Ok(Some(refusal)),
        }
    }

    /// Makes the runs from position `first` on. The run at position 0 starts cold.
    fn check_from(&self, first: usize, loaded: &Loaded, cases: &[Case]) -> Result<Option<Failure>> {
        let turns = self.turns(loaded, cases, Rigour::Verdict);
        let made = Count::start("runs", turns.len() - first);
        let run = |position: usize, start| {
            let (index, hash_seed) = turns[position];
            self.run_case(loaded, &cases[index], hash_seed, start)
        };
        let from = |first: usize, start: &(dyn Fn(usize) -> Start + Sync)| {
            first_failure(first..turns.len(), |position| {
                run(position, start(position)).inspect(|_| made.tick())
            })
        };
        let Some((position, failure)) = from(first, &|position| self.start_at(position, loaded))?
        else {
            return Ok(None);
        };
        let (index, hash_seed) = turns[position];
        if self.start_at(position, loaded) == Start::Cold {
            return Ok(Some(failure));
        }
        match self.unless_the_fork_is_to_blame(failure, loaded, &cases[index], hash_seed)? {
            Some(failure) => Ok(Some(failure)),
            None => Ok(from(0, &|_| Start::Cold)?.map(|(_, failure)| failure)),
        }
    }

    fn start_at(&self, position: usize, loaded: &Loaded) -> Start {
        if position > 0 && loaded.program.can_start_warm() {
            self.quickly()
        } else {
            Start::Cold
        }
    }

    /// A failure that was seen in a fork stands, unless it comes in every fork and in no cold run.
    fn unless_the_fork_is_to_blame(
        &self,
        mut failure: Failure,
        loaded: &Loaded,
        case: &Case,
        hash_seed: u32,
    ) -> Result<Option<Failure>> {
        let run = |start| self.run_case(loaded, case, hash_seed, start);
        if let Some(confirmed) = run(Start::Cold)? {
            return Ok(Some(confirmed));
        }
        for _ in 0..PROOFS_AGAINST_THE_FORK {
            if run(Start::Warm)?.is_none() || run(Start::Cold)?.is_some() {
                failure.is_intermittent = true;
                return Ok(Some(failure));
            }
        }
        Ok(None)
    }

    /// A quick verdict for a search. `suspect` is the case that failed last, and is tried first.
    pub fn screen(&self, code: &[u8], cases: &[Case], suspect: &AtomicUsize) -> Result<Verdict> {
        let loaded = match self.load(code)? {
            Ok(loaded) => loaded,
            Err(refusal) => return Ok(refusal.verdict),
        };
        let mut turns = self.turns(&loaded, cases, Rigour::Screen);
        turns.swap(0, suspect.load(Ordering::Relaxed).min(cases.len() - 1));
        let start = if self.cold {
            Start::Cold
        } else {
            Start::WarmAndImpatient
        };
        let run = |position: usize| {
            let (index, hash_seed) = turns[position];
            self.run_case(&loaded, &cases[index], hash_seed, start)
        };
        if let Some(failure) = run(0)? {
            return Ok(failure.verdict);
        }
        let Some((position, failure)) = first_failure(1..turns.len(), run)? else {
            return Ok(Verdict::Pass);
        };
        suspect.store(turns[position].0, Ordering::Relaxed);
        Ok(failure.verdict)
    }

    /// What `code` does on each input, with no answer to hold it to.
    pub fn observe(&self, code: &[u8], inputs: &[&Input]) -> Result<Result<Vec<Outcome>, Failure>> {
        let loaded = match self.load(code)? {
            Ok(loaded) => loaded,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let made = Count::start("runs", inputs.len());
        inputs
            .par_iter()
            .map(|input| {
                loaded
                    .program
                    .run(&self.run_on(input, SPARE_HASH_SEED, self.quickly()))
            })
            .inspect(|_| made.tick())
            .collect::<Result<_>>()
            .map(Ok)
    }

    /// What is wrong with a run of `code` that was made elsewhere, such as by [`Self::observe`].
    pub fn fault_in(&self, code: &[u8], case: &Case, outcome: &Outcome) -> Result<Option<Failure>> {
        self.failure(code, case, outcome, SPARE_HASH_SEED)
    }

    /// Backs up a verdict that only forks have given.
    pub fn passes_cold(&self, code: &[u8], case: &Case) -> Result<bool> {
        let Ok(loaded) = self.load(code)? else {
            return Ok(false);
        };
        Ok(self.cold
            || !loaded.program.can_start_warm()
            || self.run_case(&loaded, case, 1, Start::Cold)?.is_none())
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

    fn load<'p>(&'p self, code: &'p [u8]) -> Result<Result<Loaded<'p>, Failure>> {
        let toolchain = program::toolchain_of(self.lang, self.rules, self.toolchains)?;
        if let Some(objection) = self.objection(code) {
            return Ok(Err(Failure::refusal(Verdict::Forbidden, objection)));
        }
        Ok(match toolchain.build(code)? {
            Ok(program) => Ok(Loaded { code, program }),
            Err(message) => Err(Failure::refusal(Verdict::CompileError, message)),
        })
    }

    fn turns(&self, loaded: &Loaded, cases: &[Case], rigour: Rigour) -> Vec<Turn> {
        // A seed changes the hashes of strings, and a grid holds none, so another round of a
        // task that may take minutes is only for code that shows some.
        let has_strings = |code: &[u8]| {
            code.iter().any(|byte| b"'\"".contains(byte))
                || code.windows(3).any(|word| word == b"str")
        };
        let rigour = match self.rules.judge {
            JudgeName::Arc if !has_strings(loaded.code) => Rigour::Screen,
            _ => rigour,
        };
        schedule::turns(
            cases,
            self.rules.judge,
            loaded.program.may_follow_hashes(),
            rigour,
        )
    }

    fn quickly(&self) -> Start {
        if self.cold { Start::Cold } else { Start::Warm }
    }

    fn run_on<'r>(&'r self, input: &'r Input, hash_seed: u32, start: Start) -> Run<'r> {
        Run {
            rules: self.rules,
            input,
            hash_seed,
            start,
            must_print: None,
        }
    }

    fn run_case(
        &self,
        loaded: &Loaded,
        case: &Case,
        hash_seed: u32,
        start: Start,
    ) -> Result<Option<Failure>> {
        Ok(self.attempt(loaded, case, hash_seed, start)?.1)
    }

    fn attempt(
        &self,
        loaded: &Loaded,
        case: &Case,
        hash_seed: u32,
        start: Start,
    ) -> Result<(Outcome, Option<Failure>)> {
        let run = Run {
            must_print: Some(&case.answer[..]).filter(|_| self.rules.compares_bytes()),
            ..self.run_on(&case.input, hash_seed, start)
        };
        let outcome = loaded.program.run(&run)?;
        let failure = match Self::refusal_in(loaded, &run, &outcome)? {
            Some(refusal) => Some(refusal),
            None => self.failure(loaded.code, case, &outcome, hash_seed)?,
        };
        Ok((outcome, failure))
    }

    /// An interpreter refuses a source in a run that fails before it prints.
    fn refusal_in(loaded: &Loaded, run: &Run, outcome: &Outcome) -> Result<Option<Failure>> {
        if !matches!(outcome.end, End::Exited(1..))
            || !outcome.stdout.is_empty()
            || verdict::limit_passed(run.rules, outcome, false).is_some()
        {
            return Ok(None);
        }
        let error = loaded.program.syntax_error(run, outcome)?;
        Ok(error.map(|error| Failure::refusal(Verdict::CompileError, error)))
    }

    fn failure(
        &self,
        code: &[u8],
        case: &Case,
        outcome: &Outcome,
        hash_seed: u32,
    ) -> Result<Option<Failure>> {
        let own_source = self.rules.quine.then(|| Case {
            answer: code.to_vec(),
            ..case.clone()
        });
        let case = own_source.as_ref().unwrap_or(case);
        let wrong = self.wrong(case, outcome)?;
        let fault = verdict::fault(self.rules, case.end, outcome, wrong);
        Ok(fault.map(|(verdict, cause)| Failure {
            verdict,
            cause,
            is_intermittent: false,
            run: Some(FailedRun {
                case: case.clone(),
                outcome: outcome.clone(),
                hash_seed,
            }),
        }))
    }

    fn wrong(&self, case: &Case, outcome: &Outcome) -> Result<Option<Wrong>> {
        let (rules, output) = (self.rules, &outcome.stdout);
        let is_blank = output.trim_ascii().is_empty();
        let wrong = |is_cut_short, cause: &str| Wrong {
            is_cut_short,
            cause: cause.to_owned(),
        };
        let compared = match &rules.checker {
            Some(_) if matches!(outcome.end, End::Timeout | End::OutputLimit) => None,
            Some(checker) => checker::objection(checker, rules, self.toolchains, case, output)?
                .map(|cause| wrong(is_blank, &cause)),
            None => compare::mismatch(rules, &case.answer, output)
                .map(|mismatch| wrong(mismatch.is_cut_short(), "the output is wrong")),
        };
        Ok(compared.or_else(|| match rules.judge {
            _ if !is_blank => None,
            JudgeName::CodeGolf => Some(wrong(false, "code.golf never accepts a blank output")),
            _ => rules.quine.then(|| wrong(false, "a quine is not blank")),
        }))
    }
}
