//! Judges a search's candidates cheaply, the cases that have failed most of them first.

mod judged;
mod python;
mod rust;

use std::collections::{HashMap, HashSet};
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
/// Where time counts, a slow program gets fewer: what it runs in this long, and at least so many.
const QUICK_TIME: (Duration, usize) = (Duration::from_millis(20), 3);
const FIRM_TIME: (Duration, usize) = (Duration::from_millis(200), 8);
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
    /// What the reference takes, or nothing where time must not count.
    cost: Duration,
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
    /// The candidates that have passed every case, and how many cases there were then.
    proven: Mutex<HashMap<Vec<u8>, usize>>,
    /// A cheap case, which goes first.
    opener: usize,
    batch: usize,
    is_timed: bool,
}

#[derive(Default)]
struct Intake {
    inputs: HashSet<(Vec<u8>, Vec<std::ffi::OsString>)>,
    /// How many of the oracle's cases have been taken.
    taken: usize,
    taken_of_deferred: usize,
    /// What the reference takes on all cases.
    cost: Duration,
    is_dry: bool,
}

impl<'a> CaseSieve<'a> {
    pub fn new(oracle: &'a CaseOracle<'a>, reference: &'a [u8], is_timed: bool) -> Result<Self> {
        let judge = oracle.judge;
        let quick: Option<Box<dyn Runner>> = match judge.lang {
            _ if judge.cold => None,
            Lang::Py => python::Workers::new(judge, reference)?.map(|it| Box::new(it) as _),
            Lang::Rs => Some(Box::new(rust::Batches::new(judge)?)),
            Lang::Other(_) => None,
        };
        // A program may do what a quick runner cannot follow, such as write to a descriptor.
        if let Some(runner) = quick {
            let sieve = Self::with(oracle, reference, runner, is_timed)?;
            if sieve.sift(&[reference], Depth::Firm)?[0] {
                return Ok(sieve);
            }
        }
        Self::with(oracle, reference, Box::new(judged::Judged(judge)), is_timed)
    }

    fn with(
        oracle: &'a CaseOracle<'a>,
        reference: &'a [u8],
        runner: Box<dyn Runner + 'a>,
        is_timed: bool,
    ) -> Result<Self> {
        let mut sieve = Self {
            oracle,
            reference,
            batch: runner.habits().1,
            runner,
            trials: RwLock::default(),
            intake: Mutex::default(),
            kills: Mutex::default(),
            proven: Mutex::default(),
            opener: 0,
            is_timed,
        };
        sieve.widen(Some(Duration::ZERO))?;
        let trials = sieve.trials.get_mut().expect("no holder panics");
        let mut numbers: Vec<usize> = (0..trials.len().min(FIRM_CASES)).collect();
        numbers.sort_by_key(|&it| trials[it].case.input.stdin.len() + trials[it].case.answer.len());
        // The very smallest is often one that anything passes.
        sieve.opener = numbers[numbers.len() / 8];
        let Trial { limit, cost, .. } = trials[sieve.opener];
        if limit > Duration::from_millis(150) || cost > QUICK_TIME.0 / 4 {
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
        let (limit, cost) = (rules.time, Duration::ZERO);
        let mut new: Vec<Trial> = cases
            .into_iter()
            .map(|case| Trial { case, limit, cost })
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
            trial.cost = time * u32::from(self.is_timed);
            intake.cost += time;
        }
        let count = new.len();
        self.trials.write().expect("no holder panics").extend(new);
        Ok(count)
    }

    fn order(&self, depth: Depth, trials: &[Trial]) -> Vec<usize> {
        let kills = self.kills.lock().expect("no holder panics");
        let killers = kills.iter().map(|(number, _)| *number);
        let (count, mut seen) = (trials.len(), HashSet::new());
        let all = [self.opener].into_iter().chain(killers).chain(0..count);
        let (most, (time, fewest)) = match depth {
            Depth::Quick => (QUICK_CASES, QUICK_TIME),
            Depth::Firm => (FIRM_CASES + kills.len(), FIRM_TIME),
            Depth::Thorough => (count, (Duration::MAX, count)),
        };
        let (mut order, mut spent) = (Vec::new(), Duration::ZERO);
        for number in all.filter(|it| *it < count && seen.insert(*it)).take(most) {
            spent += trials[number].cost;
            if spent > time && order.len() >= fewest {
                break;
            }
            order.push(number);
        }
        order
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
            order: &self.order(depth, &trials),
            patience: if depth == Depth::Quick { 1 } else { 2 },
        };
        let passed = |outcome: Outcome, code: &[u8]| match outcome {
            Outcome::Passed => self.oracle.judge.objection(code).is_none(),
            Outcome::Failed(killer) => {
                killer
                    .filter(|it| *it != self.opener)
                    .inspect(|it| self.learn(*it, depth));
                false
            }
        };
        let proven = || self.proven.lock().expect("no holder panics");
        // A thorough run is made again, since it may meet another hash seed.
        let is_proven =
            |code: &&[u8]| depth != Depth::Thorough && proven().get(*code) == Some(&trials.len());
        let mut verdicts: Vec<bool> = codes.iter().map(is_proven).collect();
        let open: Vec<usize> = (0..codes.len()).filter(|&it| !verdicts[it]).collect();
        if open.is_empty() {
            return Ok(verdicts);
        }
        let untried: Vec<&[u8]> = open.iter().map(|&it| codes[it]).collect();
        for (at, outcome) in open.into_iter().zip(self.runner.run(&untried, round)?) {
            verdicts[at] = passed(outcome, codes[at]);
            if verdicts[at] && round.order.len() == trials.len() {
                proven().insert(codes[at].to_vec(), trials.len());
            }
        }
        Ok(verdicts)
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
        let mut helping = time.map_or(UNTIMED_HELPING, |_| 8);
        loop {
            let is_wanted = match time {
                Some(time) => began.elapsed() < time && intake.cost < time * HELPINGS,
                None => helping == UNTIMED_HELPING && intake.inputs.len() < UNTIMED_CASES,
            };
            if !is_wanted || intake.is_dry || intake.inputs.len() > MOST_CASES {
                return Ok(());
            }
            let asked = Instant::now();
            let deferred = &self.oracle.deferred()[intake.taken_of_deferred..];
            let deferred = &deferred[..deferred.len().min(helping)];
            intake.taken_of_deferred += deferred.len();
            self.add(&mut intake, deferred)?;
            if deferred.is_empty() {
                intake.is_dry = self.add(&mut intake, &self.oracle.fresh(helping)?)? == 0;
            }
            let left = time.unwrap_or_default().saturating_sub(began.elapsed());
            let growth = left.div_duration_f64(asked.elapsed()).min(4.0);
            helping = ((helping as f64 * growth) as usize).clamp(8, 1000);
        }
    }

    fn only_output(&self) -> Option<Vec<u8>> {
        match &self.trials.read().expect("no holder panics")[..] {
            [only] => Some(only.case.answer.clone()),
            _ => None,
        }
    }

    fn probe(&self, question: &Value) -> Result<Option<Value>> {
        let trials = self.trials.read().expect("no holder panics");
        let mut order = self.order(Depth::Firm, &trials);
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
