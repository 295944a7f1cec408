//! Single moves that shorten a golfer's own text, in its names and its layout.

use std::collections::HashSet;

use anyhow::Result;
use fastrand::Rng;

use super::pool::State;
use super::{Depth, Form, Golfer};
use crate::core::rule::Move;

/// How many times the moves are drawn anew, and how many batches are tried each time.
const DRAWS: usize = 3;
const BATCHES: usize = 12;
const MOST_HINTS: usize = 60;

impl Golfer<'_> {
    /// Moves that pass every known case, the most saving first.
    pub fn hints(&self, text: &str) -> Result<Vec<Move>> {
        let Some(form) = self.dialect.settle(text) else {
            return Ok(Vec::new());
        };
        self.sieve.widen(None)?;
        let own = State {
            size: self.price(&form),
            form: Form {
                text: text.to_owned(),
                ..form
            },
            steps: Vec::new(),
        };
        let mut random = Rng::with_seed(self.budget.seed);
        let (mut met, mut passed) = (HashSet::new(), Vec::<(Move, Form)>::new());
        for _ in 0..DRAWS {
            let mut options = self.shrinker.options.clone();
            let proposals = self.proposals(&own, Some(&mut options), &mut random)?;
            let ranked = self.shared().ledger.rank(proposals, &mut random);
            let shorter = ranked.into_iter().filter_map(|it| {
                let form = self.dialect.settle(&it.step.apply(text))?;
                (self.price(&form) < own.size && met.insert(form.code.clone()))
                    .then_some((it.step, form))
            });
            let candidates: Vec<_> = shorter.take(BATCHES * self.sieve.batch()).collect();
            for batch in candidates.chunks(self.sieve.batch()) {
                passed.extend(self.passing(batch, Depth::Quick)?);
            }
        }
        passed = self.passing(&passed, Depth::Firm)?;
        passed.sort_by_key(|(_, form)| self.price(form));
        passed.truncate(MOST_HINTS);
        let passed = self.passing(&passed, Depth::Thorough)?.into_iter();
        Ok(passed
            .map(|(step, form)| self.tidied(step, text, &form))
            .collect())
    }

    fn passing(&self, moves: &[(Move, Form)], depth: Depth) -> Result<Vec<(Move, Form)>> {
        let codes: Vec<&[u8]> = moves.iter().map(|(_, form)| form.code.as_bytes()).collect();
        let judged = moves.iter().zip(self.sift(&codes, depth)?);
        Ok(judged
            .filter(|(_, passed)| *passed)
            .map(|(it, _)| it.clone())
            .collect())
    }

    /// The same move without the brackets and spaces that it does not need.
    fn tidied(&self, mut step: Move, text: &str, form: &Form) -> Move {
        for index in 0..step.edits.len() {
            let mut at = step.edits[index].1.len();
            while let Some(start) = step.edits[index].1[..at].rfind(['(', ' ']) {
                let mut tidier = step.clone();
                let new = &mut tidier.edits[index].1;
                let mut depth = 0;
                let end = new[start..].find(|letter| {
                    depth += i32::from(letter == '(') - i32::from(letter == ')');
                    depth == 0
                });
                if let Some(length @ 1..) = end {
                    new.remove(start + length);
                }
                new.remove(start);
                if self.dialect.settle(&tidier.apply(text)).as_ref() == Some(form) {
                    step = tidier;
                }
                at = start;
            }
        }
        step
    }
}
