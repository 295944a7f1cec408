//! The rules. Each file has the records of its own, and the functions that find their edits.

mod aliases;
mod annotations;
mod bindings;
mod borrows;
mod branches;
mod calls;
mod chains;
mod choices;
mod closures;
mod constants;
pub mod formats;
mod guesses;
mod idioms;
mod inline_items;
mod inline_lets;
mod iterators;
mod literals;
mod loops;
mod macro_rules;
mod matches;
mod prints;
mod punctuation;
mod record;
mod results;
mod signatures;
mod statements;
mod texts;
mod types;
mod unused;
pub mod whole_file;

pub use record::{Finder, Proof, Rule, Stage};

use crate::core::rule::RuleId;

/// Where two edits of one round meet, that of the earlier rule is made.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    const FILES: &[&[Rule]] = &[
        whole_file::RULES,
        unused::RULES,
        punctuation::RULES,
        types::RULES,
        constants::RULES,
        inline_items::RULES,
        closures::RULES,
        chains::RULES,
        loops::RULES,
        inline_lets::RULES,
        statements::RULES,
        annotations::RULES,
        signatures::RULES,
        borrows::RULES,
        results::RULES,
        choices::RULES,
        branches::RULES,
        matches::RULES,
        prints::RULES,
        formats::RULES,
        idioms::RULES,
        calls::RULES,
        iterators::RULES,
        literals::RULES,
        bindings::RULES,
        aliases::RULES,
        texts::RULES,
        macro_rules::RULES,
        guesses::RULES,
    ];
    FILES.iter().copied().flatten()
}

pub fn finders(stages: &[Stage]) -> Vec<(RuleId, &'static Finder)> {
    let all = all().flat_map(|rule| rule.action.iter().map(|finder| (rule.id, finder)));
    all.filter(|(_, finder)| stages.contains(&finder.stage))
        .collect()
}

#[cfg(test)]
pub mod examples;
#[cfg(test)]
mod tests;
