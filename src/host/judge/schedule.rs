//! The order of a solution's runs, and the hash seed of each.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use rayon::prelude::*;

use crate::host::hole::{Case, JudgeName};

/// Each hash seed costs an interpreter's start, so code that shows no way to depend on it gets few.
const HASH_SEEDS: usize = 8;
const HASH_SEEDS_WITHOUT_SETS: usize = 2;
/// Never scheduled, so that an answer observed under it is then checked under others.
pub const SPARE_HASH_SEED: u32 = 0;

/// How hard to try code that may depend on the order of a hash table.
#[derive(Clone, Copy)]
pub enum Rigour {
    /// Each case once, and a small suite again.
    Screen,
    /// Several seeds on every case.
    Verdict,
}

/// A case's index, and a hash seed.
pub type Turn = (usize, u32);

/// Every case comes once before any repeats.
pub fn turns(
    cases: &[Case],
    judge: JudgeName,
    may_follow_hashes: bool,
    rigour: Rigour,
) -> Vec<Turn> {
    let to_make = |runs: usize, least| (runs / cases.len().max(1)).clamp(least, HASH_SEEDS);
    let (seeds, rounds) = match (judge, rigour) {
        _ if !may_follow_hashes => (HASH_SEEDS_WITHOUT_SETS, 1),
        // One run of a task is hundreds of grids.
        (JudgeName::Arc, Rigour::Screen) => (HASH_SEEDS, 2),
        (JudgeName::Arc, Rigour::Verdict) => (HASH_SEEDS, 3),
        (_, Rigour::Screen) => (HASH_SEEDS, to_make(24, 1)),
        (_, Rigour::Verdict) => (HASH_SEEDS, to_make(2000, 4)),
    };
    // A fresh case keeps its hash seed when it is replayed alone.
    let hash_seed = |index: usize, round: usize| {
        let first = cases[index].seed.unwrap_or(index as u64);
        (first.wrapping_add(round as u64) % seeds as u64) as u32 + 1
    };
    (0..rounds)
        .flat_map(|round| (0..cases.len()).map(move |index| (index, hash_seed(index, round))))
        .collect()
}

/// The failure at the lowest position. Runs start in order on all cores, and none after a failure.
pub fn first_failure<F: Send>(
    positions: std::ops::Range<usize>,
    run: impl Fn(usize) -> Result<Option<F>> + Sync,
) -> Result<Option<(usize, F)>> {
    let next = AtomicUsize::new(positions.start);
    let work = |_| {
        let position = || {
            Some(next.fetch_add(1, Ordering::Relaxed))
                .filter(|position| positions.contains(position))
        };
        let found = std::iter::from_fn(position)
            .find_map(|position| Some((position, run(position).transpose()?)));
        next.store(positions.end, Ordering::Relaxed);
        found
    };
    let workers = rayon::current_num_threads().min(positions.len());
    let first = (0..workers)
        .into_par_iter()
        .with_max_len(1)
        .filter_map(work)
        .min_by_key(|(position, _)| *position);
    first
        .map(|(position, failure)| Ok((position, failure?)))
        .transpose()
}
