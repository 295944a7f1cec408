//! Meets in the middle: given one operand and the goal, works out what the other must be.

use std::ops::ControlFlow::{self, Continue};

use super::Likeness;
use super::bank::Id;
use super::forms::Form;
use super::heap::*;
use super::operations::floor_divide;
use super::search::Search;

/// From the goal and one operand to the other.
type Inverse = fn(&mut Heap, Word, Word) -> Option<Word>;

/// A pattern, the slot of the operand that is worked out, and how.
const OF_INTEGERS: [(&str, usize, Inverse); 5] = [
    ("A+B", 1, |_, goal, a| Word::int(goal.whole()? - a.whole()?)),
    ("A-B", 0, |_, goal, b| Word::int(goal.whole()? + b.whole()?)),
    ("A-B", 1, |_, goal, a| Word::int(a.whole()? - goal.whole()?)),
    ("A^B", 1, |_, goal, a| Word::int(goal.whole()? ^ a.whole()?)),
    ("A*B", 1, |_, goal, a| {
        let (goal, a) = (goal.whole()?, a.whole()?);
        Word::int(floor_divide(goal, a).filter(|factor| factor * a == goal)?)
    }),
];

const OF_SEQUENCES: [(&str, usize, Inverse); 2] = [
    ("A+B", 1, |heap, goal, a| {
        let rest = heap.parts(goal).strip_prefix(heap.parts(a))?.to_vec();
        Some(heap.make(a.kind(), &rest))
    }),
    ("A+B", 0, |heap, goal, b| {
        let rest = heap.parts(goal).strip_suffix(heap.parts(b))?.to_vec();
        Some(heap.make(b.kind(), &rest))
    }),
];

/// A constant that is found this way is not used for making more.
const UNUSED: usize = usize::MAX;

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

impl Search<'_> {
    pub fn work_backwards(&mut self) -> ControlFlow<()> {
        let is_all = |kinds| self.goal.iter().all(|word| word.is(kinds));
        let is_test = self.goal.iter().all(|word| matches!(word.bits(), 0 | 1));
        let (kinds, inverses) = match self.question.likeness {
            Likeness::Equal if is_all(WHOLE) => (WHOLE, &OF_INTEGERS[..]),
            Likeness::Equal | Likeness::Items if is_all(JOINABLE) => (JOINABLE, &OF_SEQUENCES[..]),
            _ => (0, &[][..]),
        };
        let inverses = inverses.iter();
        let inverses =
            inverses.map(|(pattern, slot, how)| (Form::named(pattern, kinds), *slot, *how));
        let inverses: Vec<_> = inverses.collect();
        let mut needed = Vec::new();
        for id in 0..self.bank.entries.len() {
            self.may_go_on()?;
            let entry = self.bank.entries[id];
            if entry.length + 2 >= self.limit {
                continue;
            }
            if entry.kinds & !kinds == 0 {
                for inverse in &inverses {
                    self.complete(id, *inverse, &mut needed);
                }
            }
            if !entry.is_literal && is_test {
                self.fit_comparison(id);
            }
            if !entry.is_literal && kinds == WHOLE && entry.kinds == INT {
                self.fit_divisor(id);
            }
        }
        Continue(())
    }

    fn complete(
        &mut self,
        known: Id,
        (form, slot, inverse): (&'static Form, usize, Inverse),
        needed: &mut Vec<Word>,
    ) {
        needed.clear();
        let pairs = self.goal.iter().zip(self.bank.values(known));
        needed.extend(pairs.map_while(|(goal, known)| inverse(&mut self.heap, *goal, *known)));
        self.heap.work += 2 + needed.len();
        if needed.len() < self.goal.len() {
            return;
        }
        let mut others: Vec<_> = self.bank.having(needed).collect();
        if others.is_empty() && needed.iter().all(|word| *word == needed[0]) {
            others.extend(self.constant(needed[0], UNUSED));
        }
        for other in others {
            let mut operands = [known; 3];
            operands[slot] = other;
            self.probe(form, operands);
            if form.commutes {
                self.probe(form, [operands[1], operands[0], known]);
            }
        }
    }

    fn probe_with_constant(&mut self, pattern: &str, id: Id, slot: usize, constant: Word) {
        if let Some(constant) = self.constant(constant, UNUSED) {
            let mut operands = [id; 3];
            operands[slot] = constant;
            self.probe(Form::named(pattern, INT), operands);
        }
    }

    /// Tries `x<c`, `c<x`, `x==c` and `x!=c` for whichever constant might do.
    fn fit_comparison(&mut self, id: Id) -> Option<()> {
        // The least and greatest values where the goal is false, and where it is true.
        let mut spans: [Option<[Word; 2]>; 2] = [None; 2];
        let is_less = |heap: &Heap, a, b| Some(heap.order(a, b)?.is_lt());
        for (goal, value) in self.goal.iter().zip(self.bank.values(id)) {
            self.heap.work += 3;
            let [least, greatest] = spans[goal.bits() as usize].get_or_insert([*value; 2]);
            if is_less(&self.heap, *value, *least)? {
                *least = *value;
            } else if is_less(&self.heap, *greatest, *value)? {
                *greatest = *value;
            }
            if let [Some(no), Some(yes)] = spans
                && no[0] != no[1]
                && yes[0] != yes[1]
                && !is_less(&self.heap, no[1], yes[0])?
                && !is_less(&self.heap, yes[1], no[0])?
            {
                return None;
            }
        }
        let (no, yes) = (spans[0]?, spans[1]?);
        // Any whole number in the gap will do, and the one nearest to 0 is shortest.
        let nearest = |bound: Word, other: Word, step: i64| match (bound.whole(), other.whole()) {
            (Some(a), Some(b)) => Word::int(0.clamp(a.min(b + step), a.max(b + step))),
            _ => Some(bound),
        };
        if is_less(&self.heap, no[1], yes[0])? {
            self.probe_with_constant("A<B", id, 0, nearest(no[1], yes[0], -1)?);
        } else if is_less(&self.heap, yes[1], no[0])? {
            self.probe_with_constant("A<B", id, 1, nearest(no[0], yes[1], 1)?);
        }
        for (pattern, [least, greatest], other) in [("A==B", yes, false), ("A!=B", no, true)] {
            let mut pairs = self.goal.iter().zip(self.bank.values(id));
            if least == greatest
                && !pairs.any(|(goal, value)| *value == least && (goal.bits() == 1) == other)
            {
                self.probe_with_constant(pattern, id, 1, least);
            }
        }
        Some(())
    }

    /// Tries `x%c` and `x//c` for whichever constant might do.
    fn fit_divisor(&mut self, id: Id) {
        let pairs = || {
            let pairs = self.goal.iter().zip(self.bank.values(id));
            pairs.map(|(goal, value)| (goal.bits(), value.bits()))
        };
        let modulus = pairs().try_fold(0, |modulus, (goal, value)| {
            Some(gcd(modulus, value - goal))
                .filter(|modulus| *modulus == 0 || *modulus > goal.max(1))
        });
        let divisors = pairs().try_fold((2, i64::MAX), |(low, high), (goal, value)| {
            let low = (goal >= 0 && value >= 0).then(|| low.max(value / (goal + 1) + 1))?;
            let high = value.checked_div(goal).map_or(high, |most| high.min(most));
            (low <= high).then_some((low, high))
        });
        self.heap.work += 10;
        let constants = [("A%B", modulus), ("A//B", divisors.map(|(low, _)| low))];
        for (pattern, constant) in constants {
            if let Some(constant) = constant
                .filter(|constant| *constant > 0)
                .and_then(Word::int)
            {
                self.probe_with_constant(pattern, id, 1, constant);
            }
        }
    }
}
