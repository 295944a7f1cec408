//! Searches what enumeration cannot reach: a mixer, a small modulus, and then a finisher or a
//! lookup. Every expression in the bank is tried as the index of a lookup too.

use std::collections::BTreeMap;

use super::bank::{Bank, Id};
use super::context::SCREENED_ROWS;
use super::finisher::{Choices, Finishers, INPUTS, Sieve};
use super::lanes::{self, BATCH};
use super::lookup::{Lookups, Slots};
use super::mixer::{Mixers, reduced};
use super::operator::{Op, Piece, Side};
use super::{Answers, Key, Limits, Problem};

const MOST_KEYS: usize = 3;
/// A modulus is left out if its finishers are so many times less likely than the best one's.
const UNLIKELY: f64 = 300.0;
/// No answer is shorter than its index by less.
const LEAST_TABLE: usize = 5;

pub struct Shapes<'a> {
    problem: &'a Problem<'a>,
    pub lookups: Lookups<'a>,
    finishers: Option<Finishers<'a>>,
    /// The mixers wait for them.
    needs_finishers: bool,
    /// Each tells unlike goals apart, and is never negative.
    keys: Vec<Key>,
    /// By rank, which grows with the length and the number of mixers, and by when they were added.
    waiting: BTreeMap<(usize, usize), Mixers>,
    current: Option<Box<dyn Iterator<Item = Mixers> + Send + Sync>>,
    /// The next expression of the bank to try as an index.
    next_index: Id,
    pub work: usize,
    work_for_a_batch: usize,
}

/// What to do with the mixers after one modulus, or after none.
struct Ending<'a> {
    modulus: Option<i32>,
    length: usize,
    finishers: Option<(&'a Sieve, Choices)>,
    may_index: bool,
}

impl<'a> Shapes<'a> {
    pub fn new(problem: &'a Problem, limits: &Limits) -> Self {
        let mut shapes = Self {
            problem,
            lookups: Lookups::new(problem),
            finishers: None,
            needs_finishers: !problem.demands.is_empty() && limits.work > 4 * Finishers::COST,
            keys: Vec::new(),
            waiting: BTreeMap::new(),
            current: None,
            next_index: Id::new(1, 0),
            work: 0,
            work_for_a_batch: 1 << 20,
        };
        let mut keys: Vec<_> = problem.keys.iter().collect();
        keys.sort_by_key(|key| key.piece.text.len());
        keys.into_iter()
            .for_each(|key| shapes.offer_key(key.clone()));
        shapes
    }

    fn offer_key(&mut self, key: Key) {
        let is_useful = self.keys.len() < MOST_KEYS
            && key.values.iter().all(|value| *value >= 0)
            && self.lookups.separates(key.values.iter().copied());
        if !is_useful {
            return;
        }
        self.keys.push(key);
        for digits in 1..=Mixers::MOST_DIGITS {
            let all = Mixers::all(
                &self.problem.arithmetic,
                &self.keys,
                self.keys.len() - 1,
                digits,
            );
            for mixers in all {
                let order = self.keys.len() << 16 | self.waiting.len();
                self.waiting.insert((mixers.length + digits, order), mixers);
            }
        }
    }

    /// Whether an expression of this length could be of use as an index or a key.
    pub fn wants_index(&self, length: usize, bound: usize) -> bool {
        length + 2 < bound && (self.keys.is_empty() || self.lookups.most_slots(bound - length) > 0)
    }

    fn has_indices(&self, bank: &Bank, bound: usize) -> bool {
        let length = self.next_index.length();
        length <= bank.length() && self.wants_index(length, bound)
    }

    /// Whether there is something to do, if the work so far may come to `allowance`.
    pub fn is_ready(&self, bank: &Bank, bound: usize, allowance: usize) -> bool {
        let has_mixers =
            self.current.is_some() || self.waiting.values().any(|mixers| mixers.length < bound);
        let may_mix = !self.needs_finishers || allowance > Finishers::COST / 2;
        self.work < allowance && (self.has_indices(bank, bound) || has_mixers && may_mix)
    }

    pub fn step(&mut self, bank: &Bank, slice: usize, limits: &Limits, answers: &mut Answers) {
        let bound = answers.bound();
        if self.has_indices(bank, bound) {
            return self.try_indices(bank, slice, answers);
        }
        if std::mem::take(&mut self.needs_finishers) {
            self.finishers = Finishers::new(self.problem, limits);
            self.work += Finishers::COST / 4;
        }
        let mut batches = Vec::new();
        while batches.len() <= slice / self.work_for_a_batch {
            match self.current.as_mut().and_then(Iterator::next) {
                Some(batch) if batch.length < bound => batches.push(batch),
                _ => {
                    let next = self.waiting.pop_first();
                    self.current = next.map(|(_, mixers)| Box::new(mixers.batches()) as _);
                    if self.current.is_none() {
                        break;
                    }
                }
            }
        }
        let try_batch = |slots: &mut Slots, batch: &Mixers| self.try_batch(slots, batch, bound);
        let work = 1000 + answers.take(limits.run(&batches, slice, Slots::new, try_batch));
        let each = work / batches.len().max(1);
        self.work_for_a_batch = each.max(self.work_for_a_batch / 2).max(1);
        self.work += work;
    }

    fn try_indices(&mut self, bank: &Bank, slice: usize, answers: &mut Answers) {
        let (length, until) = (self.next_index.length(), self.work + slice);
        let mut slots = Slots::new();
        for place in self.next_index.place()..bank.levels[length].len() {
            let id = Id::new(length, place);
            if self.work > until {
                self.next_index = id;
                return;
            }
            let value = |row| i64::from(bank.value(id, row));
            let print = || bank.print(id);
            let found = (self.lookups).with_index(
                &mut slots,
                value,
                (length, print),
                answers.bound(),
                &mut self.work,
            );
            found.into_iter().for_each(|text| answers.offer(text));
            if self.keys.is_empty() && self.lookups.separates((0..self.problem.rows).map(value)) {
                let values = (0..self.problem.rows).map(value).collect();
                self.offer_key(Key {
                    piece: print(),
                    values,
                });
            }
        }
        self.next_index = Id::new(length + 1, 0);
    }

    /// The endings that could make an answer shorter than `bound` from values up to `greatest`.
    fn endings(&self, length: usize, greatest: i32, bound: usize) -> Vec<Ending<'_>> {
        let moduli = (2..INPUTS.max(8 * self.lookups.classes()) as i32)
            .take_while(|modulus| *modulus <= greatest);
        let moduli = moduli.filter(|modulus| self.problem.arithmetic.holds((*modulus).into()));
        let mut endings = Vec::new();
        let mut best_chance: f64 = 0.0;
        for modulus in std::iter::once(None).chain(moduli.map(Some)) {
            let length = length + modulus.map_or(0, |modulus| 2 + modulus.ilog10() as usize);
            let Some(room) = bound.checked_sub(length + 1) else {
                break;
            };
            let inputs = modulus.unwrap_or(greatest + 1) as usize;
            let sieve = (self.finishers.as_ref())
                .filter(|_| inputs <= INPUTS)
                .map(|finishers| &finishers.sieves[if inputs < 100 { inputs } else { INPUTS }]);
            let chance = sieve.map_or(0.0, |sieve| sieve.chance_within(room));
            best_chance = best_chance.max(chance);
            let most_slots = self.lookups.most_slots(room + 1);
            let ending = Ending {
                modulus,
                length,
                finishers: sieve
                    .filter(|_| chance > 0.0)
                    .map(|sieve| (sieve, sieve.no_longer_than(room))),
                may_index: room >= LEAST_TABLE
                    && inputs >= self.lookups.classes()
                    && inputs <= most_slots + most_slots / 4,
            };
            endings.push((chance, ending));
        }
        let endings = endings.into_iter().filter_map(|(chance, mut ending)| {
            if chance * UNLIKELY < best_chance && length > 6 {
                ending.finishers = None;
            }
            (ending.finishers.is_some() || ending.may_index).then_some(ending)
        });
        endings.collect()
    }

    fn try_batch(
        &self,
        slots: &mut Slots,
        batch: &Mixers,
        mut bound: usize,
    ) -> (Vec<String>, usize) {
        let (problem, key) = (self.problem, &self.keys[batch.key].values);
        let count = (batch.constants.end - batch.constants.start) as usize;
        let padded = count.next_multiple_of(lanes::WIDTH);
        let rows = problem.rows.min(2 * SCREENED_ROWS);
        let mut mixed = vec![0; rows * padded];
        for (key, values) in key.iter().zip(mixed.chunks_mut(padded)) {
            batch.fill(*key, values);
        }
        let greatest = mixed.iter().copied().max().unwrap_or(0);
        let (mut found, mut work) = (Vec::new(), 3000 + 5 * mixed.len());
        let mut values = mixed.clone();
        for ending in self.endings(batch.length, greatest, bound) {
            if let Some(modulus) = ending.modulus {
                values.copy_from_slice(&mixed);
                lanes::apply(Op::Modulo, Side::Left, modulus, &mut values);
                work += 50 + values.len() / 4;
            }
            let value = |lane: usize, row: usize| match values.get(row * padded + lane) {
                Some(value) => i64::from(*value),
                None => {
                    let value = batch.value(key[row], batch.constants.start + lane as i64);
                    ending
                        .modulus
                        .map_or(value, |modulus| value % i64::from(modulus))
                }
            };
            let print = |lane: usize| -> Piece {
                let piece = batch.print(
                    &problem.arithmetic,
                    &self.keys,
                    batch.constants.start + lane as i64,
                );
                (ending.modulus).map_or(piece.clone(), |modulus| {
                    reduced(&problem.arithmetic, &piece, modulus.into())
                })
            };
            if let Some(((sieve, allowed), finishers)) =
                ending.finishers.zip(self.finishers.as_ref())
            {
                work += 6 * count;
                for (lane, choices) in sift(sieve, allowed, &values, padded, count) {
                    work += 1000;
                    let mut holes = finishers.holes(sieve, choices).inspect(|_| work += 300);
                    let hole = holes.find(|hole| hole.is_solved_by(|row| Some(value(lane, row))));
                    found.extend(hole.map(|hole| hole.print(print(lane))));
                }
            }
            for lane in 0..if ending.may_index { count } else { 0 } {
                let index = (ending.length, || print(lane));
                if let Some(text) =
                    self.lookups
                        .with_index(slots, |row| value(lane, row), index, bound, &mut work)
                {
                    bound = text.len();
                    found.push(text);
                }
            }
        }
        (found, work)
    }
}

/// The lanes that suit some finishers in all the rows that the sieve has, with those finishers.
fn sift(
    sieve: &Sieve,
    allowed: Choices,
    values: &[i32],
    padded: usize,
    count: usize,
) -> Vec<(usize, Choices)> {
    let mut live = [0u16; BATCH];
    let narrow = |choices: Choices, lane: usize, rows: std::ops::Range<usize>| {
        rows.fold(choices, |choices, row| {
            let giving = &sieve.rows[row][values[row * padded + lane] as usize % INPUTS];
            std::array::from_fn(|word| choices[word] & giving[word])
        })
    };
    let is_any = |choices: &Choices| choices.iter().fold(0, |all, word| all | word) != 0;
    // Without a branch for the first rows, since it could not be predicted.
    let mut kept = 0;
    for lane in 0..count {
        live[kept] = lane as u16;
        kept += usize::from(is_any(&narrow(allowed, lane, 0..sieve.rows.len().min(4))));
    }
    let lanes = live[..kept].iter().map(|lane| usize::from(*lane));
    let narrowed = lanes.map(|lane| (lane, narrow(allowed, lane, 0..sieve.rows.len())));
    narrowed.filter(|(_, choices)| is_any(choices)).collect()
}
