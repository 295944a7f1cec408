//! Finds the shortest expression for a table of values.
//!
//! Three searches take turns, by the work that each has done: all expressions with small literals,
//! all with larger ones, and shapes whose constants are larger still. Work is counted and never
//! timed, so only a deadline can make two runs differ.

mod bank;
mod context;
mod demand;
mod enumerate;
mod finisher;
mod index;
mod join;
mod lanes;
mod lookup;
mod mixer;
mod operator;
mod parse;
mod shapes;
mod table;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::time::Instant;

use rayon::prelude::*;

use bank::Atom;
use demand::Demand;
use enumerate::Enumerator;
pub use operator::{Arithmetic, Op, Piece, Prec};
pub use parse::{parse_goal, parse_variable};
use shapes::Shapes;
pub use table::{Cell, Table, Variable};

/// The largest literal of the search that says up to which length there is no answer.
pub const SMALL_LITERALS: i32 = 99;
const LARGER_LITERALS: i32 = 999;
const MOST_ANSWERS: usize = 1000;
/// A unit of work is about a nanosecond on one core.
const LONGEST_SLICE: usize = 100_000_000;
const SLICE_FOR_THREADS: usize = 500_000;

/// A number that can be had from a variable, such as the variable itself or its length.
#[derive(Clone, Debug)]
pub struct Key {
    pub piece: Piece,
    /// One for each row.
    pub values: Vec<i64>,
}

/// An expression that picks a slot of a lookup.
pub struct Index {
    pub piece: Piece,
    pub may_be_negative: bool,
}

/// What the search needs to know of a language.
pub trait Dialect: Sync {
    fn arithmetic(&self) -> Arithmetic;

    fn keys(&self, variable: &Variable) -> Vec<Key>;

    /// Whether the index -1 is the last slot.
    fn indexes_from_the_end(&self) -> bool;

    /// The shortest way to pick one of `slots` by `index`. An empty slot may hold anything.
    fn look_up(&self, table: &Table, slots: &[Option<&Cell>], index: &Index) -> Option<String>;

    /// Answers that take no search, such as a constant or a dictionary.
    fn plain_answers(&self, table: &Table) -> Vec<String>;

    /// Mends what precedence alone prints wrongly.
    fn finish(&self, _table: &Table, answer: String) -> String {
        answer
    }
}

#[derive(Clone, Debug)]
pub struct Limits {
    pub deadline: Option<Instant>,
    /// In units of about a nanosecond on one core.
    pub work: usize,
    /// In bytes.
    pub memory: usize,
    pub longest: usize,
    /// If given, the search only enumerates, with the literals up to this.
    pub largest_literal: Option<i32>,
    /// Goes on to find the other answers of the shortest length.
    pub wants_all: bool,
    pub is_parallel: bool,
}

impl Limits {
    fn is_late(&self) -> bool {
        self.deadline
            .is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// The results of the tasks that were begun in time, which are about `work` in all.
    fn run<Task: Sync, State, Done: Send>(
        &self,
        tasks: &[Task],
        work: usize,
        state: impl Fn() -> State + Sync,
        run: impl Fn(&mut State, &Task) -> Done + Sync,
    ) -> Vec<Done> {
        let run = |state: &mut State, task| (!self.is_late()).then(|| run(state, task));
        if self.is_parallel && work >= SLICE_FOR_THREADS {
            let tasks = tasks
                .par_iter()
                .with_max_len(tasks.len().div_ceil(256).max(1));
            return tasks.map_init(&state, run).flatten_iter().collect();
        }
        let mut state = state();
        tasks
            .iter()
            .filter_map(|task| run(&mut state, task))
            .collect()
    }
}

/// A table, as the searches see it in one language.
pub struct Problem<'a> {
    table: &'a Table,
    dialect: &'a dyn Dialect,
    arithmetic: Arithmetic,
    rows: usize,
    /// For each row that has a goal. There are none if the goal is text.
    demands: Vec<Demand>,
    keys: Vec<Key>,
}

impl<'a> Problem<'a> {
    pub fn new(table: &'a Table, dialect: &'a dyn Dialect) -> Self {
        let demand = |cell: &Cell| match cell.as_int()? {
            1 if table.is_truthy => Some(Demand::other_than(0)),
            value => Some(Demand::equal_to(value)),
        };
        let demands: Option<_> = table.goal.iter().map(demand).collect();
        Self {
            table,
            dialect,
            arithmetic: dialect.arithmetic(),
            rows: table.rows(),
            demands: demands.unwrap_or_default(),
            keys: (table.variables.iter())
                .flat_map(|variable| dialect.keys(variable))
                .collect(),
        }
    }

    /// The rows by which expressions are told apart.
    fn rows_with_goal(&self) -> usize {
        self.table.goal.len()
    }

    fn needs_comparison(&self) -> bool {
        self.table.is_truthy && !self.arithmetic.truth_is_a_number
    }

    fn atoms(&self) -> Vec<Atom> {
        let atom = |key: &Key| {
            let values = key.values.iter().map(|value| i32::try_from(*value).ok());
            Some(Atom {
                piece: key.piece.clone(),
                values: values.collect::<Option<_>>()?,
                is_constant: false,
            })
        };
        self.keys.iter().filter_map(atom).collect()
    }
}

struct Answers<'a> {
    problem: &'a Problem<'a>,
    /// With their lengths. Longer ones stay, in case a shorter one is rejected.
    found: BTreeSet<(usize, String)>,
    rejected: BTreeSet<String>,
    longest: usize,
    wants_all: bool,
}

impl Answers<'_> {
    /// Only what is shorter than this is wanted.
    fn bound(&self) -> usize {
        let best = self.found.first();
        best.map_or(self.longest + 1, |(length, _)| {
            length + usize::from(self.wants_all)
        })
    }

    fn offer(&mut self, text: String) {
        let text = self.problem.dialect.finish(self.problem.table, text);
        if text.len() <= self.bound().min(self.longest) && !self.rejected.contains(&text) {
            self.found.insert((text.len(), text));
            if self.found.len() > MOST_ANSWERS {
                self.found.pop_last();
            }
        }
    }

    /// Takes the answers of some tasks, and gives the sum of their work.
    fn take(&mut self, results: Vec<(Vec<String>, usize)>) -> usize {
        let work = results.iter().map(|(_, work)| work).sum();
        (results.into_iter().flat_map(|(texts, _)| texts)).for_each(|text| self.offer(text));
        work
    }
}

pub struct Finder<'a> {
    problem: &'a Problem<'a>,
    limits: Limits,
    answers: Answers<'a>,
    small: Enumerator<'a>,
    /// These two start once the easy answers have been ruled out.
    larger: Option<Enumerator<'a>>,
    shapes: Option<Shapes<'a>>,
}

impl<'a> Finder<'a> {
    pub fn new(problem: &'a Problem, limits: Limits) -> Self {
        let mut answers = Answers {
            problem,
            found: BTreeSet::new(),
            rejected: BTreeSet::new(),
            longest: limits.longest.min(1 << 30),
            wants_all: limits.wants_all,
        };
        let mut memory = limits.memory;
        if limits.largest_literal.is_none() {
            let plain = problem.dialect.plain_answers(problem.table);
            plain.into_iter().for_each(|text| answers.offer(text));
            memory -= memory / 4;
        }
        Self {
            problem,
            answers,
            small: Enumerator::new(
                problem,
                limits.largest_literal.unwrap_or(SMALL_LITERALS),
                memory,
            ),
            larger: None,
            shapes: None,
            limits,
        }
    }

    /// The shortest so far.
    pub fn answers(&self) -> impl Iterator<Item = &str> {
        let best = self.answers.found.first().map(|(length, _)| *length);
        let shortest = self
            .answers
            .found
            .iter()
            .take_while(move |(length, _)| Some(*length) == best);
        shortest.map(|(_, text)| text.as_str())
    }

    /// Forgets an answer that has turned out wrong.
    pub fn reject(&mut self, answer: &str) {
        self.answers.found.remove(&(answer.len(), answer.into()));
        self.answers.rejected.insert(answer.into());
    }

    /// All formulas with small literals have been tried up to this length. For a goal that is text,
    /// none can be an answer.
    pub fn exhausted(&self) -> Option<usize> {
        (!self.problem.demands.is_empty()).then_some(self.small.exhausted)
    }

    /// Whether it stopped short of the best answer's length for want of memory.
    pub fn lacks_memory(&self) -> bool {
        self.small.is_stuck && !self.limits.is_late()
    }

    /// Searches for a moment, and says whether there is more to do.
    pub fn step(&mut self) -> bool {
        let (problem, bound) = (self.problem, self.answers.bound());
        let larger_work = self.larger.as_ref().map_or(0, |larger| larger.work);
        let shapes_work = self.shapes.as_ref().map_or(0, |shapes| shapes.work);
        let work = self.small.work + larger_work + shapes_work;
        if work >= self.limits.work || self.limits.is_late() {
            return false;
        }
        let slice = (work / 8).clamp(20_000, LONGEST_SLICE);
        let is_open = |search: &Enumerator| search.exhausted + 1 < bound && !search.is_stuck;
        let small_is_open = is_open(&self.small)
            && (!problem.demands.is_empty()
                || (self.shapes.as_ref())
                    .is_none_or(|shapes| shapes.wants_index(self.small.exhausted + 1, bound)));
        // Once the small literals are done with, the others get a last turn, which is worth more
        // the longer the answer is.
        let due = match small_is_open {
            true if self.small.exhausted < 6 => 0,
            true => self.small.work,
            false if self.small.is_stuck => usize::MAX,
            false => self
                .small
                .work
                .max(100_000 << (3 * bound.saturating_sub(6)).min(13)),
        };
        if self.limits.largest_literal.is_none() {
            if shapes_work < due / 2 && bound > 6 {
                let shapes = self
                    .shapes
                    .get_or_insert_with(|| Shapes::new(problem, &self.limits));
                if shapes.is_ready(&self.small.bank, bound, due / 2) {
                    shapes.step(&self.small.bank, slice, &self.limits, &mut self.answers);
                    return true;
                }
            }
            if larger_work < due / 4 && bound > 5 && !problem.demands.is_empty() {
                let new = || Enumerator::new(problem, LARGER_LITERALS, self.limits.memory / 4);
                let larger = self.larger.get_or_insert_with(new);
                if is_open(larger) {
                    larger.step(slice, &self.limits, &mut self.answers);
                    return true;
                }
            }
        }
        if small_is_open {
            self.small.step(slice, &self.limits, &mut self.answers);
        }
        small_is_open
    }
}
