//! Finds the rewrites that break a program, and keeps the rest.

use std::collections::HashSet;

use anyhow::Result;

use super::Accept;
use crate::core::rule::RuleId;
use crate::core::shrink::{Checkpoint, Gate, Shrunk, Site};

/// A rule that has failed at this many places is given up everywhere.
const FAILURES_ALLOWED: usize = 6;

/// The sites found to break one program, and the rules that the user has turned off.
#[derive(Debug, Default)]
pub struct Banned<'a> {
    sites: Vec<Site>,
    rules: &'a [String],
}

impl<'a> Banned<'a> {
    pub fn with_rules(rules: &'a [String]) -> Self {
        let sites = Vec::new();
        Self { sites, rules }
    }

    pub fn allows(&self, site: Site) -> bool {
        let failures = self.sites.iter().filter(|it| it.rewrite == site.rewrite);
        failures.count() < FAILURES_ALLOWED
            && !self.sites.contains(&site)
            && self.rules.iter().all(|id| id != site.rewrite.name)
    }

    /// Each rewrite that failed somewhere, once.
    pub fn rewrites(&self) -> Vec<RuleId> {
        let mut rewrites: Vec<RuleId> = self.sites.iter().map(|site| site.rewrite).collect();
        rewrites.sort();
        rewrites.dedup();
        rewrites
    }
}

/// The accepted result of `shrink` with the fewest sites switched off that bisection finds.
/// `None` if it is refused even with all of them off.
pub fn shrink_until_accepted(
    shrink: impl Fn(&Gate) -> Result<Shrunk>,
    bold: bool,
    accept: Accept,
    banned: &mut Banned,
) -> Result<Option<Shrunk>> {
    let mut has_failed = false;
    loop {
        let allowed = |site| banned.allows(site);
        let gate = Gate::filtered(bold, &allowed);
        let gate = if has_failed {
            gate.keeping_trail()
        } else {
            gate
        };
        let shrunk = shrink(&gate)?;
        if accept(&shrunk.code)? {
            return Ok(Some(shrunk));
        }
        // Most programs never fail, and need not pay for a trail.
        if !std::mem::replace(&mut has_failed, true) {
            continue;
        }
        let accepted_with = |sites: &[Site]| {
            let sites: HashSet<&Site> = sites.iter().collect();
            accept(&shrink(&Gate::filtered(bold, &|site| sites.contains(&site)))?.code)
        };
        let culprit = match blame_in_trail(&gate.take_trail(), bold, accept, accepted_with)? {
            Some(site) => Some(site),
            None => blame_among_all(gate.into_admitted(), accepted_with)?,
        };
        match culprit {
            Some(site) => banned.sites.push(site),
            None => return Ok(None),
        }
    }
}

/// Finds the pass at fault from its checkpoint, and runs the shrinker only if that had several sites.
fn blame_in_trail(
    trail: &[Checkpoint],
    bold: bool,
    accept: Accept,
    accepted_with: impl Fn(&[Site]) -> Result<bool>,
) -> Result<Option<Site>> {
    let passes = |count: usize| accept(&trail[count - 1].code);
    let good = last_good(0, trail.len() + 1, passes)?;
    let Some(pass) = trail.get(good) else {
        return Ok(None);
    };
    // A test may refuse every checkpoint for what only the end puts in, such as a shebang.
    if good == 0 && !accepted_with(&[])? {
        return Ok(None);
    }
    let mut suspects = pass.sites.clone();
    suspects.sort_by_key(|site| (site.rewrite.bold, *site));
    let earlier = trail[..good].iter().flat_map(|pass| &pass.sites);
    let sites: Vec<Site> = earlier.chain(&suspects).copied().collect();
    if good == 0 && accepted_with(&sites)? {
        return Ok(None);
    }
    let first = sites.len() - suspects.len();
    let culprit = sites[last_good(first, sites.len(), |count| accepted_with(&sites[..count]))?];
    // The safe sites have passed together, so one that fails now was misled by a bold one.
    Ok(Some(culprit).filter(|site| site.rewrite.bold == bold))
}

fn blame_among_all(
    mut sites: Vec<Site>,
    accepted_with: impl Fn(&[Site]) -> Result<bool>,
) -> Result<Option<Site>> {
    // Bold sites come last, so that one is blamed before a safe site that it misled.
    sites.sort_by_key(|site| site.rewrite.bold);
    let passes = |count: usize| accepted_with(&sites[..count]);
    let safe_count = sites.partition_point(|site| !site.rewrite.bold);
    let (good, bad) = match () {
        () if safe_count < sites.len() && passes(safe_count)? => (safe_count, sites.len()),
        () if safe_count > 0 && passes(0)? => (0, safe_count),
        () => return Ok(None),
    };
    Ok(Some(sites[last_good(good, bad, passes)?]))
}

/// A count that passes while the next does not, given one that passes and a larger that fails.
fn last_good(
    mut good: usize,
    mut bad: usize,
    passes: impl Fn(usize) -> Result<bool>,
) -> Result<usize> {
    while good + 1 < bad {
        let middle = (good + bad) / 2;
        if passes(middle)? {
            good = middle
        } else {
            bad = middle
        }
    }
    Ok(good)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAFE: RuleId = RuleId::safe("drop lower case");
    const BOLD: RuleId = RuleId::bold("drop upper case");

    /// Drops every letter that the gate lets go.
    fn kept(text: &str, bold: bool, accept: fn(&str) -> bool) -> (Option<String>, Vec<RuleId>) {
        let shrink = |gate: &Gate| {
            let stays = |&(place, letter): &(u64, u8)| {
                !gate.admits(
                    if letter.is_ascii_uppercase() {
                        BOLD
                    } else {
                        SAFE
                    },
                    place,
                )
            };
            Ok(Shrunk {
                code: (0..)
                    .zip(text.bytes())
                    .filter(stays)
                    .map(|(_, letter)| letter)
                    .collect(),
                ..Shrunk::default()
            })
        };
        let mut banned = Banned::default();
        let shrunk = shrink_until_accepted(
            shrink,
            bold,
            &|code| Ok(accept(std::str::from_utf8(code)?)),
            &mut banned,
        )
        .unwrap();
        (
            shrunk.map(|shrunk| String::from_utf8(shrunk.code).unwrap()),
            banned.rewrites(),
        )
    }

    #[test]
    fn only_the_failing_sites_are_backed_out() {
        assert_eq!(
            kept("aBcDeF", true, |code| code.contains('c')
                && code.contains('D')),
            (Some("cD".into()), vec![SAFE, BOLD])
        );
    }

    #[test]
    fn a_trail_is_bisected_without_running_the_shrinker_at_each_step() {
        let runs = std::cell::Cell::new(0);
        let shrink = |gate: &Gate| {
            runs.set(runs.get() + 1);
            let mut code: Vec<u8> = (0..200).collect();
            for byte in 0..200 {
                if gate.admits(SAFE, byte.into()) {
                    code.retain(|other| *other != byte);
                }
                gate.checkpoint(|| code.clone());
            }
            Ok(Shrunk::unchanged(&code))
        };
        let accept = |code: &[u8]| Ok(code.contains(&77));
        let shrunk = shrink_until_accepted(shrink, false, &accept, &mut Banned::default());
        assert_eq!((shrunk.unwrap().unwrap().code, runs.get()), (vec![77], 3));
    }

    #[test]
    fn bold_rewrites_wait_to_be_asked_for() {
        assert_eq!(kept("aBc", false, |_| true), (Some("B".into()), vec![]));
    }

    #[test]
    fn a_rewrite_that_keeps_failing_is_given_up() {
        assert_eq!(
            kept("ABCDEFGHIJx", true, |code| code.contains("ABCDEFG")),
            (Some("ABCDEFGHIJ".into()), vec![BOLD])
        );
    }

    #[test]
    fn nothing_is_given_when_nothing_is_accepted() {
        assert_eq!(kept("aB", true, |_| false).0, None);
    }
}
