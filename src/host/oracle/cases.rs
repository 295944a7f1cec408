//! Judges candidates by cases: quickly during a search, and a winner on cases that it never saw.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, RwLock, RwLockReadGuard};

use anyhow::{Result, ensure};

use crate::core::problem::Oracle;
use crate::core::text::counted;
use crate::host::hole::{Case, Input, JudgeName};
use crate::host::judge::{Judge, Verdict};

const UNSEEN_CASES: usize = 30;
const LAST_CASES: usize = 1000;
/// With no generator, a search needs this many different cases, and one in so many is held back.
const FEWEST_CASES: usize = 20;
const HELD_BACK: usize = 4;
const GRIDS_IN_A_RUN: usize = 50;
/// However slow a program is, its screens run this many cases.
const FEWEST_SCREENED: usize = 6;
/// Far from the seeds that `check --fresh` starts with.
const FIRST_UNSEEN_SEED: u64 = 1_000_000;

/// Gives this many cases, from this seed on.
pub type Supply<'a> = Box<dyn Fn(usize, u64) -> Result<Vec<Case>> + Sync + 'a>;

pub struct CaseOracle<'a> {
    pub judge: Judge<'a>,
    known: RwLock<Vec<Case>>,
    supply: Option<Supply<'a>>,
    /// What a search is not shown, where there is no supply.
    held_back: Mutex<Vec<Case>>,
    /// What screens have no time for, and leave to confirmations.
    deferred: Vec<Case>,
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
            held_back: Mutex::default(),
            deferred: Vec::new(),
            next_seed: FIRST_UNSEEN_SEED.into(),
            confirmed_on: AtomicUsize::new(0),
            suspect: AtomicUsize::new(0),
        }
    }

    fn distinct(&self) -> Vec<Case> {
        distinct(self.judge.rules.judge, &self.known())
    }

    pub fn can_vouch_for_search(&self) -> Result<()> {
        let count = self.distinct().len();
        ensure!(
            self.can_vouch_for_bold() || count >= FEWEST_CASES,
            "--search would fit a program to only {}; it needs {FEWEST_CASES} different ones, so as to keep some unseen. \
             Add cases, or give a command that makes an input from a seed, as --generator or as `generator` in hole.toml",
            counted(count, "case")
        );
        Ok(())
    }

    /// Makes sure that a searched program can meet cases that it was not fitted to.
    pub fn for_search(mut self, seed: u64) -> Result<Self> {
        self.can_vouch_for_search()?;
        *self.next_seed.get_mut() += seed % 1000 * FIRST_UNSEEN_SEED;
        if self.can_vouch_for_bold() {
            return Ok(self);
        }
        let (judge, mut cases) = (self.judge.rules.judge, self.distinct());
        fastrand::Rng::with_seed(seed).shuffle(&mut cases);
        self.held_back = cases
            .split_off(cases.len() - cases.len() / HELD_BACK)
            .into();
        self.known = batched(judge, &cases).into();
        Ok(self)
    }

    /// Lets screens run about this share of the cases. A confirmation still runs them all.
    pub fn screening(mut self, share: f64) -> Self {
        let mut cases = self.distinct();
        let kept = FEWEST_SCREENED.max((cases.len() as f64 * share) as usize);
        if kept * 2 < cases.len() {
            self.deferred = cases.split_off(kept);
            self.known = batched(self.judge.rules.judge, &cases).into();
        }
        self
    }

    pub fn deferred(&self) -> &[Case] {
        &self.deferred
    }

    /// How many different cases a confirmed program has passed, beside the unseen ones.
    pub fn count(&self) -> usize {
        let rules = self.judge.rules;
        match self.deferred.len() {
            0 => rules.count(&self.known()),
            _ => distinct(rules.judge, &[&self.known(), &self.deferred[..]].concat()).len(),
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

/// One case for each different input.
fn distinct(judge: JudgeName, cases: &[Case]) -> Vec<Case> {
    let (mut cases, mut inputs) = (unbatched(judge, cases), HashSet::new());
    cases.retain(|it| inputs.insert((it.input.stdin.clone(), it.input.args.clone())));
    cases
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

/// A case for each input.
pub fn unbatched(judge: JudgeName, cases: &[Case]) -> Vec<Case> {
    if judge != JudgeName::Arc {
        return cases.to_vec();
    }
    let lines = |text: &[u8]| {
        text.split_inclusive(|it| *it == b'\n')
            .map(<[u8]>::to_vec)
            .collect::<Vec<_>>()
    };
    let grids = cases.iter().flat_map(|case| {
        let pairs = lines(&case.input.stdin)
            .into_iter()
            .zip(lines(&case.answer));
        pairs.map(|(grid, answer)| Case {
            end: case.end,
            ..Case::new(case.name.clone(), grid.into(), answer)
        })
    });
    grids.collect()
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
        let deferred = batched(self.judge.rules.judge, &self.deferred);
        let cases = [&self.known()[..], &unseen, &deferred].concat();
        let Some(failure) = self.judge.check(code, &cases)? else {
            return Ok(true);
        };
        let mut known = self.known.write().expect("no holder panics");
        known.extend(failure.run.map(|run| run.case));
        Ok(false)
    }

    fn certify(&self, code: &[u8]) -> Result<Option<usize>> {
        let rules = self.judge.rules;
        let mut held_back = self.held_back.lock().expect("no holder panics");
        let unseen = [batched(rules.judge, &held_back), self.fresh(LAST_CASES)?].concat();
        let cold = Judge {
            cold: true,
            ..self.judge
        };
        let suspect = AtomicUsize::new(0);
        if unseen.is_empty() || cold.screen(code, &unseen, &suspect)? == Verdict::Pass {
            return Ok(Some(rules.count(&unseen)));
        }
        // Of held-back cases only the one at fault is given up, since there are no more.
        let mut learnt = unseen;
        if self.supply.is_none() {
            cold.screen(code, &held_back, &suspect)?;
            learnt = vec![held_back.remove(suspect.into_inner())];
        } else if rules.judge != JudgeName::Arc {
            learnt = vec![learnt.swap_remove(suspect.into_inner())];
        }
        self.known.write().expect("no holder panics").extend(learnt);
        Ok(None)
    }

    fn has_unseen_cases(&self) -> bool {
        self.supply.is_some() || !self.deferred.is_empty()
    }
}
