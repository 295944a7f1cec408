//! Runs that are for a golfer to look at: past the first failure, or with no answer at all.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use rayon::prelude::*;

use super::program::Start;
use super::schedule::Rigour;
use super::{FailedRun, Failure, Judge, Verdict, compare, verdict};
use crate::host::hole::{Case, JudgeName};
use crate::host::notice::Count;
use crate::host::process::Outcome;

#[derive(Default)]
pub struct Tally {
    /// Counted as the rules count cases.
    pub passed: usize,
    /// Cases were left out, since one had run out of time and they may too.
    pub gave_up: bool,
    /// What [`Judge::check`] would give.
    pub failure: Option<Failure>,
    /// The run that failed, or else the first that wrote to standard error, or else the first.
    pub shown: Option<Outcome>,
}

impl Tally {
    fn refused(refusal: Failure) -> Self {
        Self {
            failure: Some(refusal),
            ..Self::default()
        }
    }
}

impl Judge<'_> {
    pub fn tally(&self, code: &[u8], cases: &[Case]) -> Result<Tally> {
        let loaded = match self.load(code)? {
            Ok(loaded) => loaded,
            Err(refusal) => return Ok(Tally::refused(refusal)),
        };
        let turns = self.turns(&loaded, cases, Rigour::Verdict);
        let (made, is_hopeless) = (Count::start("cases", cases.len()), AtomicBool::new(false));
        let run = |index: usize| {
            let start = self.start_at(index, &loaded);
            let (mut outcome, failure) =
                self.attempt(&loaded, &cases[index], turns[index].1, start)?;
            if failure
                .as_ref()
                .is_some_and(|failure| failure.verdict == Verdict::Timeout || failure.run.is_none())
            {
                is_hopeless.store(true, Ordering::Relaxed);
            }
            made.tick();
            let passed = match (&failure, self.rules.judge) {
                (None, _) => self.rules.count(&cases[index..=index]),
                (_, JudgeName::Arc) => compare::grids_right(&cases[index].answer, &outcome.stdout),
                _ => 0,
            };
            if index > 0 && outcome.stderr.is_empty() {
                outcome.stdout = Vec::new();
            }
            Ok((index, passed, outcome, failure))
        };
        // In order, so that no case is left out before one that failed.
        let mut runs = (0..cases.len())
            .take_while(|_| !is_hopeless.load(Ordering::Relaxed))
            .par_bridge()
            .map(run)
            .collect::<Result<Vec<_>>>()?;
        drop(made);
        runs.sort_by_key(|(index, ..)| *index);

        let mut passed = runs.iter().map(|(_, passed, ..)| passed).sum();
        let first = runs
            .iter_mut()
            .find_map(|(index, _, _, failure)| Some((*index, failure.take()?)));
        let failure = match first {
            Some((index, failure)) if self.start_at(index, &loaded) == Start::Cold => Some(failure),
            Some((index, failure)) => {
                match self.unless_the_fork_is_to_blame(
                    failure,
                    &loaded,
                    &cases[index],
                    turns[index].1,
                )? {
                    None => {
                        return Self {
                            cold: true,
                            ..*self
                        }
                        .tally(code, cases);
                    }
                    failure => failure,
                }
            }
            None => {
                let failure = self.check_from(cases.len(), &loaded, cases)?;
                passed -= usize::from(failure.is_some());
                failure
            }
        };
        let outcomes = || runs.iter().map(|(_, _, outcome, _)| outcome);
        let shown = match &failure {
            Some(failure) => failure.run.as_ref().map(|run| &run.outcome),
            None => outcomes()
                .find(|outcome| !outcome.stderr.is_empty())
                .or(outcomes().next()),
        };
        Ok(Tally {
            passed,
            gave_up: runs.len() < cases.len() && shown.is_some(),
            shown: shown.cloned(),
            failure,
        })
    }

    /// One run on a case that has no answer. It can still break the judge's other rules.
    pub fn try_out(&self, code: &[u8], case: &Case) -> Result<Tally> {
        let loaded = match self.load(code)? {
            Ok(loaded) => loaded,
            Err(refusal) => return Ok(Tally::refused(refusal)),
        };
        let run = self.run_on(&case.input, 1, Start::Cold);
        let outcome = loaded.program.run(&run)?;
        if let Some(refusal) = Self::refusal_in(&loaded, &run, &outcome)? {
            return Ok(Tally::refused(refusal));
        }
        let failed = |(verdict, cause)| Failure {
            run: Some(FailedRun {
                // With the output as its answer, there is no diff to show.
                case: Case {
                    answer: outcome.stdout.clone(),
                    ..case.clone()
                },
                outcome: outcome.clone(),
                hash_seed: run.hash_seed,
            }),
            ..Failure::refusal(verdict, cause)
        };
        Ok(Tally {
            failure: verdict::fault(self.rules, None, &outcome, None).map(failed),
            shown: Some(outcome),
            ..Tally::default()
        })
    }
}
