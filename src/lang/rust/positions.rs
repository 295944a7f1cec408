//! `line!()` and `column!()`, whose values would change with the layout.

use super::edit::{apply, code};
use super::syntax::Kind::*;
use super::syntax::{Tree, macros};
use crate::core::source::SourceError;

/// Puts in the value of each call that is in plain sight. One in a macro has its caller's position.
pub fn settle(tree: Tree, text: &str) -> Tree {
    let is_ours = |name: &str| macros::definitions(&tree.tokens).any(|(own, _)| own == name);
    let changes: Vec<_> = tree
        .all(MACRO_EXPR)
        .filter(|call| {
            call.range().len() == 4
                && matches!(call.word(), "line" | "column")
                && !is_ours(call.word())
        })
        .map(|call| {
            let place = SourceError::at(text.as_bytes(), call.tokens()[0].origin as usize, "");
            let number = if call.word() == "line" {
                place.line
            } else {
                place.column
            };
            (call.range(), code![format!("{number}u32")])
        })
        .collect();
    if changes.is_empty() {
        return tree;
    }
    Tree::parse(apply(&tree.tokens, changes), tree.edition).unwrap_or(tree)
}
