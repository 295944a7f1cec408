//! Finds short expressions that take given values, from the values of the terms in scope.
//!
//! It knows only samples, so an answer is a guess until the program has been run with it.

mod bank;
mod forms;
mod heap;
mod invert;
mod literal;
mod operations;
mod search;
#[cfg(test)]
mod tests;
mod value;

pub use value::Value;

/// About a millisecond of [`Question::work`] in a release build.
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
    search::Search::new(question).map_or_else(Vec::new, search::Search::run)
}
