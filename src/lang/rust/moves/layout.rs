//! Turns a change of tokens into a change of text that keeps the user's space and comments.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::core::rule::{Move, RuleId};
use crate::lang::rust::Edition;
use crate::lang::rust::syntax::{Kind, Token, print};

/// With more needless gaps than this, closing them all is one move.
const MAX_GAPS: usize = 16;

pub type Change = (Range<usize>, String);

pub struct Layout<'a> {
    text: &'a str,
    tokens: &'a [Token],
    edition: Edition,
    spans: Vec<Range<usize>>,
}

impl<'a> Layout<'a> {
    pub fn new(text: &'a str, tokens: &'a [Token], edition: Edition) -> Self {
        // The parts of `.0.1` have one origin.
        let spans = tokens.iter().scan(0, |end, token| {
            let start = (token.origin as usize).max(*end);
            *end = start + token.text.len();
            Some(start..*end)
        });
        Self {
            text,
            tokens,
            edition,
            spans: spans.collect(),
        }
    }

    /// The first token that ends after this offset, or else the last.
    pub fn token_at(&self, offset: usize) -> usize {
        let at = self.spans.partition_point(|span| span.end <= offset);
        at.min(self.spans.len().saturating_sub(1))
    }

    /// What lies before a token, or after the last.
    fn gap(&self, at: usize) -> Range<usize> {
        let start = at.checked_sub(1).map_or(0, |before| self.spans[before].end);
        start..self.spans.get(at).map_or(self.text.len(), |it| it.start)
    }

    pub fn needless_space(&self, rule: RuleId) -> Vec<Move> {
        let needs = print::spaces(self.tokens, self.edition).chain([false]);
        let gaps = needs
            .enumerate()
            .map(|(at, needs)| (self.gap(at), " ".repeat(needs.into())));
        let edits: Vec<Change> = gaps
            .filter(|(gap, space)| gap.len() > space.len())
            .collect();
        let together = if edits.len() > MAX_GAPS {
            edits.len()
        } else {
            1
        };
        edits
            .chunks(together)
            .map(|edits| Move {
                rule,
                edits: edits.to_vec(),
            })
            .collect()
    }

    /// The changes that make the text spell these tokens.
    pub fn edits(&self, new: &[Token]) -> Vec<Change> {
        let keys = |tokens: &[Token]| -> Vec<_> {
            // Rules write commas afresh, and the user's come with space.
            let key = |it: &Token| {
                (
                    (it.kind != Kind::COMMA).then_some(it.origin),
                    it.text.clone(),
                )
            };
            tokens.iter().map(key).collect()
        };
        let needs: Vec<bool> = print::spaces(new, self.edition).chain([false]).collect();
        let mut stretches: Vec<(Range<usize>, Range<usize>)> = Vec::new();
        for step in capture_diff_slices(Algorithm::Myers, &keys(self.tokens), &keys(new)) {
            match (step.as_tag_tuple(), stretches.last_mut()) {
                ((DiffTag::Equal, ..), _) => {}
                ((_, old, added), Some(last)) if last.0.end == old.start => {
                    (last.0.end, last.1.end) = (old.end, last.1.end + added.len());
                }
                ((_, old, added), _) => stretches.push((old, added)),
            }
        }
        let change = |(old, added): (Range<usize>, Range<usize>)| {
            let (before, after) = (self.gap(old.start), self.gap(old.end));
            let [left, right] = [&before, &after].map(|gap| &self.text[gap.clone()]);
            let mut text = String::new();
            for at in added.start..=added.end {
                let gap = match (at == added.start, at == added.end) {
                    _ if at > 0 && new[at - 1].joint => "",
                    (true, true) if right.contains('\n') || left.len() < right.len() => right,
                    (true, _) => left,
                    (_, true) if old.is_empty() && !left.contains('\n') => "",
                    (_, true) => right,
                    _ => self.gap_between(&new[at - 1], &new[at]),
                };
                text += if gap.is_empty() && needs[at] {
                    " "
                } else {
                    gap
                };
                text.extend(new[at..added.end].first().map(|token| &*token.text));
            }
            self.trimmed(before.start..after.end, &text, [left, right])
        };
        let changes = stretches.into_iter().map(change);
        changes
            .filter(|(place, text)| self.text[place.clone()] != *text)
            .collect()
    }

    /// What parts two tokens, if they are neighbours in the source too.
    fn gap_between(&self, one: &Token, other: &Token) -> &str {
        let at = self.token_at(other.origin as usize);
        let is_kept = self.tokens[at].origin == other.origin && self.tokens[at].text == other.text;
        match at > 0 && is_kept && self.tokens[at - 1].text == one.text {
            true => &self.text[self.gap(at)],
            false => "",
        }
    }

    /// The same change, less the space at its ends that stays.
    fn trimmed(&self, mut place: Range<usize>, mut text: &str, [left, right]: [&str; 2]) -> Change {
        if let Some(rest) = text.strip_prefix(left) {
            (place.start, text) = (place.start + left.len(), rest);
        }
        if let Some(rest) = text
            .strip_suffix(right)
            .filter(|_| right.len() <= place.len())
        {
            (place.end, text) = (place.end - right.len(), rest);
        }
        (place, text.to_owned())
    }
}
