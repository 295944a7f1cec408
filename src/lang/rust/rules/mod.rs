//! The rewrites, in stages by what must vouch for them.

mod aliases;
mod annotations;
mod bindings;
mod borrows;
mod branches;
mod calls;
mod closures;
mod constants;
mod formats;
mod idioms;
mod inline_items;
mod inline_lets;
mod iterators;
mod literals;
mod loops;
mod matches;
mod punctuation;
mod results;
mod signatures;
mod statements;
mod types;
mod unused;

use super::edit::Rule;
use super::imports;

/// Spells out shorthand, so that each use of a name is a token of its own.
pub const OPEN: &[&[Rule]] = &[formats::OPEN, punctuation::OPEN];

/// Syntax and scopes show these to be safe, and the result is sure to compile.
pub const TIDY: &[&[Rule]] = &[
    unused::TIDY,
    punctuation::TIDY,
    branches::TIDY,
    loops::TIDY,
    formats::TIDY,
    literals::TIDY,
    bindings::TIDY,
];

/// Safe where the compiler makes the same MIR of the result.
pub const SAME_MIR: &[&[Rule]] = &[
    unused::SAME_MIR,
    annotations::SAME_MIR,
    signatures::SAME_MIR,
    borrows::SAME_MIR,
];

/// Safe where the result compiles and every binding keeps its type.
pub const SAME_TYPES: &[&[Rule]] = &[
    types::SAME_TYPES,
    constants::SAME_TYPES,
    inline_items::SAME_TYPES,
    closures::SAME_TYPES,
    loops::SAME_TYPES,
    inline_lets::SAME_TYPES,
    statements::SAME_TYPES,
    annotations::SAME_TYPES,
    borrows::SAME_TYPES,
    results::SAME_TYPES,
    branches::SAME_TYPES,
    matches::SAME_TYPES,
    formats::SAME_TYPES,
    idioms::SAME_TYPES,
    calls::SAME_TYPES,
    iterators::SAME_TYPES,
];

/// These would hide chances from the stages above.
pub const JOIN: &[&[Rule]] = &[bindings::JOIN, imports::JOIN];

/// The same, and those among them that need the compiler.
pub const JOIN_SAME_TYPES: &[&[Rule]] = &[
    types::JOIN,
    iterators::JOIN,
    annotations::JOIN,
    bindings::JOIN,
    aliases::JOIN,
    imports::JOIN,
];

/// Shorthand, once the names are chosen.
pub const CLOSE: &[&[Rule]] = &[formats::CLOSE, punctuation::CLOSE, literals::CLOSE];

#[cfg(test)]
mod tests;
