//! Sets the golfer to work on a program that has passed its cases.

use anyhow::Result;

use crate::core::golfer::{Budget, Golfed, Golfer};
use crate::core::problem::Problem;
use crate::core::search::{Polished, Shrinker};
use crate::host::oracle::CaseOracle;
use crate::host::sieve::CaseSieve;

/// `start` is what the rules alone make of `source`.
pub fn search(
    shrinker: &Shrinker,
    (problem, cases): (&Problem, &CaseOracle),
    source: &[u8],
    start: Polished,
    budget: Budget,
) -> Result<Golfed> {
    // The search's own programs are never in a legacy encoding.
    let mut shrinker = shrinker.clone();
    shrinker.options.decoded = None;
    let reference = start.shrunk.code.clone();
    problem.watcher.stage("gathering cases", 0);
    let sieve = CaseSieve::new(cases, &reference)?;
    Golfer::new(&shrinker, problem, &sieve, budget).run(source, start)
}
