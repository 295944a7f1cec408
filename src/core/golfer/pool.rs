//! The programs that a search may go on from.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;

use super::dialect::Form;
use crate::core::rule::RuleId;

/// How many programs of one size are kept.
const WIDTH: usize = 24;
/// The chance of going on from a size falls by `e` with each this many bytes above the best.
const TEMPERATURE: f64 = 2.5;

/// One move on the way to a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub rule: RuleId,
    /// What the ledger knows the move by.
    pub key: u64,
    pub saved: isize,
}

#[derive(Debug)]
pub struct State {
    pub form: Form,
    pub size: usize,
    pub steps: Vec<Step>,
}

struct Entry {
    state: Arc<State>,
    visits: u32,
}

#[derive(Default)]
pub struct Pool(BTreeMap<usize, Vec<Entry>>);

impl Pool {
    pub fn insert(&mut self, state: Arc<State>) {
        let level = self.0.entry(state.size).or_default();
        if level.iter().any(|it| it.state.form.code == state.form.code) {
            return;
        }
        // The oldest stays, to fall back on if what came from it turns out wrong.
        if level.len() == WIDTH {
            level.remove(1);
        }
        level.push(Entry { state, visits: 0 });
    }

    pub fn retain(&mut self, keep: impl Fn(&State) -> bool) {
        self.0.retain(|_, level| {
            level.retain(|entry| keep(&entry.state));
            !level.is_empty()
        });
    }

    pub fn smallest(&self) -> impl Iterator<Item = &Arc<State>> {
        self.0.values().flatten().map(|entry| &entry.state)
    }

    /// Mostly one of the smallest, and of its size the newest that has been least visited.
    pub fn pick(&mut self, random: &mut Rng) -> Option<Arc<State>> {
        let least = *self.0.keys().next()?;
        let chance = |size: usize| match size - least {
            0 => 2.0,
            above => (-(above as f64) / TEMPERATURE).exp() + 0.3 / above as f64,
        };
        let near = least..least + least / 8 + 12;
        let total: f64 = self
            .0
            .range(near.clone())
            .map(|(size, _)| chance(*size))
            .sum();
        let mut left = random.f64() * total;
        let (_, level) = self.0.range_mut(near).find(|(size, _)| {
            left -= chance(**size);
            left <= 1e-9
        })?;
        let entry = level.iter_mut().rev().min_by_key(|entry| entry.visits)?;
        entry.visits += 1;
        Some(entry.state.clone())
    }
}
