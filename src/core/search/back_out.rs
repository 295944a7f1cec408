//! Finds the rewrites that break a program, and keeps the rest.

use std::collections::HashSet;

use anyhow::Result;

use super::Accept;
use crate::core::rule::RuleId;
use crate::core::shrink::{Gate, Shrunk, Site};

/// A rewrite that has failed at this many places is given up everywhere.
const FAILURES_ALLOWED: usize = 6;

/// The sites found to break one program.
#[derive(Debug, Default)]
pub struct Banned(Vec<Site>);

impl Banned {
    pub fn allows(&self, site: Site) -> bool {
        !self.0.contains(&site)
            && self
                .0
                .iter()
                .filter(|banned| banned.rewrite == site.rewrite)
                .count()
                < FAILURES_ALLOWED
    }

    /// Each rewrite that failed somewhere, once.
    pub fn rewrites(&self) -> Vec<RuleId> {
        let mut rewrites: Vec<RuleId> = self.0.iter().map(|site| site.rewrite).collect();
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
    loop {
        let allowed = |site| banned.allows(site);
        let gate = Gate::filtered(bold, &allowed);
        let shrunk = shrink(&gate)?;
        if accept(&shrunk.code)? {
            return Ok(Some(shrunk));
        }
        // Bold sites come last, so that one is blamed before a safe site that it misled.
        let mut sites = gate.into_admitted();
        sites.sort_by_key(|site| site.rewrite.bold);
        let accepted_with_first = |count: usize| {
            let first: HashSet<Site> = sites[..count].iter().copied().collect();
            accept(&shrink(&Gate::filtered(bold, &|site| first.contains(&site)))?.code)
        };
        let safe_count = sites.partition_point(|site| !site.rewrite.bold);
        let (mut good, mut bad) = match () {
            () if sites.is_empty() => return Ok(None),
            () if safe_count < sites.len() && accepted_with_first(safe_count)? => {
                (safe_count, sites.len())
            }
            () if safe_count > 0 && accepted_with_first(0)? => (0, safe_count),
            () => return Ok(None),
        };
        while good + 1 < bad {
            let middle = (good + bad) / 2;
            if accepted_with_first(middle)? {
                good = middle
            } else {
                bad = middle
            }
        }
        banned.0.push(sites[good]);
    }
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
