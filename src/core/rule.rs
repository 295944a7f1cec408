//! The one record of a rule, which tests, `golf rules`, `--explain`, `--skip` and the docs read.

use std::ops::Range;

/// A rule's name, in lower case with hyphens, and its level of trust.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RuleId {
    pub name: &'static str,
    /// Only cases can vouch for it.
    pub bold: bool,
}

impl RuleId {
    pub const fn safe(name: &'static str) -> Self {
        Self { name, bold: false }
    }

    pub const fn bold(name: &'static str) -> Self {
        Self { name, bold: true }
    }
}

/// When a rule runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// Once, before the others.
    Clean,
    /// Again and again, until none fires.
    Simplify,
    /// Last, since it hides structure from the others.
    Finish,
}

/// `Action` is how the rule's language applies it.
#[derive(Clone, Copy)]
pub struct Rule<Action = ()> {
    pub id: RuleId,
    pub phase: Phase,
    /// One sentence: what it does, and on what condition.
    pub summary: &'static str,
    /// Code before and after. Tests check that the rule does this, and run both.
    pub examples: &'static [(&'static str, &'static str)],
    pub action: Action,
}

impl<Action> Rule<Action> {
    /// The record as the layers that know no language see it.
    pub fn described(&self) -> Rule {
        Rule {
            id: self.id,
            phase: self.phase,
            summary: self.summary,
            examples: self.examples,
            action: (),
        }
    }
}

/// One thing that a rule offers to do to a source as it is written. It may tie, or lose a little.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    pub rule: RuleId,
    /// Byte ranges of the source, in order and apart, each with what replaces it.
    pub edits: Vec<(Range<usize>, String)>,
}

impl Move {
    /// Whether its edits are in order and apart, as a guess's may not be.
    pub fn is_orderly(&self) -> bool {
        self.edits
            .is_sorted_by(|(one, _), (next, _)| one.end <= next.start)
    }

    pub fn is_apart_from(&self, other: &Self) -> bool {
        let apart = |(one, _): &(Range<usize>, String)| {
            (other.edits.iter()).all(|(it, _)| one.end <= it.start || it.end <= one.start)
        };
        self.edits.iter().all(apart)
    }

    pub fn apply(&self, source: &str) -> String {
        let mut text = source.to_owned();
        for (place, replacement) in self.edits.iter().rev() {
            text.replace_range(place.clone(), replacement);
        }
        text
    }
}
