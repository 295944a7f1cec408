//! Rust as tokens and as a tree over them, and the way back to text.

pub mod format;
pub mod literal;
pub mod macros;
mod parse;
pub mod precedence;
pub mod print;
mod shapes;
pub mod token;
mod tree;

pub use ra_ap_parser::SyntaxKind as Kind;
pub use token::Token;
pub use tree::{Node, NodeId, Tree};

/// A message of the parser's, with tokens as they are written: `SEMICOLON` is `;`.
pub fn explain(message: &str) -> String {
    let kinds = (Kind::DOLLAR as u16..=Kind::YIELD_KW as u16).map(Kind::from);
    let spelled = |word: &str| {
        let kind = kinds.clone().find(|kind| format!("{kind:?}") == word);
        kind.map_or(word.to_owned(), |kind| format!("`{}`", kind.text()))
    };
    message
        .split(' ')
        .map(spelled)
        .collect::<Vec<_>>()
        .join(" ")
}
