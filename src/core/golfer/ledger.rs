//! What has been tried and how it fared, so that new and promising moves come first.

use std::hash::{BuildHasher, Hash, Hasher};

use fastrand::Rng;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet, FxHasher};

use crate::core::rule::{Move, RuleId};

/// How much text on each side of an edit makes it another move.
const CONTEXT: usize = 14;
/// A rule is taken to have had this many tries before its first.
const PRIOR_TRIES: f64 = 40.0;

/// A move, and what is known of it before it is tried.
pub struct Proposal {
    pub step: Move,
    /// The same for the same edit in another program.
    pub key: u64,
    /// About how many bytes it saves.
    pub gain: isize,
    /// It comes from knowledge of the language or of a run, and so is more often right.
    pub is_informed: bool,
}

impl Proposal {
    pub fn new(step: Move, text: &str, is_informed: bool) -> Self {
        let weight = |text: &str| text.bytes().filter(|it| !b" \n()".contains(it)).count() as isize;
        let (mut hasher, mut gain) = (FxHasher::default(), 0);
        for (range, new) in &step.edits {
            let around = range.start.saturating_sub(CONTEXT)..text.len().min(range.end + CONTEXT);
            (&text.as_bytes()[around], range.len(), new).hash(&mut hasher);
            gain += weight(&text[range.clone()]) - weight(new);
        }
        Self {
            step,
            key: hasher.finish(),
            gain,
            is_informed,
        }
    }
}

#[derive(Default)]
struct Record {
    tries: f64,
    rewards: f64,
}

#[derive(Default)]
pub struct Ledger {
    rules: FxHashMap<RuleId, Record>,
    /// How often each move has come to nothing. One that has saved bytes is at -1.
    misses: FxHashMap<u64, i32>,
    programs: FxHashSet<u64>,
    questions: FxHashMap<u64, u32>,
}

impl Ledger {
    /// Puts the most promising first.
    pub fn rank(&self, proposals: Vec<Proposal>, random: &mut Rng) -> Vec<Proposal> {
        let promise = |proposal: Proposal| {
            let prior = if proposal.is_informed { 4.0 } else { 0.4 };
            let rate = self
                .rules
                .get(&proposal.step.rule)
                .map_or(prior / PRIOR_TRIES, |it| {
                    (it.rewards + prior) / (it.tries + PRIOR_TRIES)
                });
            let gain = match proposal.gain {
                gain @ 1.. => 1.0 + (gain as f64).ln(),
                loss if proposal.is_informed => 0.6 / (1.0 - loss as f64 / 12.0),
                loss => 0.25 / (1.0 - loss as f64).powi(2),
            };
            let novelty = match self.misses.get(&proposal.key).copied().unwrap_or(0) {
                ..0 => 1000.0,
                misses => 1.0 / (1.0 + 12.0 * f64::from(misses).powi(2)),
            };
            (
                rate.sqrt() * gain * novelty * (0.3 + random.f64()),
                proposal,
            )
        };
        let mut ranked: Vec<(f64, Proposal)> = proposals.into_iter().map(promise).collect();
        ranked.sort_by(|(one, _), (other, _)| other.total_cmp(one));
        ranked.into_iter().map(|(_, proposal)| proposal).collect()
    }

    pub fn note_try(&mut self, proposal: &Proposal) {
        self.rules.entry(proposal.step.rule).or_default().tries += 1.0;
        let misses = self.misses.entry(proposal.key).or_default();
        *misses = (*misses).max(0) + 1;
    }

    pub fn note_pass(&mut self, proposal: &Proposal, saved: isize) {
        let reward = if saved > 0 { 1.0 } else { 0.02 };
        self.rules.entry(proposal.step.rule).or_default().rewards += reward;
        if saved > 0 {
            self.misses.insert(proposal.key, -1);
        }
    }

    /// For a move that led to a wrong program.
    pub fn distrust(&mut self, key: u64) {
        self.misses.insert(key, 100);
    }

    /// Whether `code` is met for the first time.
    pub fn meets(&mut self, code: &str) -> bool {
        self.programs.insert(FxBuildHasher.hash_one(code))
    }

    pub fn times_asked(&mut self, question: u64) -> &mut u32 {
        self.questions.entry(question).or_default()
    }
}
