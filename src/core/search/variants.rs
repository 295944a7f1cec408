//! Searches a template's variants: all of them when they are few, and by descent when not.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use rayon::prelude::*;

use crate::core::template::{Picks, Template};

/// How many candidates are judged at once. It is fixed, so that the threads cannot change a result.
const BATCH: usize = 4;
/// Judging a variant costs about as much as measuring this many.
const JUDGING_COST: usize = 4;

/// One variant, made small.
#[derive(Clone, Debug)]
pub struct Trial {
    pub picks: Picks,
    pub code: Vec<u8>,
    /// What the search minimises.
    pub size: usize,
    /// Whether it passes; `None` where it was too long to be worth judging.
    pub verdict: Option<bool>,
}

impl Trial {
    pub fn passed(&self) -> bool {
        self.verdict == Some(true)
    }
}

pub struct Exploration<'a> {
    pub template: &'a Template,
    /// How many variants may be tried. A template with no more is searched exhaustively.
    pub budget: usize,
    /// Only a variant smaller than this is of use.
    pub to_beat: usize,
    /// Gives a variant's code and size, and its verdict if that is plain already.
    pub measure: &'a (dyn Fn(Picks) -> Trial + Sync),
    pub judge: &'a (dyn Fn(&Trial) -> Result<bool> + Sync),
}

impl Exploration<'_> {
    /// Every variant tried, smallest first.
    pub fn run(&self) -> Result<Vec<Trial>> {
        let mut search = Search {
            plan: self,
            tried: BTreeMap::new(),
            spent: 0,
        };
        let variants: Vec<Picks> = self
            .template
            .variants()
            .take(self.budget.saturating_add(1))
            .collect();
        if variants.len() <= self.budget {
            // The first is usually right, which gives an interrupted search a result to show.
            let first = search.smallest_passing(vec![self.template.first()], self.to_beat)?;
            search.smallest_passing(variants, first.map_or(self.to_beat, |(size, _)| size))?;
        } else {
            search.wander()?;
        }
        let mut trials: Vec<Trial> = search.tried.into_values().collect();
        trials.sort_by_key(|trial| trial.size);
        Ok(trials)
    }
}

struct Search<'a> {
    plan: &'a Exploration<'a>,
    tried: BTreeMap<Picks, Trial>,
    spent: usize,
}

/// A passing variant and its size.
type Found = (usize, Picks);

impl Search<'_> {
    /// Descends from the first variant, then again and again from random changes to the best.
    fn wander(&mut self) -> Result<()> {
        let template = self.plan.template;
        let mut random = fastrand::Rng::with_seed(2048);
        let mut best: Option<Found> = None;
        let mut start = template.first();
        loop {
            if let Some(found) = self.smallest_passing(vec![start], usize::MAX)? {
                let found = self.descend(found)?;
                best = best.filter(|best| best.0 < found.0).or(Some(found));
            }
            // Paid for each round, since a round may meet only variants that are known.
            self.spent += 1;
            if self.spent >= self.plan.budget {
                return Ok(());
            }
            start = best
                .as_ref()
                .map_or_else(|| template.first(), |(_, picks)| picks.clone());
            let changes = if best.is_some() {
                random.usize(2..=4)
            } else {
                random.usize(1..=start.len())
            };
            for _ in 0..changes {
                let choice = random
                    .choice(template.reached(&start))
                    .expect("a template with many variants has a choice");
                start[choice] = random.usize(..template.choices()[choice].alternatives);
            }
        }
    }

    /// Changes one choice at a time for as long as that gives a smaller variant that passes.
    fn descend(&mut self, mut here: Found) -> Result<Found> {
        let choices = self.plan.template.choices();
        let mut unimproved = 0;
        for choice in (0..choices.len()).cycle() {
            if unimproved == choices.len() || self.spent >= self.plan.budget {
                break;
            }
            let changed = |pick| [&here.1[..choice], &[pick], &here.1[choice + 1..]].concat();
            match self.smallest_passing(
                (0..choices[choice].alternatives).map(changed).collect(),
                here.0,
            )? {
                Some(smaller) => (here, unimproved) = (smaller, 0),
                None => unimproved += 1,
            }
        }
        Ok(here)
    }

    /// Measures all the variants, and judges them from the smallest up until one passes.
    fn smallest_passing(&mut self, variants: Vec<Picks>, to_beat: usize) -> Result<Option<Found>> {
        let plan = self.plan;
        let mut variants: Vec<Picks> = variants
            .iter()
            .map(|picks| plan.template.normalised(picks))
            .collect();
        variants.dedup();
        let unknown = variants
            .par_iter()
            .filter(|picks| !self.tried.contains_key(*picks));
        let measured: Vec<Trial> = unknown.map(|picks| (plan.measure)(picks.clone())).collect();
        self.spent += measured.len();
        self.tried.extend(
            measured
                .into_iter()
                .map(|trial| (trial.picks.clone(), trial)),
        );

        let mut codes = HashSet::new();
        variants.retain(|picks| {
            self.tried[picks].size < to_beat && codes.insert(&self.tried[picks].code)
        });
        variants.sort_by_key(|picks| self.tried[picks].size);
        // The very smallest often passes, and then no other needs judging.
        let (smallest, rest) = variants.split_at(variants.len().min(1));
        for batch in [smallest].into_iter().chain(rest.chunks(BATCH)) {
            let unjudged = batch
                .par_iter()
                .filter(|picks| self.tried[*picks].verdict.is_none());
            let verdicts: Vec<_> = unjudged
                .map(|picks| Ok((picks, (plan.judge)(&self.tried[picks])?)))
                .collect::<Result<_>>()?;
            for (picks, verdict) in verdicts {
                self.spent += JUDGING_COST;
                self.tried.get_mut(picks).expect("measured above").verdict = Some(verdict);
            }
            if let Some(picks) = batch.iter().find(|picks| self.tried[*picks].passed()) {
                return Ok(Some((self.tried[picks].size, picks.clone())));
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn explore(text: &str, budget: usize, passes: fn(&str) -> bool) -> Vec<Trial> {
        let template = Template::parse(text.to_owned()).unwrap();
        let measure = |picks: Picks| {
            let code = template.render(&picks).into_bytes();
            Trial {
                picks,
                size: code.len(),
                code,
                verdict: None,
            }
        };
        let judge = |trial: &Trial| Ok(passes(std::str::from_utf8(&trial.code)?));
        Exploration {
            template: &template,
            budget,
            to_beat: usize::MAX,
            measure: &measure,
            judge: &judge,
        }
        .run()
        .unwrap()
    }

    fn winner(text: &str, budget: usize, passes: fn(&str) -> bool) -> Option<String> {
        explore(text, budget, passes)
            .into_iter()
            .find(Trial::passed)
            .map(|trial| String::from_utf8(trial.code).unwrap())
    }

    #[test]
    fn a_small_space_gives_the_smallest_that_passes() {
        assert_eq!(
            winner("{@ aaa @| a @| aa @}{@ bb @| b @}", 6, |code| code
                .contains("aa"))
            .unwrap(),
            "aab"
        );
        assert_eq!(winner("{@ a @| b @}", 6, |_| false), None);
    }

    #[test]
    fn a_huge_space_is_searched_within_the_budget() {
        let text = "{@ long @| x @| ok @}".repeat(40);
        assert_eq!(
            winner(&text, 1000, |code| !code.contains('x')).unwrap(),
            "ok".repeat(40)
        );
        assert!(explore(&text, 1000, |code| !code.contains('x')).len() <= 1000);
    }

    #[test]
    fn choices_that_only_work_together_are_found() {
        let text = format!(
            "{{@ aaa @| A @}}{{@ bbb @| B @}}{}",
            "{@ c @| cc @}".repeat(12)
        );
        assert_eq!(
            winner(&text, 2000, |code| code.contains('A') == code.contains('B')).unwrap(),
            format!("AB{}", "c".repeat(12))
        );
    }

    #[test]
    fn a_wrong_first_variant_does_not_end_the_search() {
        assert!(
            winner(
                &format!("{{@ x @| ok @}}{}", "{@ c @| d @}".repeat(20)),
                500,
                |code| code.contains("ok")
            )
            .is_some()
        );
    }

    #[test]
    fn no_budget_tries_the_first_variant_only() {
        assert_eq!(explore("{@ long @| ok @}", 0, |_| true).len(), 1);
    }
}
