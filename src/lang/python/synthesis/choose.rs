//! Finds two expressions that meet the goal between them, and a test that picks the right one.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::bank::Id;
use super::forms::Form;
use super::heap::{BOOL, PLAIN};
use super::search::Search;

/// One bit for each sample.
type Samples = u64;

const BRANCHES: usize = 16;
/// A branch that is taken in fewer samples is probably right by luck.
const LEAST_EVIDENCE: u32 = 3;

impl Search<'_> {
    pub fn choose(&mut self) {
        let count = self.goal.len();
        let (mut branches, mut tests) = (FxHashMap::default(), FxHashMap::default());
        for id in 0..self.bank.entries.len() {
            let entry = self.bank.entries[id];
            if self.may_go_on().is_break() {
                break;
            }
            if entry.length + 7 >= self.limit || entry.kinds & !PLAIN != 0 {
                continue;
            }
            let (mut meets, mut holds): (Samples, Samples) = (0, 0);
            for sample in 0..count {
                let value = self.bank.value(id, sample);
                meets |= Samples::from(self.meets_goal(sample, value)) << sample;
                holds |= Samples::from(self.heap.truth(value)) << sample;
            }
            self.heap.work += 4 + count;
            for (shortest, samples) in [(&mut branches, meets), (&mut tests, holds)] {
                let known = shortest.entry(samples).or_insert((entry.length, id));
                *known = (entry.length, id).min(*known);
            }
        }
        let mut branches: Vec<_> = branches.into_iter().collect();
        branches.sort_by_key(|(meets, (length, id))| {
            (Reverse(meets.count_ones() as isize - *length as isize), *id)
        });
        branches.truncate(BRANCHES);
        let all = Samples::MAX >> (64 - count);
        for (index, (first, (_, a))) in branches.iter().enumerate() {
            for (second, (_, b)) in &branches[..index] {
                let alone = [first & !second, second & !first];
                if first | second != all || alone.iter().any(|it| it.count_ones() < LEAST_EVIDENCE)
                {
                    continue;
                }
                self.heap.work += tests.len() / 2;
                for (holds, (_, test)) in &tests {
                    let taken = holds & (alone[0] | alone[1]);
                    if taken == alone[0] {
                        self.try_choices(*a, *b, *test);
                    } else if taken == alone[1] {
                        self.try_choices(*b, *a, *test);
                    }
                }
            }
        }
    }

    fn try_choices(&mut self, then: Id, otherwise: Id, test: Id) {
        for pattern in ["C and A or B", "A if C else B"] {
            self.probe(Form::named(pattern, PLAIN), [then, otherwise, test]);
        }
        if self.bank.entries[test].kinds == BOOL {
            self.probe(Form::named("[A,B][C]", PLAIN), [otherwise, then, test]);
        }
    }
}
