//! Judges a search's candidates cheaply, the cases that have failed most of them first.

mod judged;
mod python;
mod rust;

use std::collections::HashSet;
use std::sync::{Mutex, RwLock};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::Value;

use crate::core::golfer::{Depth, Sieve};
use crate::core::source::Lang;
use crate::host::hole::Case;
use crate::host::oracle::{CaseOracle, unbatched};

const QUICK_CASES: usize = 10;
/// Beside all that have ever failed a candidate.
const FIRM_CASES: usize = 48;
const OBSERVED_CASES: usize = 40;
const MOST_CASES: usize = 20_000;
/// Fresh cases stop coming when running them all takes this many times what one helping may.
const HELPINGS: u32 = 6;
/// One helping, where time does not count.
const UNTIMED_HELPING: usize = 100;
const UNTIMED_CASES: usize = 1500;

/// A case, and how long a candidate may take on it.
pub struct Trial {
    pub case: Case,
    pub limit: Duration,
}

pub enum Outcome {
    Passed,
    /// The number of the case, unless the candidate never ran.
    Failed(Option<usize>),
}

/// Some of `trials`, by number.
#[derive(Clone, Copy)]
pub struct Round<'a> {
    pub trials: &'a [Trial],
    pub order: &'a [usize],
    /// Multiplies the limits.
    pub patience: u32,
}

trait Runner: Sync {
    /// Runs each candidate until it fails.
    fn run(&self, codes: &[&[u8]], round: Round) -> Result<Vec<Outcome>>;

    /// How long `code` takes on each case.
    fn time(&self, code: &[u8], round: Round) -> Result<Vec<Duration>>;

    /// The least limit that is seldom passed by chance, and how many candidates to run at once.
    fn habits(&self) -> (Duration, usize);

    fn probe(&self, _question: &Value, _: Round) -> Result<Option<Value>> {
        Ok(None)
    }
}

pub struct CaseSieve<'a> {
    oracle: &'a CaseOracle<'a>,
    /// A program that passes, by which time is measured.
    reference: &'a [u8],
    runner: Box<dyn Runner + 'a>,
    trials: RwLock<Vec<Trial>>,
    intake: Mutex<Intake>,
    /// For each case that has failed a candidate, about how often it has lately.
    kills: Mutex<Vec<(usize, f64)>>,
    /// A cheap case, which goes first.
    opener: usize,
    batch: usize,
}

#[derive(Default)]
struct Intake {
    inputs: HashSet<(Vec<u8>, Vec<std::ffi::OsString>)>,
    /// How many of the oracle's cases have been taken.
    taken: usize,
    /// What the reference takes on all cases.
    cost: Duration,
    is_dry: bool,
}

impl<'a> CaseSieve<'a> {
    pub fn new(oracle: &'a CaseOracle<'a>, reference: &'a [u8]) -> Result<Self> {
        let judge = oracle.judge;
        let quick: Option<Box<dyn Runner>> = match judge.lang {
            _ if judge.cold => None,
            Lang::Py => python::Workers::new(judge, reference)?.map(|it| Box::new(it) as _),
            Lang::Rs => Some(Box::new(rust::Batches::new(judge)?)),
            Lang::Other(_) => None,
        };
        // A program may do what a quick runner cannot follow, such as write to a descriptor.
        if let Some(runner) = quick {
            let sieve = Self::with(oracle, reference, runner)?;
            if sieve.sift(&[reference], Depth::Firm)?[0] {
                return Ok(sieve);
            }
        }
        Self::with(oracle, reference, Box::new(judged::Judged(judge)))
    }

    fn with(
        oracle: &'a CaseOracle<'a>,
        reference: &'a [u8],
        runner: Box<dyn Runner + 'a>,
    ) -> Result<Self> {
        let mut sieve = Self {
            oracle,
            reference,
            batch: runner.habits().1,
            runner,
            trials: RwLock::default(),
            intake: Mutex::default(),
            kills: Mutex::default(),
            opener: 0,
        };
        sieve.widen(Some(Duration::ZERO))?;
        let trials = sieve.trials.get_mut().expect("no holder panics");
        let mut numbers: Vec<usize> = (0..trials.len().min(FIRM_CASES)).collect();
        numbers.sort_by_key(|&it| trials[it].case.input.stdin.len() + trials[it].case.answer.len());
        // The very smallest is often one that anything passes.
        sieve.opener = numbers[numbers.len() / 8];
        if trials[sieve.opener].limit > Duration::from_millis(150) {
            sieve.batch = sieve.batch.min(40);
        }
        Ok(sieve)
    }

    /// Returns how many of them were new.
    fn add(&self, intake: &mut Intake, cases: &[Case]) -> Result<usize> {
        let rules = self.oracle.judge.rules;
        let mut cases = unbatched(rules.judge, cases);
        cases.retain(|it| {
            intake
                .inputs
                .insert((it.input.stdin.clone(), it.input.args.clone()))
        });
        let limit = rules.time;
        let mut new: Vec<Trial> = cases
            .into_iter()
            .map(|case| Trial { case, limit })
            .collect();
        if new.is_empty() {
            return Ok(0);
        }
        let round = Round {
            trials: &new,
            order: &(0..new.len()).collect::<Vec<_>>(),
            patience: 1,
        };
        let times = self.runner.time(self.reference, round)?;
        for (trial, time) in new.iter_mut().zip(times) {
            // Golfed code is often slower, but a search has no time for what is much slower.
            let wanted = time * 3 + (time * 7).min(Duration::from_millis(70));
            trial.limit = self.runner.habits().0 + wanted.min(limit / 4).max(time * 3 / 2);
            intake.cost += time;
        }
        let count = new.len();
        self.trials.write().expect("no holder panics").extend(new);
        Ok(count)
    }

    fn order(&self, depth: Depth, count: usize) -> Vec<usize> {
        let kills = self.kills.lock().expect("no holder panics");
        let killers = kills.iter().map(|(number, _)| *number);
        let mut seen = HashSet::new();
        let all = [self.opener].into_iter().chain(killers).chain(0..count);
        let wanted = match depth {
            Depth::Quick => QUICK_CASES,
            Depth::Firm => FIRM_CASES + kills.len(),
            Depth::Thorough => count,
        };
        all.filter(|it| *it < count && seen.insert(*it))
            .take(wanted)
            .collect()
    }

    fn learn(&self, killer: usize, depth: Depth) {
        let mut kills = self.kills.lock().expect("no holder panics");
        let old = kills.iter().position(|(number, _)| *number == killer);
        let old = old.map_or(0.0, |index| kills.remove(index).1);
        kills.iter_mut().for_each(|(_, count)| *count *= 0.99);
        let top = kills.first().map_or(0.0, |(_, count)| *count);
        // One that the quick cases missed must be among them next time.
        let count = if depth == Depth::Quick {
            old
        } else {
            top.max(old)
        };
        kills.push((killer, count + 1.0));
        kills.sort_by(|(_, one), (_, other)| other.total_cmp(one));
    }
}

impl Sieve for CaseSieve<'_> {
    fn sift(&self, codes: &[&[u8]], depth: Depth) -> Result<Vec<bool>> {
        let trials = self.trials.read().expect("no holder panics");
        let round = Round {
            trials: &trials,
            order: &self.order(depth, trials.len()),
            patience: if depth == Depth::Quick { 1 } else { 2 },
        };
        let passed = |(outcome, code): (Outcome, &&[u8])| match outcome {
            Outcome::Passed => self.oracle.judge.objection(code).is_none(),
            Outcome::Failed(killer) => {
                killer
                    .filter(|it| *it != self.opener)
                    .inspect(|it| self.learn(*it, depth));
                false
            }
        };
        Ok(self
            .runner
            .run(codes, round)?
            .into_iter()
            .zip(codes)
            .map(passed)
            .collect())
    }

    fn batch(&self) -> usize {
        self.batch
    }

    fn widen(&self, time: Option<Duration>) -> Result<()> {
        let (began, mut intake) = (
            Instant::now(),
            self.intake.lock().expect("no holder panics"),
        );
        let known = self.oracle.known()[intake.taken..].to_vec();
        intake.taken += known.len();
        self.add(&mut intake, &known)?;
        let mut helping = time.map_or(UNTIMED_HELPING, |_| 16);
        loop {
            let is_wanted = match time {
                Some(time) => began.elapsed() < time && intake.cost < time * HELPINGS,
                None => helping == UNTIMED_HELPING && intake.inputs.len() < UNTIMED_CASES,
            };
            if !is_wanted || intake.is_dry || intake.inputs.len() > MOST_CASES {
                return Ok(());
            }
            let fresh = self.oracle.fresh(helping)?;
            intake.is_dry = self.add(&mut intake, &fresh)? == 0;
            helping = (helping * 4).min(1000);
        }
    }

    fn probe(&self, question: &Value) -> Result<Option<Value>> {
        let trials = self.trials.read().expect("no holder panics");
        let mut order = self.order(Depth::Firm, trials.len());
        fastrand::Rng::with_seed(question["seed"].as_u64().unwrap_or(0)).shuffle(&mut order);
        order.truncate(OBSERVED_CASES);
        let round = Round {
            trials: &trials,
            order: &order,
            patience: 12,
        };
        self.runner.probe(question, round)
    }
}
