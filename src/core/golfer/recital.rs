//! A program that takes no input may be longer than a table of what it prints.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::dialect::Recitals;
use super::pool::{State, Step};
use super::{Depth, Golfer};
use crate::core::rule::RuleId;

const RECITE: RuleId = RuleId::bold("tabulate-output");

pub const RULES: &[(RuleId, &str)] = &[(
    RECITE,
    "Replaces a program that takes no input by a string of its output, or of the numbers in it or their steps.",
)];

/// How many of the shortest that pass are given to the rules.
const FINALISTS: usize = 3;

impl Golfer<'_> {
    /// Only the finished pool gets them, so that the search still goes on from the computation.
    pub(super) fn recite(&self, size_to_beat: usize) -> Result<()> {
        let output = self.sieve.only_output().filter(|_| self.is_on(RECITE));
        let Some(Ok(output)) = output.map(String::from_utf8) else {
            return Ok(());
        };
        let texts = programs(&self.dialect.vocabulary().recitals, &output);
        let mut forms: Vec<_> = (texts.iter().filter_map(|it| self.dialect.settle(it))).collect();
        // An escape takes four bytes, until the rules spell it as one.
        let price = |form: &_| self.price(form);
        forms.retain(|it| price(it) < size_to_beat + 3 * it.code.matches("\\x").count());
        forms.sort_by_cached_key(|it| it.code.len() - 3 * it.code.matches("\\x").count());
        let codes: Vec<&[u8]> = forms.iter().map(|it| it.code.as_bytes()).collect();
        let verdicts = self.sift(&codes, Depth::Quick)?;
        let passed = codes.iter().zip(verdicts).filter(|(_, passed)| *passed);
        for (code, _) in passed.take(FINALISTS) {
            let accept = |code: &[u8]| self.passes(code, Depth::Quick);
            let shrunk = self.shrinker.plain(Path::new(""), code, &accept)?;
            if let Some(form) = shrunk.and_then(|it| self.dialect.read(&it.shrunk.code)) {
                let size = self.price(&form);
                let steps = vec![Step {
                    rule: RECITE,
                    key: 0,
                    saved: size_to_beat as isize - size as isize,
                }];
                (self.shared().finished).insert(Arc::new(State { form, size, steps }));
            }
        }
        Ok(())
    }
}

/// Not all are right: a byte string, for one, cannot hold every character.
fn programs(recitals: &Recitals, output: &str) -> Vec<String> {
    let text = output.strip_suffix('\n').unwrap_or(output);
    let fill = |templates: &[&str], start: i64, (body, arithmetic): (String, String)| {
        let fill = |it: &&str| {
            it.replace("$N", &start.to_string())
                .replace("$E", &arithmetic)
                .replace("$S", &body)
        };
        templates.iter().map(fill).collect::<Vec<_>>()
    };
    let mut programs = fill(recitals.text, 0, (escaped(text.chars()), String::new()));
    let numbers = text.lines().map(|it| it.parse::<i32>().map(i64::from));
    let numbers: Vec<i64> = numbers.collect::<Result<_, _>>().unwrap_or_default();
    let [first, second, ..] = numbers[..] else {
        return programs;
    };
    programs.extend(encodings(&numbers).flat_map(|it| fill(recitals.numbers, 0, it)));
    // The first step may be made like the second.
    for start in [0, 2 * first - second] {
        let befores = std::iter::once(&start).chain(&numbers);
        let steps: Vec<i64> = befores
            .zip(&numbers)
            .map(|(one, next)| next - one)
            .collect();
        programs.extend(encodings(&steps).flat_map(|it| fill(recitals.sums, start, it)));
    }
    programs
}

/// Strings, each with the arithmetic that takes the codes of its characters to `numbers`.
fn encodings(numbers: &[i64]) -> impl Iterator<Item = (String, String)> {
    let least = numbers.iter().copied().min().unwrap_or(0);
    let divides = |scale: &i64| numbers.iter().all(|it| (it - least) % scale == 0);
    let scale = (1..100).rev().find(divides).unwrap_or(1);
    let mut ways = vec![
        (1, 0),
        (1, least - 1),
        (scale, least % scale),
        (scale, least - scale),
    ];
    ways.sort_unstable();
    ways.dedup();
    ways.into_iter().filter_map(move |(scale, offset)| {
        let letter = |number: &i64| char::from_u32(((number - offset) / scale).try_into().ok()?);
        let letters: Vec<char> = numbers.iter().map(letter).collect::<Option<_>>()?;
        let times = (scale != 1).then(|| format!("*{scale}"));
        let plus = (offset != 0).then(|| format!("{offset:+}"));
        Some((escaped(letters), times.into_iter().chain(plus).collect()))
    })
}

fn escaped(letters: impl IntoIterator<Item = char>) -> String {
    let escape = |letter: char| match letter.is_ascii_control() || "\\'\"".contains(letter) {
        true => format!("\\x{:02x}", u32::from(letter)),
        false => letter.to_string(),
    };
    letters.into_iter().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const RECITALS: Recitals = Recitals {
        text: &["text $S"],
        numbers: &["each $S$E"],
        sums: &["from $N add $S$E"],
    };

    #[test]
    fn numbers_become_characters_or_steps() {
        let programs = programs(&RECITALS, "130\n262\n396\n");
        for wanted in [
            "each A\u{83}Æ*2",
            "from 0 add ABC*2",
            r"text 130\x0a262\x0a396",
        ] {
            assert!(programs.iter().any(|it| it == wanted), "{programs:#?}");
        }
    }

    #[test]
    fn other_output_stays_text() {
        assert_eq!(programs(&RECITALS, "1\n'$N'\n"), [r"text 1\x0a\x27$N\x27"]);
    }
}
