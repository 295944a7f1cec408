//! Finds short expressions that take given values, from the values of the terms in scope.
//!
//! It knows only samples, so an answer is a guess until the program has been run with it.

mod bank;
mod choose;
mod forms;
mod formulas;
mod heap;
mod invert;
mod literal;
mod operations;
mod search;
#[cfg(test)]
mod tests;
mod value;

pub use value::Value;

/// One to three milliseconds of [`Question::work`] in a release build.
pub const MILLISECOND: usize = 200_000;

/// An expression that an answer may use.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    /// Python source.
    pub text: String,
    /// One for each sample.
    pub values: Vec<Value>,
}

/// How like the goal an answer must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Likeness {
    /// Python's `==`.
    Equal,
    /// The same truthiness.
    Truth,
    /// Iterates over equal items.
    Items,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Question {
    pub terms: Vec<Term>,
    /// One value for each sample.
    pub goal: Vec<Value>,
    pub likeness: Likeness,
    /// In bytes, without any brackets that the answer's place needs.
    pub shorter_than: usize,
    /// See [`MILLISECOND`].
    pub work: usize,
}

/// The few shortest expressions that are like the goal in every sample, shortest first.
pub fn shorter(question: &Question) -> Vec<String> {
    let Some(mut search) = search::Search::new(question) else {
        return Vec::new();
    };
    // The enumeration here covers the shortest formulas by itself.
    let is_worth_it = question.shorter_than > 6 && question.work >= 2 * MILLISECOND;
    let formulas = is_worth_it
        .then(|| formulas::Formulas::of(question))
        .flatten();
    let for_formulas = formulas.as_ref().map_or(0, |_| question.work / 3);
    search.run(question.work - for_formulas);
    let for_formulas = for_formulas.min(search.budget);
    let found = formulas.map(|formulas| formulas.shorter_than(search.limit, for_formulas));
    // They may have `True` for 1, and a lookup may lack a key, so they displace nothing.
    let mut answers = search.answers();
    for text in found.into_iter().flatten() {
        if !answers.contains(&text) {
            answers.push(text);
        }
    }
    answers.sort_by_key(String::len);
    answers
}
