//! Sets the golfer to work on a program that has passed its cases.

use anyhow::Result;

use crate::core::golfer::{Budget, Golfed, Golfer};
use crate::core::problem::Problem;
use crate::core::search::{Polished, Shrinker};
use crate::host::oracle::CaseOracle;
use crate::host::sieve::CaseSieve;

/// However long the rules and their cases take, they count as at most this share of the time.
const PREPARATION: f64 = 0.3;

/// `start` is what the rules alone make of `source`.
pub fn search(
    shrinker: &Shrinker,
    (problem, cases): (&Problem, &CaseOracle),
    source: &[u8],
    start: Polished,
    mut budget: Budget,
) -> Result<Golfed> {
    // The search's own programs are never in a legacy encoding.
    let mut shrinker = shrinker.clone();
    shrinker.options.decoded = None;
    let reference = start.shrunk.code.clone();
    problem.watcher.stage("gathering cases", 0);
    let sieve = CaseSieve::new(cases, &reference, budget.time.is_some())?;
    if let Some((since, length)) = &mut budget.time {
        *since += (since.elapsed()).saturating_sub(length.mul_f64(PREPARATION));
    }
    Golfer::new(&shrinker, problem, &sieve, budget).run(source, start)
}
