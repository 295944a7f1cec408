//! Judges candidates by cases: quickly during a search, and a winner on cases that it never saw.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{RwLock, RwLockReadGuard};

use anyhow::Result;

use crate::core::problem::Oracle;
use crate::host::hole::{Case, Input, JudgeName};
use crate::host::judge::{Judge, Verdict};

const UNSEEN_CASES: usize = 30;
const GRIDS_IN_A_RUN: usize = 250;
/// Far from the seeds that `check --fresh` starts with.
const FIRST_UNSEEN_SEED: u64 = 1_000_000;

/// Gives this many cases, from this seed on.
pub type Supply<'a> = Box<dyn Fn(usize, u64) -> Result<Vec<Case>> + Sync + 'a>;

pub struct CaseOracle<'a> {
    pub judge: Judge<'a>,
    known: RwLock<Vec<Case>>,
    supply: Option<Supply<'a>>,
    next_seed: AtomicU64,
    confirmed_on: AtomicUsize,
    /// The case that failed last.
    suspect: AtomicUsize,
}

impl<'a> CaseOracle<'a> {
    pub fn new(judge: Judge<'a>, known: Vec<Case>, supply: Option<Supply<'a>>) -> Self {
        Self {
            judge,
            known: known.into(),
            supply,
            next_seed: FIRST_UNSEEN_SEED.into(),
            confirmed_on: AtomicUsize::new(0),
            suspect: AtomicUsize::new(0),
        }
    }

    pub fn known(&self) -> RwLockReadGuard<'_, Vec<Case>> {
        self.known.read().expect("no holder panics")
    }

    /// How many unseen cases the last confirmation ran.
    pub fn unseen_count(&self) -> usize {
        self.confirmed_on.load(Ordering::Relaxed)
    }

    /// A few fixed inputs cannot vouch for a bold rewrite, unless they are the only input there is.
    pub fn can_vouch_for_bold(&self) -> bool {
        self.supply.is_some() || self.known().iter().all(|it| it.input == Input::default())
    }

    pub fn verdict(&self, code: &[u8]) -> Result<Verdict> {
        self.judge.screen(code, &self.known(), &self.suspect)
    }

    /// Cases that nothing has seen; none if there is no supply.
    pub fn fresh(&self, count: usize) -> Result<Vec<Case>> {
        let seed = self.next_seed.fetch_add(count as u64, Ordering::Relaxed);
        (self.supply.as_ref()).map_or(Ok(Vec::new()), |supply| supply(count, seed))
    }
}

/// The same cases in few runs, where the judge takes many in one.
pub fn batched(judge: JudgeName, cases: &[Case]) -> Vec<Case> {
    let size = if judge == JudgeName::Arc {
        GRIDS_IN_A_RUN
    } else {
        1
    };
    let joined = |batch: &[Case]| {
        let mut whole = batch[0].clone();
        for case in &batch[1..] {
            whole.input.stdin.extend(&case.input.stdin);
            whole.answer.extend(&case.answer);
        }
        whole
    };
    cases.chunks(size).map(joined).collect()
}

impl Oracle for CaseOracle<'_> {
    fn screen(&self, code: &[u8]) -> Result<bool> {
        Ok(self.verdict(code)? == Verdict::Pass)
    }

    fn confirm(&self, code: &[u8]) -> Result<bool> {
        // A screen is warm, and meets few hash seeds.
        let unseen = self.fresh(UNSEEN_CASES)?;
        self.confirmed_on
            .store(self.judge.rules.count(&unseen), Ordering::Relaxed);
        let cases = [&self.known()[..], &unseen].concat();
        let Some(failure) = self.judge.check(code, &cases)? else {
            return Ok(true);
        };
        let mut known = self.known.write().expect("no holder panics");
        known.extend(failure.run.map(|run| run.case));
        Ok(false)
    }

    fn has_unseen_cases(&self) -> bool {
        self.supply.is_some()
    }
}
