//! The idioms' records, in groups.
//!
//! In examples `i` and `j` are integers, `n` is a natural number, `x` and `y` are floats, `p` and
//! `q` booleans, `s` and `t` strings, `a` is a list, `d` a dict, and `u` and `v` may be anything.

mod bold;
mod expressions;
mod identities;
mod statements;

pub use bold::*;
pub use expressions::*;
pub use identities::*;
pub use statements::*;

use crate::lang::python::rules::Rule;

/// Of two offers that save as much, the earlier rule's is taken.
pub const GROUPS: &[&[Rule]] = &[
    FOLD,
    NUMBERS,
    ARITHMETIC,
    NUMBER_IDENTITIES,
    IMPORT_FREE,
    COMPARISON,
    LOGIC,
    CHOICE,
    TABLE,
    COLLECTION_IDENTITIES,
    ITERABLE,
    TEXT,
    PRINT,
    PRINT_IDENTITIES,
    ASSIGNMENT,
    SPLIT,
    IDLE,
    BRANCH,
    LOOP,
    COMPREHENSION,
    RETYPE,
    PHRASES,
    WORDS,
    LIKELY_TYPE,
    NEAR_EQUAL,
    NEAR_IDENTITIES,
    SLOWER,
    BARE_ERROR,
    CRASH,
    EXEC_LOOP,
];
