//! Enumerates expressions from the lightest up, within a length and a count of work.
//!
//! The order is by weight and not by length, because `max(r,key=r.count)` is a likelier answer than
//! almost any formula of nine bytes. The length to beat cuts the rest off.

use std::ops::ControlFlow::{self, Break, Continue};
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::bank::{Bank, Entry, Group, Id};
use super::forms::{FORMS, Form};
use super::heap::*;
use super::literal::{ingredients, literal};
use super::{Likeness, MILLISECOND, Question, Value};
use crate::lang::python::syntax::ast::Prec;

const ANSWERS: usize = 4;
/// How much longer than the best an answer may be. The best may be right only in the samples.
const SLACK: usize = 1;
/// An answer this short is seldom beaten by one that is much harder to find.
const SHORT: usize = 8;
const HEAVIEST: usize = 32;
/// So that a set of samples fits in a word.
const MOST_SAMPLES: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    /// Works out all the values, and keeps the expression for making others.
    Grow,
    /// Stops at the first sample that misses the goal.
    Probe,
}

pub struct Search<'a> {
    pub question: &'a Question,
    pub heap: Heap,
    pub bank: Bank,
    /// Booleans for `Truth`, and lists for `Items`.
    pub goal: Vec<Word>,
    pub goal_kinds: Kinds,
    /// Only what is shorter than this is of interest.
    pub limit: usize,
    pub budget: usize,
    /// Where the current step stops: as a share of the budget, and as a count of work.
    percent: usize,
    until: usize,
    /// The samples in use, as indices into the question's.
    samples: Vec<usize>,
    /// Indexed by weight.
    levels: Vec<Vec<Rc<Group>>>,
    /// Entries that are not yet in `levels`, by weight.
    pending: Vec<Vec<Id>>,
    /// The sample that last refuted a candidate.
    hardest: usize,
    /// Each with whether its type differs from the goal's.
    answers: Vec<(String, bool)>,
    scratch: Vec<Word>,
}

impl<'a> Search<'a> {
    /// `None` if the goal is not understood.
    pub fn new(question: &'a Question) -> Option<Self> {
        let mut heap = Heap::default();
        let mut seen = FxHashSet::default();
        let is_new = |sample: &usize| {
            let terms = question.terms.iter().map(|term| term.values.get(*sample));
            seen.insert((&question.goal[*sample], terms.collect::<Vec<_>>()))
        };
        let samples = (0..question.goal.len()).filter(is_new).take(MOST_SAMPLES);
        let samples: Vec<_> = samples.collect();
        let goal = samples.iter().map(|sample| {
            let value = &question.goal[*sample];
            let word = Some(heap.import(value)).filter(|word| !word.is(OPAQUE))?;
            match (question.likeness, value) {
                (Likeness::Equal, _) => Some(word),
                (Likeness::Truth, _) => Some(Word::bool(heap.truth(word))),
                (Likeness::Items, Value::Set(items)) => heap.import_items(LIST, items),
                (Likeness::Items, _) => heap.collect(LIST, word),
            }
        });
        let goal: Vec<_> = goal.collect::<Option<_>>()?;
        let kinds = goal.iter().fold(0, |kinds, word| kinds | word.kind());
        (!goal.is_empty()).then(|| Self {
            question,
            heap,
            bank: Bank::new(samples.len()),
            goal,
            goal_kinds: match question.likeness {
                Likeness::Equal if kinds & WHOLE != 0 => kinds | WHOLE,
                Likeness::Equal => kinds,
                Likeness::Truth => PLAIN,
                Likeness::Items => ITERABLE,
            },
            limit: question.shorter_than,
            budget: usize::MAX,
            percent: 0,
            until: 0,
            samples,
            levels: Vec::new(),
            pending: vec![Vec::new(); HEAVIEST],
            hardest: 0,
            answers: Vec::new(),
            scratch: Vec::new(),
        })
    }

    pub fn run(&mut self, work: usize) {
        self.add_terms();
        self.add_literals();
        (self.heap.work, self.budget) = (0, work.min(self.budget));
        self.go_on_to(45);
        let mut weight = 0;
        while weight < HEAVIEST && self.sweep(weight, Pass::Grow, |_| true).is_continue() {
            self.close_level();
            weight += 1;
        }
        while self.levels.len() < HEAVIEST {
            self.close_level();
        }
        self.go_on_to(57);
        let _ = self.work_backwards();
        self.go_on_to(63);
        if !self.goal.iter().all(|word| word.is(BOOL)) {
            self.choose();
        }
        let probe = |search: &mut Self, is_unary: bool| {
            (weight..HEAVIEST).try_for_each(|weight| {
                search.sweep(weight, Pass::Probe, |form| {
                    (form.takes.len() == 1) == is_unary
                })
            })
        };
        self.go_on_to(77);
        let _ = probe(self, true);
        self.go_on_to(100);
        let _ = probe(self, false);
    }

    fn go_on_to(&mut self, percent: usize) {
        (self.percent, self.until) = (percent, self.budget / 100 * percent);
    }

    pub fn answers(self) -> Vec<String> {
        self.answers.into_iter().map(|(text, _)| text).collect()
    }

    fn add_terms(&mut self) {
        let mut terms: Vec<_> = self.question.terms.iter().collect();
        terms.retain(|term| term.values.len() == self.question.goal.len());
        terms.retain(|term| (1..self.limit).contains(&term.text.len()));
        terms.sort_by_key(|term| term.text.len());
        for term in terms {
            let values =
                (self.samples.iter()).map(|sample| self.heap.import(&term.values[*sample]));
            let values: Vec<_> = values.collect();
            if !values.iter().any(|word| word.is(OPAQUE)) {
                let entry = self.bank.leaf(&term.text, false);
                self.keep(entry, &values, if entry.length <= 2 { 2 } else { 3 });
            }
        }
    }

    fn add_literals(&mut self) {
        let mut constants = Vec::new();
        let goal = self.goal.clone();
        if goal.iter().all(|word| *word == goal[0]) {
            constants.push((goal[0], 2));
            let parts = ingredients(&mut self.heap, goal[0]);
            constants.extend(parts.into_iter().map(|part| (part, 2)));
            if self.question.likeness == Likeness::Items {
                constants.extend(self.heap.collect(TUPLE, goal[0]).map(|tuple| (tuple, 2)));
            }
        }
        let weight = |number| match number {
            0 | 1 => 2,
            2 | -1 => 3,
            3..=9 => 4,
            10 | -9..0 => 6,
            _ => 8,
        };
        constants.extend((-9..=32).map(|number| (Word::small(number), weight(number))));
        let few: FxHashSet<_> = goal.iter().copied().collect();
        if few.len() <= 3 && self.question.likeness != Likeness::Truth {
            constants.extend(
                goal.iter()
                    .filter(|word| !word.is(BOOL))
                    .map(|word| (*word, 3)),
            );
        }
        let kinds = (self.bank.entries.iter()).fold(0, |kinds, entry| kinds | entry.kinds);
        if kinds & LIST != 0 {
            constants.push((self.heap.make(LIST, &[]), 4));
        }
        if kinds & STR != 0 || self.goal_kinds == STR {
            constants.extend([(self.heap.string(""), 4), (self.heap.string(" "), 4)]);
        }
        constants.sort_by_key(|(_, weight)| *weight);
        let mut seen = FxHashSet::default();
        for (word, weight) in constants {
            if seen.insert(word) {
                self.constant(word, weight);
            }
        }
    }

    /// The shortest entry that always has this value.
    pub fn constant(&mut self, word: Word, weight: usize) -> Option<Id> {
        let text = literal(&self.heap, word, self.limit)?;
        let entry = self.bank.leaf(&text, true);
        self.heap.work += 40 + self.goal.len();
        Some(self.keep(entry, &vec![word; self.goal.len()], weight))
    }

    /// Gives the entry's id, or that of one which is as good.
    fn keep(&mut self, entry: Entry, values: &[Word], weight: usize) -> Id {
        if (0..values.len()).all(|sample| self.meets_goal(sample, values[sample])) {
            self.answer(&entry, values);
        }
        let added = self.bank.add(entry, values);
        if let (Ok(id), Some(pending)) = (added, self.pending.get_mut(weight)) {
            self.heap.work += 10 + values.len() / 2;
            pending.push(id);
        }
        added.unwrap_or_else(|better| better)
    }

    fn close_level(&mut self) {
        let mut ids = std::mem::take(&mut self.pending[self.levels.len()]);
        let entries = &self.bank.entries;
        ids.sort_by_key(|id| (entries[*id].kinds, entries[*id].length));
        let groups = ids.chunk_by(|a, b| entries[*a].kinds == entries[*b].kinds);
        let groups = groups.map(|ids| {
            let (kinds, ids) = (entries[ids[0]].kinds, ids.to_vec());
            Rc::new(Group { kinds, ids })
        });
        self.levels.push(groups.collect());
    }

    pub fn may_go_on(&self) -> ControlFlow<()> {
        if self.heap.work < self.until {
            Continue(())
        } else {
            Break(())
        }
    }

    /// Tries all expressions of one weight.
    fn sweep(
        &mut self,
        weight: usize,
        pass: Pass,
        wanted: impl Fn(&Form) -> bool,
    ) -> ControlFlow<()> {
        for form in FORMS.iter().filter(|form| wanted(form)) {
            let is_useful = pass == Pass::Grow || form.gives & self.goal_kinds != 0;
            if is_useful && form.weight < weight {
                self.fill(
                    form,
                    pass,
                    [0; 3],
                    0,
                    form.own_length,
                    [weight - form.weight, weight],
                )?;
            }
        }
        Continue(())
    }

    /// Tries each choice of the operands from `slot` on that has the weight which is left.
    fn fill(
        &mut self,
        form: &'static Form,
        pass: Pass,
        mut operands: [Id; 3],
        slot: usize,
        length: usize,
        [left, total]: [usize; 2],
    ) -> ControlFlow<()> {
        let later = form.takes.len() - 1 - slot;
        if length + later + 1 >= self.limit {
            return Continue(());
        }
        let family = |kinds: Kinds| {
            if kinds & NUMBER != 0 {
                kinds | NUMBER
            } else {
                kinds
            }
        };
        let lightest = if later == 0 { left } else { 2 };
        for weight in lightest..=left.saturating_sub(2 * later) {
            self.heap.work += 1;
            for index in 0..self.levels.get(weight).map_or(0, Vec::len) {
                let kinds = self.levels[weight][index].kinds;
                let is_unlike = form.alike
                    && slot > 0
                    && family(kinds) != family(self.bank.entries[operands[0]].kinds);
                if kinds & !form.takes[slot] != 0 || is_unlike {
                    continue;
                }
                for &id in &self.levels[weight][index].clone().ids {
                    self.heap.work += 1;
                    self.may_go_on()?;
                    let entry = &self.bank.entries[id];
                    if length + entry.length + later >= self.limit {
                        break;
                    }
                    operands[slot] = id;
                    let length = length + form.uses[slot] * entry.length_at(form.slots[slot]);
                    if later > 0 {
                        self.fill(
                            form,
                            pass,
                            operands,
                            slot + 1,
                            length,
                            [left - weight, total],
                        )?;
                    } else if length >= self.limit || self.is_needless(form, operands) {
                    } else if pass == Pass::Grow && length + 2 < self.limit {
                        self.grow(form, operands, total);
                    } else if form.gives & self.goal_kinds != 0 {
                        self.probe(form, operands);
                    }
                }
            }
        }
        Continue(())
    }

    /// Whether it is the mirror image of another, or arithmetic on literals.
    #[inline]
    fn is_needless(&self, form: &Form, operands: [Id; 3]) -> bool {
        let entries = &self.bank.entries;
        let is_mirror = operands[0] > operands[1] && entries[operands[0]].prec != form.prec;
        form.commutes && is_mirror
            || form.gives & !NUMBER == 0
                && (operands[..form.takes.len()].iter()).all(|id| entries[*id].is_literal)
    }

    /// Leaves the values in `scratch`, and says whether there was no error.
    fn evaluate(&mut self, form: &Form, operands: [Id; 3]) -> bool {
        let [a, b, c] = operands.map(|id| self.bank.values(id));
        let arity = form.takes.len();
        self.scratch.clear();
        for sample in 0..a.len() {
            let repeats = |values: &[Word]| values[sample] == values[sample - 1];
            let is_repeat =
                sample > 0 && repeats(a) && (arity < 2 || repeats(b)) && (arity < 3 || repeats(c));
            let value = if is_repeat {
                Some(self.scratch[sample - 1])
            } else {
                (form.apply)(&mut self.heap, a[sample], b[sample], c[sample])
            };
            let Some(value) = value else { break };
            self.scratch.push(value);
        }
        self.heap.work += 4 + self.scratch.len();
        self.scratch.len() == a.len()
    }

    fn grow(&mut self, form: &'static Form, operands: [Id; 3], weight: usize) {
        if self.evaluate(form, operands) {
            let values = std::mem::take(&mut self.scratch);
            self.heap.work += 8 + values.len() / 4;
            self.keep(self.bank.made(form, operands), &values, weight);
            self.scratch = values;
        }
    }

    /// Notes the expression if it meets the goal.
    #[inline]
    pub fn probe(&mut self, form: &'static Form, operands: [Id; 3]) {
        let count = self.goal.len();
        for sample in (self.hardest..count).chain(0..self.hardest) {
            self.heap.work += 1;
            let operand = |slot: usize| self.bank.value(operands[slot], sample);
            let (a, b, c) = (operand(0), operand(1), operand(2));
            let value = (form.apply)(&mut self.heap, a, b, c);
            if !value.is_some_and(|value| self.meets_goal(sample, value)) {
                self.hardest = sample;
                return;
            }
        }
        if self.evaluate(form, operands) {
            self.answer(&self.bank.made(form, operands), &self.scratch.clone());
        }
    }

    #[inline]
    pub fn meets_goal(&mut self, sample: usize, value: Word) -> bool {
        let goal = self.goal[sample];
        match self.question.likeness {
            Likeness::Equal => value.is(self.goal_kinds) && self.heap.equal(value, goal),
            Likeness::Truth => Word::bool(self.heap.truth(value)) == goal,
            Likeness::Items => {
                let count = self.heap.parts(goal).len() << usize::from(value.is(DICT));
                self.heap.parts(value).len() == count
                    && (self.heap.items(value))
                        .is_some_and(|items| self.heap.all_equal(&items, self.heap.parts(goal)))
            }
        }
    }

    fn answer(&mut self, entry: &Entry, values: &[Word]) {
        if entry.length >= self.limit {
            return;
        }
        let is_loose = self.question.likeness == Likeness::Equal && values != self.goal;
        self.note(self.bank.print(entry, Prec::Test), is_loose);
        if is_loose && self.goal.iter().all(|word| word.is(INT)) {
            self.note(format!("+{}", self.bank.print(entry, Prec::Unary)), false);
        }
    }

    /// A loose answer has `True` for `1` or the reverse, so it never displaces an exact one.
    fn note(&mut self, text: String, is_loose: bool) {
        self.heap.work += 100;
        if text.len() >= self.limit || self.answers.iter().any(|(known, _)| *known == text) {
            return;
        }
        if !is_loose {
            self.limit = self.limit.min(text.len() + SLACK + 1);
        }
        if !is_loose && text.len() <= SHORT {
            self.budget = self.budget.min(8 * self.heap.work + MILLISECOND);
            self.go_on_to(self.percent);
        }
        self.answers.push((text, is_loose));
        self.answers
            .sort_by_key(|(text, is_loose)| (text.len(), *is_loose));
        let mut room = [ANSWERS, ANSWERS / 2];
        self.answers.retain(|(text, is_loose)| {
            let room = &mut room[usize::from(*is_loose)];
            let fits = *room > 0 && text.len() < self.limit;
            *room -= usize::from(fits);
            fits
        });
        if room[0] == 0 {
            let exact = self.answers.iter().filter(|(_, is_loose)| !is_loose);
            self.limit = exact.map(|(text, _)| text.len()).max().unwrap_or(0);
        }
    }
}
