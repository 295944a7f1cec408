//! Runs each candidate as the judge does, which suits any language and any rules.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Outcome, Round, Runner};
use crate::host::hole::{Case, Rules};
use crate::host::judge::{Judge, Verdict};

pub struct Judged<'a>(pub Judge<'a>);

impl Runner for Judged<'_> {
    fn run(&self, codes: &[&[u8]], round: Round) -> Result<Vec<Outcome>> {
        let trials = || round.order.iter().map(|&number| &round.trials[number]);
        let cases: Vec<Case> = trials().map(|trial| trial.case.clone()).collect();
        let limit = trials().map(|trial| trial.limit).max().unwrap_or_default();
        let rules = &Rules {
            time: self.0.rules.time.min(limit * round.patience),
            ..self.0.rules.clone()
        };
        let judge = Judge { rules, ..self.0 };
        let run = |code: &&[u8]| {
            let suspect = AtomicUsize::new(0);
            Ok(match judge.screen(code, &cases, &suspect)? {
                Verdict::Pass => Outcome::Passed,
                _ => Outcome::Failed(Some(round.order[suspect.load(Ordering::Relaxed)])),
            })
        };
        codes.iter().map(run).collect()
    }

    fn time(&self, code: &[u8], round: Round) -> Result<Vec<Duration>> {
        // Builds it, which is no part of a case's time.
        let _ = self.0.observe(code, &[])?;
        let time = |&number: &usize| {
            let began = Instant::now();
            let _ = self.0.observe(code, &[&round.trials[number].case.input])?;
            Ok(began.elapsed())
        };
        round.order.iter().map(time).collect()
    }

    fn habits(&self) -> (Duration, usize) {
        (Duration::from_millis(120), 16)
    }
}
