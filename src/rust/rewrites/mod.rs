//! The rewrites, in stages by what must vouch for them.

mod bindings;
mod branches;
mod formats;
mod literals;
mod punctuation;
mod unused;

use super::edit::Rule;

/// Spells out shorthand, so that each use of a name is a token of its own.
pub const OPEN: &[&[Rule]] = &[formats::OPEN, punctuation::OPEN];

/// Syntax and scopes show these to be safe, and the result is sure to compile.
pub const TIDY: &[&[Rule]] = &[
    unused::TIDY,
    punctuation::TIDY,
    branches::TIDY,
    formats::TIDY,
    literals::TIDY,
    bindings::TIDY,
];

/// Safe where the compiler makes the same MIR of the result.
pub const SAME_MIR: &[&[Rule]] = &[unused::SAME_MIR];

/// Safe where the result compiles and every binding keeps its type.
pub const SAME_TYPES: &[&[Rule]] = &[branches::SAME_TYPES, formats::SAME_TYPES];

/// These would hide chances from the stages above.
pub const JOIN: &[&[Rule]] = &[bindings::JOIN];

/// Shorthand, once the names are chosen.
pub const CLOSE: &[&[Rule]] = &[formats::CLOSE, punctuation::CLOSE, literals::CLOSE];
