//! Every rule, and the order in which the passes run.

mod aliases;
mod calls;
mod classes;
mod constants;
pub(super) mod context;
mod dead_code;
mod declarations;
mod disguises;
mod entry;
mod functions;
mod growth;
mod identity;
mod idioms;
mod import_forms;
mod imports;
mod keywords;
mod lambdas;
pub(super) mod local;
mod members;
mod metadata;
mod order;
mod record;
mod records;
mod repeats;
mod returns;
#[cfg(test)]
pub(super) mod testing;
#[cfg(test)]
mod tests;
mod unused;
mod variables;

use crate::core::rule::RuleId;

pub use context::Cx;
pub use local::{Edit, Spot, Tail};
pub use record::{Pass, Rule};

pub fn all() -> impl Iterator<Item = &'static Rule> {
    records::RULES
        .iter()
        .chain(idioms::records::GROUPS.iter().copied().flatten())
}

/// These gain where they fire, but may stand in the way of a greater gain.
pub const GREEDY: &[RuleId] = &[
    functions::INLINE_FUNCTION,
    constants::INLINE_CONSTANT,
    repeats::REPEAT,
];

/// Run first. They decide whether anything else may.
pub const OPENING: &[(RuleId, Pass)] = &[
    (entry::DOCTESTS, entry::doctests),
    (entry::UNOBSERVED, entry::trust),
];

/// Run once, before the rounds.
pub const CLEANING: &[(RuleId, Pass)] = &[
    (entry::EVAL_OF_DATA, entry::trust_eval),
    (entry::MAIN_GUARD, entry::main_guard),
    (metadata::DOCSTRINGS, metadata::docstrings),
    (metadata::ANNOTATIONS, metadata::annotations),
    (declarations::DECLARATIONS, declarations::shorten),
    (imports::IMPORTS, imports::expand_stars),
    (dead_code::DEAD_CODE, dead_code::statements),
    (unused::UNUSED, unused::remove_and_look_again),
    (imports::IMPORTS, imports::hoist),
    (members::UNUSED_MEMBER, members::remove_unused),
    (keywords::POSITIONAL, keywords::positional),
    (members::RENAME_MEMBER, members::rename),
];

/// Run once, before the last rounds of the rules, which are those of the last phase.
pub const LATE: &[(RuleId, Pass)] = &[(idioms::RETYPE, idioms::cheaper_types)];

/// Run once, after the rounds. They hide from other rewrites what they touch.
pub const FINISHING: &[(RuleId, Pass)] = &[
    (repeats::REPEAT, repeats::keep),
    (imports::IMPORTS, import_forms::choose),
    (aliases::ALIAS, aliases::introduce),
    (idioms::PHRASES, idioms::shared_phrases),
    (dead_code::DEAD_STORE, dead_code::stores),
    (variables::WALRUS, variables::walrus),
];

/// Run in each round, before the rules.
pub const PASSES: &[(RuleId, Pass)] = &[
    (idioms::JOIN_WORDS, idioms::join_words),
    (constants::INLINE_CONSTANT, constants::inline),
    (calls::INLINE_CALL, calls::inline),
    (functions::INLINE_FUNCTION, functions::inline),
    (dead_code::DEAD_STORE, dead_code::stores),
    (dead_code::DEAD_CODE, dead_code::statements),
    (unused::UNUSED, unused::remove),
    (declarations::DECLARATIONS, declarations::shorten),
    (variables::MERGE_COPY, variables::merge_copies),
    (variables::INLINE_VARIABLE, variables::inline),
];
