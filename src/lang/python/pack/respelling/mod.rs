//! A program with its names and spellings left open, and a search for those that pack best.

mod layout;
mod marks;
mod names;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::Program;
use super::anneal::{Annealing, below};
use super::program::is_word_byte;
use crate::lang::python::syntax::parse;
use layout::Tabs;
pub use layout::as_written;
use names::Variables;

/// The bytes of text that each unit of effort measures.
const WORK: usize = 30_000_000;
const MIN_STEPS: usize = 12;
const MAX_BYTES: usize = 1 << 20;
/// In bits.
const HEAT: f64 = 2.5;

enum Piece {
    Text(Vec<u8>),
    Name(usize),
    /// One of two texts, by a choice.
    Either(usize, [Vec<u8>; 2]),
    /// A space if the choice asks for one, or if its neighbours would run together.
    Gap(usize),
    /// Two operands, which the choice swaps, and the operator for each order.
    Swap(usize, [Vec<Piece>; 2], [&'static str; 2]),
}

#[derive(Clone)]
struct Picks {
    /// For each variable, an index into `Variables::names`.
    names: Vec<usize>,
    choices: Vec<bool>,
    tabs: Option<Tabs>,
}

pub struct Respelling {
    pieces: Vec<Piece>,
    variables: Variables,
    /// Choices that tend to be best made alike, by a name for what they share.
    families: BTreeMap<String, Vec<usize>>,
    given: Picks,
}

impl Respelling {
    pub fn of(program: &Program) -> Option<Self> {
        let text = program.text().filter(|text| text.len() <= MAX_BYTES)?;
        let tabs = parse::with_stack(text.len(), || Tabs::of(text));
        let spaced = tabs.map_or_else(|| text.to_owned(), |_| text.replace('\t', " "));
        let mut respelling = marks::respelling(&spaced, program)?;
        respelling.given.tabs = tabs;
        let reprinted = String::from_utf8(respelling.text(&respelling.given)).ok()?;
        let is_faithful = parse::with_stack(text.len(), || {
            parse::parse_strictly(&reprinted, program.version)
                .is_ok_and(|tree| Ok(tree) == parse::parse(text, program.version))
        });
        is_faithful.then_some(respelling)
    }

    /// The `count` texts of lowest cost that the search finds, the best first.
    pub fn best_texts(&self, effort: usize, count: usize, cost: fn(&[u8]) -> u32) -> Vec<Vec<u8>> {
        let mut text = self.text(&self.given);
        let (mut picks, mut bits) = (self.given.clone(), cost(&text));
        let mut best = BTreeSet::from([(bits, text.clone())]);
        // A longer text has more copies to weigh at each byte.
        let step_work = 100 + text.len() * (1 + text.len() / 8000);
        let steps = effort * (WORK / step_work).max(MIN_STEPS);
        // Wandering only pays where there are steps enough to settle again.
        let freedom = picks.names.len() + picks.choices.len() / 4;
        let heat = HEAT * (steps as f64 / (400 * freedom + 1) as f64).min(1.0);
        let mut annealing = Annealing::new(0, steps.min(effort * 4000 * freedom), heat);
        let mut bold_moves = self.bold_moves();
        while annealing.advance() {
            let mut new_picks = picks.clone();
            match bold_moves.next() {
                Some(change) => change(&mut new_picks),
                None => self.mutate(&mut new_picks, &mut annealing.rng),
            }
            let new_text = self.text(&new_picks);
            if new_text == text {
                continue;
            }
            let new_bits = cost(&new_text);
            if annealing.accepts(bits, new_bits) {
                (picks, bits, text) = (new_picks, new_bits, new_text);
                if best.len() < count || best.last().is_some_and(|worst| bits < worst.0) {
                    best.insert((bits, text.clone()));
                }
                if best.len() > count {
                    best.pop_last();
                }
            }
        }
        best.into_iter().map(|(_, text)| text).collect()
    }

    /// Changes of the whole text, which come first because a large program gets few steps.
    fn bold_moves(&self) -> impl Iterator<Item = Box<dyn Fn(&mut Picks) + '_>> {
        let namings = self
            .variables
            .starts()
            .into_iter()
            .map(|names| -> Box<dyn Fn(&mut Picks)> {
                Box::new(move |picks| picks.names.clone_from(&names))
            });
        let settings = self
            .families
            .values()
            .filter(|family| family.len() > 1)
            .flat_map(|family| {
                [false, true].map(|value| -> Box<dyn Fn(&mut Picks)> {
                    Box::new(move |picks| picks.set(family, value))
                })
            });
        let tabs = [[true, false], [true, true]].map(|tabs| -> Box<dyn Fn(&mut Picks)> {
            Box::new(move |picks| picks.tabs = picks.tabs.and(Some(Tabs(tabs))))
        });
        namings.chain(settings).chain(tabs)
    }

    fn mutate(&self, picks: &mut Picks, rng: &mut Rng) {
        if let Some(tabs) = picks.tabs.as_mut().filter(|_| rng.u8(..100) == 0) {
            *tabs = Tabs([rng.bool(), rng.bool()]);
        } else if picks.choices.is_empty() || !picks.names.is_empty() && rng.u8(..4) > 0 {
            self.variables.mutate(&mut picks.names, rng);
        } else if rng.u8(..4) > 0 {
            let choice = below(rng, picks.choices.len());
            picks.choices[choice] ^= true;
        } else if let Some(family) = self.families.values().nth(below(rng, self.families.len())) {
            picks.set(family, rng.bool());
        }
    }

    fn text(&self, picks: &Picks) -> Vec<u8> {
        let mut page = Page {
            text: Vec::with_capacity(1024),
            may_need_space: false,
        };
        self.write(&self.pieces, picks, &mut page);
        picks
            .tabs
            .iter()
            .for_each(|tabs| tabs.apply(&mut page.text));
        page.text
    }

    fn write(&self, pieces: &[Piece], picks: &Picks, page: &mut Page) {
        for piece in pieces {
            match piece {
                Piece::Text(text) => page.push(text),
                Piece::Name(variable) => {
                    page.push(self.variables.names[picks.names[*variable]].as_bytes())
                }
                Piece::Either(choice, texts) => {
                    page.push(&texts[usize::from(picks.choices[*choice])])
                }
                Piece::Gap(choice) if picks.choices[*choice] => page.push(b" "),
                Piece::Gap(_) => page.may_need_space = true,
                Piece::Swap(choice, operands, operators) => {
                    let first = usize::from(picks.choices[*choice]);
                    page.may_need_space = true;
                    self.write(&operands[first], picks, page);
                    page.push(operators[first].as_bytes());
                    self.write(&operands[1 - first], picks, page);
                    page.may_need_space = true;
                }
            }
        }
    }
}

impl Picks {
    fn set(&mut self, family: &[usize], value: bool) {
        family
            .iter()
            .for_each(|&choice| self.choices[choice] = value);
    }
}

struct Page {
    text: Vec<u8>,
    may_need_space: bool,
}

impl Page {
    fn push(&mut self, text: &[u8]) {
        if std::mem::take(&mut self.may_need_space) && run_together(&self.text, text) {
            self.text.push(b' ');
        }
        self.text.extend_from_slice(text);
    }
}

/// Whether two tokens would be read as one. Some keywords may touch a decimal number.
fn run_together(before: &[u8], after: &[u8]) -> bool {
    const AFTER_DIGITS: [&str; 8] = ["and", "else", "for", "if", "in", "is", "not", "or"];
    let word = before
        .rsplit(|&byte| !is_word_byte(byte))
        .next()
        .unwrap_or_default();
    if word.is_empty() || !after.first().copied().is_some_and(is_word_byte) {
        return false;
    }
    let may_touch = word.iter().all(u8::is_ascii_digit)
        && AFTER_DIGITS
            .iter()
            .any(|keyword| after.starts_with(keyword.as_bytes()))
        && (word, after[0]) != (b"0", b'o');
    !may_touch
}
