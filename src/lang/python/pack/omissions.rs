//! Leaves out the rewrites that shorten a program but make it pack worse. An alias for a repeated
//! name is one: deflate would have copied the name for less.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Packer, estimate};
use crate::core::shrink::{Gate, Options, Site};
use crate::lang::python::driver::RENAME;
use crate::lang::python::{Version, shrink};

/// The bytes of source that each unit of effort shrinks again.
const WORK: usize = 400_000;
const MAX_TRIES: usize = 200;
/// Omissions are measured this many at a time, however many threads there are.
const BATCH: usize = 4;

/// A rewrite at one place, or everywhere.
type Omission = (&'static str, Option<u64>);

struct Fitting {
    omitted: Vec<Omission>,
    code: Vec<u8>,
    sites: Vec<Site>,
    size: usize,
}

/// The shrunk form of `source` that is likely to pack smallest, from the sites that `allowed` lets
/// through, bold or not. `None` if there is no search to make.
pub fn shrink_for_packing(
    source: &[u8],
    packer: Packer,
    version: Version,
    options: &Options,
    allowed: &(dyn Fn(Site) -> bool + Sync),
) -> Option<Vec<u8>> {
    if options.effort == 0 || !packer.deflates() {
        return None;
    }
    let one_pass = Options {
        effort: 0,
        unexplained: true,
        ..options.clone()
    };
    let fit = |omitted: Vec<Omission>| {
        let is_omitted = |site: Site| {
            [None, Some(site.place)]
                .iter()
                .any(|&place| omitted.contains(&(site.rewrite.name, place)))
        };
        let filter = |site| allowed(site) && !is_omitted(site);
        let gate = Gate::filtered(true, &filter);
        let code = shrink(source, version, &one_pass, &gate).ok()?.code;
        Some(Fitting {
            size: estimate(&code, packer),
            sites: gate.into_admitted(),
            omitted,
            code,
        })
    };
    let mut best = fit(Vec::new())?;
    let mut tries = options.effort as usize * (WORK / source.len().max(1)).clamp(BATCH, MAX_TRIES);
    for is_whole in [true, false] {
        let mut candidates = omissions(&best.sites, is_whole);
        candidates.truncate(tries);
        tries -= candidates.len();
        for batch in candidates.chunks(BATCH) {
            let with = |best: &Fitting, omission: Omission| {
                fit([&best.omitted[..], &[omission]].concat()).filter(|new| new.size < best.size)
            };
            let gains: Vec<_> = batch
                .par_iter()
                .filter_map(|&omission| Some((omission, with(&best, omission)?)))
                .collect();
            for (index, (omission, alone)) in gains.into_iter().enumerate() {
                let joined = if index == 0 {
                    Some(alone)
                } else {
                    with(&best, omission)
                };
                best = joined.unwrap_or(best);
            }
        }
    }
    Some(best.code)
}

/// `source` with all its repeats left in, which is best for a program written to be deflated.
pub fn only_renamed(source: &[u8], version: Version, options: &Options) -> Option<Vec<u8>> {
    let one_pass = Options {
        effort: 0,
        unexplained: true,
        ..options.clone()
    };
    let gate = Gate::filtered(false, &|site| site.rewrite == RENAME);
    Some(shrink(source, version, &one_pass, &gate).ok()?.code)
}

/// Those of the busiest rewrites come first.
fn omissions(sites: &[Site], is_whole: bool) -> Vec<Omission> {
    let mut places: BTreeMap<&str, Vec<u64>> = BTreeMap::new();
    // A long name never packs better, so single names are not tried without.
    for site in sites
        .iter()
        .filter(|site| site.rewrite != RENAME || site.place == 0)
    {
        places
            .entry(site.rewrite.name)
            .or_default()
            .push(site.place);
    }
    let mut rewrites: Vec<_> = places.into_iter().collect();
    rewrites.sort_by_key(|(_, places)| std::cmp::Reverse(places.len()));
    let of_rewrite = |(name, places): (&'static str, Vec<u64>)| match places.len() {
        _ if is_whole => vec![(name, None)],
        1 => Vec::new(),
        _ => places
            .into_iter()
            .map(|place| (name, Some(place)))
            .collect(),
    };
    rewrites.into_iter().flat_map(of_rewrite).collect()
}
