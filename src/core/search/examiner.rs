//! Judges a hole's candidates: quickly during a search, and a winner on cases that it never saw.

use std::sync::atomic::AtomicUsize;

use anyhow::Result;

use super::Memo;
use crate::host::hole::{Case, Suite};
use crate::host::judge::{Judge, Verdict};

const UNSEEN_CASES: usize = 30;
/// Far from the seeds that `check --fresh` starts with.
const FIRST_UNSEEN_SEED: u64 = 1_000_000;

pub struct Examiner<'a> {
    pub judge: Judge<'a>,
    pub cases: Vec<Case>,
    suite: Suite<'a>,
    verdicts: Memo<Verdict>,
    suspect: AtomicUsize,
    next_seed: u64,
}

impl<'a> Examiner<'a> {
    pub fn new(judge: Judge<'a>, suite: Suite<'a>) -> Result<Self> {
        let cases = suite.cases(0, 1)?;
        Ok(Self {
            judge,
            cases,
            suite,
            verdicts: Memo::default(),
            suspect: AtomicUsize::new(0),
            next_seed: FIRST_UNSEEN_SEED,
        })
    }

    /// A few fixed inputs cannot vouch for a bold rewrite, unless they are the only input there is.
    pub fn can_vouch_for_bold(&self) -> bool {
        self.suite.makes_fresh_cases()
            || self
                .cases
                .iter()
                .all(|case| case.input == Default::default())
    }

    pub fn screen(&self, code: &[u8]) -> Result<Verdict> {
        self.verdicts
            .recall_or(code, || self.judge.screen(code, &self.cases, &self.suspect))
    }

    /// A case that the winner fails joins the suite, and all that passed must be screened again.
    pub fn confirms(&mut self, winner: &[u8]) -> Result<bool> {
        let count = if self.suite.makes_fresh_cases() {
            UNSEEN_CASES
        } else {
            0
        };
        let unseen = self.suite.fresh(count, self.next_seed)?;
        self.next_seed += count as u64;
        // The search ran the suite warm, so one of its cases is left to run cold.
        let Some(failure) = self
            .judge
            .check(winner, &[&self.cases[..1], &unseen].concat())?
        else {
            return Ok(true);
        };
        self.verdicts.forget(|verdict| verdict == Verdict::Pass);
        self.verdicts.recall_or(winner, || Ok(failure.verdict))?;
        self.cases.extend(failure.run.map(|run| run.case));
        Ok(false)
    }
}
