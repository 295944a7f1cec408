//! Shrinks Rust source. `docs/rust.md` says what is done and why it is safe.

mod analysis;

pub mod bundle;
mod compiler;
mod driver;
mod edit;
mod edition;
pub mod find;
mod imports;
mod language;
mod mir;
mod moves;
mod names;
mod positions;
mod pretty;
mod repeats;
mod rounds;
mod rules;
pub mod search;
mod syntax;

pub use compiler::{Compiler, Diagnostic};
pub use edition::Edition;
pub use language::Rust;
#[cfg(test)]
pub use rules::examples;

use self::syntax::{Tree, macros, token};
use crate::core::rule::{Move, Rule};
use crate::core::shrink::{Gate, Options, Shrunk};
use crate::core::source::{SourceError, decode_text};

/// Every rule that `--explain` can credit.
pub fn rules() -> Vec<Rule> {
    rules::all().map(Rule::described).collect()
}

/// The shortest program that can be shown to behave the same. Without a compiler, only the
/// rewrites that syntax and scopes vouch for are made.
pub fn shrink(
    source: &[u8],
    edition: Edition,
    options: &Options,
    gate: &Gate,
    compiler: Option<&dyn Compiler>,
) -> Result<Shrunk, SourceError> {
    let text = decode_text(source)?;
    let tree = positions::settle(parse(source, edition)?, &text);
    let shrunk = driver::shrink(
        tree,
        &text,
        options.score.of(source),
        options,
        gate,
        compiler,
    );
    Ok(
        match !shrunk.savings.is_empty()
            && options.score.of(&shrunk.code) < options.score.of(source)
        {
            true => shrunk,
            false => Shrunk {
                cautions: shrunk.cautions,
                ..Shrunk::unchanged(source)
            },
        },
    )
}

/// Each single place where a rule could fire, with ties and small losses. The compiler proves
/// each move that needs it, unless `options.verified` says that cases will.
pub fn moves(
    source: &str,
    edition: Edition,
    options: &Options,
    bold: bool,
    compiler: Option<&dyn Compiler>,
) -> Vec<Move> {
    // As space, a byte order mark leaves every offset as it is.
    let text = source
        .strip_prefix('\u{feff}')
        .map_or(source.into(), |rest| format!("   {rest}"));
    let tree = parse_text(&text, edition);
    tree.map_or(Vec::new(), |tree| {
        moves::moves(&text, &tree, options, bold, compiler)
    })
}

/// The same tokens, laid out for reading.
pub fn pretty(source: &[u8], edition: Edition) -> Result<String, SourceError> {
    Ok(pretty::layout(&parse(source, edition)?))
}

/// Refuses a file that is too large or nests too deeply. Other faults are left for rustc to name.
pub fn check_limits(source: &[u8]) -> Result<(), SourceError> {
    token::check_limits(&decode_text(source)?)
}

/// Why the file cannot be built alone, if it uses other files or crates.
pub fn needs_other_files(source: &[u8], edition: Edition) -> Option<String> {
    let tree = parse(source, edition).ok()?;
    let mut calls = tree.all(syntax::Kind::MACRO_CALL).map(|call| call.word());
    let include = calls.find(|name| matches!(*name, "include_str" | "include_bytes"));
    analysis::other_code(&tree)
        .map(|(_, reason)| reason)
        .or(include.map(|name| format!("`{name}!` reads another file")))
}

fn parse(source: &[u8], edition: Edition) -> Result<Tree, SourceError> {
    parse_text(&decode_text(source)?, edition)
}

fn parse_text(text: &str, edition: Edition) -> Result<Tree, SourceError> {
    let tokens = macros::freeze_quotations(token::lex(text, edition)?, text);
    Tree::parse(tokens, edition).map_err(|(offset, message)| {
        SourceError::at(text.as_bytes(), offset, syntax::explain(&message))
    })
}

#[cfg(test)]
mod tests;
