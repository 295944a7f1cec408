//! Cuts a failing generated input down to a short one that fails in the same way.

use anyhow::Result;

use super::program::Start;
use super::{Failure, Judge, Verdict};
use crate::host::hole::{Input, Question, Suite};

/// Bounds on the tries. One with a user's reference costs a cold start.
const TRIES_WITH_ENGINE: usize = 300;
const TRIES_WITH_COMMAND: usize = 60;

impl Judge<'_> {
    /// A user's own case is left whole: it was written to be read, and a part may not be valid.
    pub fn reduce(&self, code: &[u8], suite: Suite, failure: Failure) -> Result<Failure> {
        let game = suite.hole.game();
        let is_quick = matches!(failure.verdict, Verdict::WrongOutput | Verdict::Crash);
        let Some(run) = failure
            .run
            .as_ref()
            .filter(|run| is_quick && (game.is_some() || run.case.seed.is_some()))
        else {
            return Ok(failure);
        };
        // Only a reference can tell that a part of an input is still valid.
        if suite.hole.manifest.reference.is_none() {
            return Ok(failure);
        }
        let Ok(loaded) = self.load(code)? else {
            return Ok(failure);
        };

        let Input { stdin, args } = &run.case.input;
        let lines: Vec<&[u8]> = stdin.split_inclusive(|&byte| byte == b'\n').collect();
        let (header, lines) =
            lines.split_at(game.map_or(0, |game| game.header_lines()).min(lines.len()));
        // An item is an argument or, past those, a line.
        let input_of = |items: &[usize]| {
            let kept_lines = items
                .iter()
                .filter_map(|item| Some(lines[item.checked_sub(args.len())?]));
            let stdin = header
                .iter()
                .copied()
                .chain(kept_lines)
                .flatten()
                .copied()
                .collect();
            Input {
                stdin,
                args: items
                    .iter()
                    .filter_map(|&item| args.get(item).cloned())
                    .collect(),
            }
        };
        let fails = |items: &[usize], start| -> Result<Option<Failure>> {
            let question = Question {
                name: format!("{}, shrunk", run.case.name),
                input: input_of(items),
                answer: None,
            };
            // An input that the reference refuses is not valid, and only a game is sure to allow an empty one.
            let Some(case) = suite
                .answer(question)
                .ok()
                .filter(|_| game.is_some() || !items.is_empty())
            else {
                return Ok(None);
            };
            Ok(self
                .run_case(&loaded, &case, run.hash_seed, start)?
                .filter(|again| again.verdict == failure.verdict))
        };

        let count = args.len() + lines.len();
        let tries = if game.is_some() {
            TRIES_WITH_ENGINE
        } else {
            TRIES_WITH_COMMAND
        };
        let kept = fewest((0..count).collect(), tries, |items| {
            Ok(fails(items, self.quickly())?.is_some())
        })?;
        let confirmed = if kept.len() < count {
            fails(&kept, Start::Cold)?
        } else {
            None
        };
        Ok(confirmed.unwrap_or(failure))
    }
}

/// The shortest failing prefix, and then that without ever smaller runs of items.
fn fewest(
    mut items: Vec<usize>,
    mut tries: usize,
    fails: impl Fn(&[usize]) -> Result<bool>,
) -> Result<Vec<usize>> {
    let mut passing = 0;
    while passing < items.len() {
        let middle = (passing + items.len()) / 2;
        if fails(&items[..middle])? {
            items.truncate(middle)
        } else {
            passing = middle + 1
        }
    }
    // A long input is slow to run, and seldom still fails without a part of its middle.
    tries = tries.min(10_000 / items.len().max(1));
    let mut run = items.len().div_ceil(2);
    while run > 0 {
        let (mut start, count) = (0, items.len());
        while start < items.len() && tries > 0 {
            tries -= 1;
            let shorter = [&items[..start], &items[(start + run).min(items.len())..]].concat();
            if fails(&shorter)? {
                items = shorter
            } else {
                start += run
            }
        }
        if items.len() == count {
            run /= 2;
        }
    }
    Ok(items)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_failure_needs_is_kept() {
        let kept = fewest((0..100).collect(), 300, |items| {
            Ok(items.contains(&7) && items.contains(&60))
        })
        .unwrap();
        assert_eq!(kept, [7, 60]);
    }
}
