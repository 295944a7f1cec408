//! Searches for any program that passes, as a golfer does: it tries an idea, and runs it.
//!
//! Trust comes in layers, each dearer than the last. A move must pass the few cases that have
//! failed most moves; a program that the search goes on from, some dozens; the best, from time to
//! time, all that are known and some fresh ones; and the result, cases that nothing was fitted to.

mod catalogue;
mod dialect;
mod hints;
mod ledger;
mod node_edits;
mod pattern;
mod pool;
mod recital;
mod seeds;
mod step;
mod token_edits;
pub mod tree;
mod vetting;

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use anyhow::Result;
use fastrand::Rng;

pub use catalogue::Catalogue;
pub use dialect::{C_LIKE, Dialect, Form, Inquiry, Recitals, Vocabulary};
pub use pattern::{Fragment, Grammar};

use self::ledger::Ledger;
use self::pool::{Pool, State};
use super::language::Language;
use super::problem::Problem;
use super::rule::{Phase, Rule, RuleId};
use super::search::{Polished, Shrinker};

const FINISH: RuleId = RuleId::bold("finish");
/// Without a time limit, each unit of effort is this many batches, and each stands for this long.
const BATCHES_PER_EFFORT: usize = 100;
const FEWEST_BATCHES: usize = 12;
const SECONDS_PER_BATCH: f64 = 0.15;
/// The part of the steps that go on from programs to which the last rules have been applied.
const FINISHED_SHARE: f64 = 0.25;
/// After a result fails the last check, the search goes on for this part of its budget.
const REPAIR: f64 = 0.08;
const LAST_CHECKS: usize = 5;

/// The moves that need no knowledge of a language.
pub fn rules() -> Vec<Rule> {
    let finish = [(
        FINISH,
        "Applies the rules that hide structure, and chooses the names.",
    )];
    let all = [
        node_edits::RULES,
        token_edits::RULES,
        step::RULES,
        recital::RULES,
        &finish,
    ]
    .concat();
    let record = |(id, summary)| Rule {
        id,
        phase: Phase::Simplify,
        summary,
        examples: &[],
        action: (),
    };
    all.into_iter().map(record).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// The few cases that have failed the most candidates.
    Quick,
    Firm,
    /// All that are known.
    Thorough,
}

/// Judges many candidates cheaply. It may be wrong either way; the [`Problem`] has the last word.
pub trait Sieve: Sync {
    fn sift(&self, codes: &[&[u8]], depth: Depth) -> Result<Vec<bool>>;

    /// How many candidates are worth sifting at once.
    fn batch(&self) -> usize;

    /// Takes in the oracle's counterexamples, and fresh cases for about this long.
    fn widen(&self, time: Option<Duration>) -> Result<()>;

    /// What the program prints, if it only ever has one input.
    fn only_output(&self) -> Option<Vec<u8>>;

    /// See [`dialect::Probe`]. `None` if the language has no instruments, or the run failed.
    fn probe(&self, _request: &serde_json::Value) -> Result<Option<serde_json::Value>> {
        Ok(None)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Budget {
    /// Since when, and for how long. Without it, effort counts candidates, on one thread.
    pub time: Option<(Instant, Duration)>,
    pub seed: u64,
}

pub struct Golfed {
    pub polished: Polished,
    pub candidates: usize,
    /// How many cases that nothing was fitted to it has passed, if it is the search's own.
    pub unseen: Option<usize>,
}

/// Rules such as aliases hide the structure that moves need, so most steps are made before them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    Open,
    Finished,
}

/// Work that is done from time to time, and takes only its share of the time.
#[derive(Clone, Copy)]
enum Chore {
    Observe,
    Audit,
    Publish,
}

#[derive(Default)]
struct Shared {
    open: Pool,
    finished: Pool,
    ledger: Ledger,
    held_firm: HashSet<String>,
    /// The source packs better than anything that the rules make of it.
    is_tuned: bool,
    /// When each chore is next due, by the clock.
    due: [f64; 3],
    /// The open programs whose finished form has been pooled.
    finished_from: Vec<Arc<State>>,
    /// The smallest that has passed all known cases, and whether the problem has seen it.
    audited: Option<(Arc<State>, bool)>,
    /// What the problem has confirmed, the smallest last.
    trophies: Vec<Arc<State>>,
}

impl Shared {
    fn pool(&mut self, stage: Stage) -> &mut Pool {
        match stage {
            Stage::Open => &mut self.open,
            Stage::Finished => &mut self.finished,
        }
    }

    fn retain(&mut self, keep: impl Fn(&State) -> bool) {
        self.open.retain(&keep);
        self.finished.retain(&keep);
        self.audited.take_if(|(state, _)| !keep(state));
        self.trophies.retain(|state| keep(state));
    }
}

pub struct Golfer<'a> {
    shrinker: &'a Shrinker<'a>,
    dialect: &'a dyn Language,
    problem: &'a Problem<'a>,
    sieve: &'a dyn Sieve,
    budget: Budget,
    /// The rules that wait for [`Stage::Finished`].
    finishing: Vec<RuleId>,
    candidates: AtomicUsize,
    spent: AtomicUsize,
    shared: Mutex<Shared>,
}

impl<'a> Golfer<'a> {
    pub fn new(
        shrinker: &'a Shrinker,
        problem: &'a Problem,
        sieve: &'a dyn Sieve,
        budget: Budget,
    ) -> Self {
        let dialect = shrinker.language;
        let finishing = dialect
            .rules()
            .into_iter()
            .filter(|it| it.phase == Phase::Finish);
        Self {
            shrinker,
            dialect,
            problem,
            sieve,
            budget,
            finishing: finishing.map(|rule| rule.id).collect(),
            candidates: 0.into(),
            spent: 0.into(),
            shared: Mutex::default(),
        }
    }

    /// Goes on from `source` and from `start`, its confirmed form, and gives nothing longer.
    pub fn run(&self, source: &[u8], start: Polished) -> Result<Golfed> {
        self.sieve.widen(self.share_of_time(0.03))?;
        self.sow(source, &start)?;
        let mut end = self.length();
        for attempt in 0..LAST_CHECKS {
            self.problem.watcher.stage("searching", 0);
            self.search_until(end, attempt as u64)?;
            self.problem.watcher.stage("checking on unseen cases", 0);
            let Some((state, polished)) = self.champion(&start)? else {
                break;
            };
            if let Some(unseen) = self.problem.certifies(polished.code())? {
                return Ok(self.golfed(polished, Some(unseen)));
            }
            self.refute(&state)?;
            // It may be what `-o` holds, and what Ctrl-C would give.
            self.problem.confirms(start.code())?;
            // The last tries fall back on what is left, since each repair may bring a new fault.
            end = self.clock()
                + if attempt < 2 {
                    self.length() * REPAIR
                } else {
                    0.0
                };
        }
        Ok(self.golfed(start, None))
    }

    fn golfed(&self, polished: Polished, unseen: Option<usize>) -> Golfed {
        Golfed {
            polished,
            candidates: self.candidates.load(Ordering::Relaxed),
            unseen,
        }
    }

    fn search_until(&self, end: f64, attempt: u64) -> Result<()> {
        let lane = |number: usize| -> Result<()> {
            let mut random =
                Rng::with_seed(self.budget.seed ^ (number as u64) << 48 ^ attempt << 56);
            while self.clock() < end && self.descend(end, &mut random)? {}
            Ok(())
        };
        match self.budget.time {
            Some(_) => rayon::broadcast(|it| lane(it.index()))
                .into_iter()
                .collect(),
            None => lane(0),
        }
    }

    /// Takes a program from a pool, and steps on for as long as that gains. `false` if there is none.
    fn descend(&self, end: f64, random: &mut Rng) -> Result<bool> {
        let late = (self.clock() / self.length()).min(1.0);
        let mut stages = [Stage::Open, Stage::Finished];
        let share = match self.shared().is_tuned {
            true => 1.0 - FINISHED_SHARE,
            false => FINISHED_SHARE * 2.0 * late,
        };
        if random.f64() < share {
            stages.reverse();
        }
        let pick = |stage| Some((stage, self.shared().pool(stage).pick(random)?));
        let Some((stage, mut state)) = stages.into_iter().find_map(pick) else {
            return Ok(false);
        };
        while self.clock() < end {
            self.when_due(Chore::Audit, 1.0, 4.0, || self.audit())?;
            self.when_due(Chore::Publish, 4.0, 10.0, || self.publish())?;
            // The quick cases have every lesson that was learnt since a program was first held firm.
            let is_new = self.shared().held_firm.insert(state.form.code.clone());
            let depth = if is_new { Depth::Firm } else { Depth::Quick };
            if !self.passes(state.form.code.as_bytes(), depth)? {
                self.weed()?;
                self.shared().retain(|other| other.form != state.form);
                break;
            }
            let observed = self.when_due(Chore::Observe, 0.4, 1.0, || {
                self.step(stage, &state, true, random)
            })?;
            let child = observed.map_or_else(|| self.step(stage, &state, false, random), Ok)?;
            match child.filter(|child| child.size < state.size) {
                Some(smaller) => state = smaller,
                None => break,
            }
        }
        Ok(true)
    }

    /// Does `work` if it is due. It is then put off for `pause`, or `ratio` times what it took.
    fn when_due<T>(
        &self,
        chore: Chore,
        pause: f64,
        ratio: f64,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<Option<T>> {
        let began = self.clock();
        {
            let due = &mut self.shared().due[chore as usize];
            if began < *due {
                return Ok(None);
            }
            *due = f64::INFINITY;
        }
        let result = work()?;
        let now = self.clock();
        self.shared().due[chore as usize] = now + pause.max((now - began) * ratio);
        Ok(Some(result))
    }

    fn is_on(&self, rule: RuleId) -> bool {
        self.shrinker.skipped.iter().all(|id| id != rule.name)
    }

    fn price(&self, form: &Form) -> usize {
        let code = form.code.as_bytes();
        (self.shrinker.language).estimate(code, code, &self.shrinker.options)
    }

    fn sift(&self, codes: &[&[u8]], depth: Depth) -> Result<Vec<bool>> {
        if codes.is_empty() {
            return Ok(Vec::new());
        }
        self.candidates.fetch_add(codes.len(), Ordering::Relaxed);
        self.problem.watcher.advance(codes.len());
        self.sieve.sift(codes, depth)
    }

    fn passes(&self, code: &[u8], depth: Depth) -> Result<bool> {
        Ok(self.sift(&[code], depth)?[0])
    }

    fn spend(&self, candidates: usize) {
        self.spent.fetch_add(candidates, Ordering::Relaxed);
    }

    /// Seconds, or what the candidates so far stand for.
    fn clock(&self) -> f64 {
        let batches = || self.spent.load(Ordering::Relaxed) as f64 / self.sieve.batch() as f64;
        let elapsed = |(since, _): (Instant, _)| since.elapsed().as_secs_f64();
        (self.budget.time).map_or_else(|| batches() * SECONDS_PER_BATCH, elapsed)
    }

    fn length(&self) -> f64 {
        let batches =
            (BATCHES_PER_EFFORT * self.shrinker.options.effort as usize).max(FEWEST_BATCHES);
        (self.budget.time).map_or(batches as f64 * SECONDS_PER_BATCH, |(_, it)| {
            it.as_secs_f64()
        })
    }

    fn share_of_time(&self, share: f64) -> Option<Duration> {
        self.budget.time.map(|(_, length)| length.mul_f64(share))
    }

    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().expect("no holder panics")
    }
}
