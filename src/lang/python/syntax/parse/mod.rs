//! From the bytes of a file to a syntax tree, or to an error that names the place.

mod decode;
mod limits;
mod lower_expr;
mod lower_stmt;
mod lower_string;
mod python2;
mod semantic;

use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_ast::{Mod, PythonVersion};
use ruff_python_parser::{Mode, ParseOptions, UnsupportedSyntaxErrorKind, parse_unchecked};
use ruff_text_size::Ranged;

use super::ast::Block;
use crate::core::source::SourceError;
use crate::lang::python::Version;

pub use decode::{Decoded, decode, legacy_encoding};
pub use limits::with_stack;

/// Parses decoded text as Python `version`.
///
/// Newer spellings that the printer replaces anyway, such as nested quotes in an f-string, are
/// taken from any version.
pub fn parse(text: &str, version: Version) -> Result<Block, SourceError> {
    Ok(parse_checked(text, version, false, false)?.0)
}

/// Like [`parse`], but takes nothing that `version` refuses.
pub fn parse_strictly(text: &str, version: Version) -> Result<Block, SourceError> {
    Ok(parse_checked(text, version, true, false)?.0)
}

/// If `vets`, also says whether ruff is sure that the compiler has no objection.
pub fn parse_checked(
    text: &str,
    version: Version,
    strict: bool,
    vets: bool,
) -> Result<(Block, bool), SourceError> {
    limits::check_text(text)?;
    let error_at = |offset: usize, error: &dyn std::fmt::Display| {
        let message = match python2::sign(text, offset) {
            Some(sign) => format!("this is Python 2 ({sign}); only Python 3 is supported"),
            None => format!("syntax error: {error}"),
        };
        SourceError::at(text.as_bytes(), offset, message)
    };
    let target = PythonVersion {
        major: 3,
        minor: version.0.max(8),
    };
    with_stack(text.len(), || {
        let options = ParseOptions::from(Mode::Module).with_target_version(target);
        let mut parsed = parse_unchecked(text, options.clone());
        if parsed.has_invalid_syntax()
            && let Some(disguised) = disguise(text, parsed.tokens())
        {
            parsed = parse_unchecked(&disguised, options);
        }
        if let Some(error) = parsed
            .errors()
            .iter()
            .min_by_key(|error| error.location.start())
        {
            return Err(error_at(error.location.start().to_usize(), &error.error));
        }
        let mut too_new = parsed.unsupported_syntax_errors().iter();
        if let Some(error) = too_new.find(|error| strict || !is_respelt(error.kind)) {
            return Err(error_at(error.start().to_usize(), error));
        }
        let Mod::Module(module) = parsed.syntax() else {
            unreachable!("a module was asked for")
        };
        let block = lower_stmt::Lowering::new(text).module(&module.body)?;
        let is_vetted = vets
            && parsed.unsupported_syntax_errors().is_empty()
            && semantic::has_no_errors(&module.body, text, target);
        Ok((block, is_vetted))
    })
}

/// Names as long as the words that they stand for, which lowering puts back.
const MATCH_IN_DISGUISE: &str = "\u{16a0}_m";
const RAISE_IN_DISGUISE: &str = "\u{16a0}_r";

/// Hides what ruff wrongly refuses: the name `match` after `;`, and a bare `raise` before it.
fn disguise(text: &str, tokens: &[Token]) -> Option<String> {
    let mut disguised = text.to_owned();
    for pair in tokens.windows(2) {
        let (token, name) = match (pair[0].kind(), pair[1].kind()) {
            (TokenKind::Semi, _)
                if text.get(std::ops::Range::<usize>::from(pair[1].range())) == Some("match") =>
            {
                (pair[1], MATCH_IN_DISGUISE)
            }
            (TokenKind::Raise, TokenKind::Semi) => (pair[0], RAISE_IN_DISGUISE),
            _ => continue,
        };
        disguised.replace_range(std::ops::Range::<usize>::from(token.range()), name);
    }
    (disguised != text).then_some(disguised)
}

fn is_respelt(kind: UnsupportedSyntaxErrorKind) -> bool {
    use UnsupportedSyntaxErrorKind as Kind;
    matches!(
        kind,
        Kind::Pep701FString(_)
            | Kind::ParenthesizedContextManager
            | Kind::UnparenthesizedNamedExpr(_)
            | Kind::UnparenthesizedUnpackInFor
            | Kind::StarExpressionInIndex
    )
}

#[cfg(test)]
mod tests;
