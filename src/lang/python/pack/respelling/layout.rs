//! Keeps the layout of code that was written to be packed, where brackets and tabs are deliberate.

use ruff_python_ast::token::{Token, TokenKind};
use ruff_text_size::Ranged;

use super::names::spans;
use crate::lang::python::Version;
use crate::lang::python::syntax::parse;

fn tokens(text: &str) -> Option<Vec<Token>> {
    Some(
        ruff_python_parser::parse_module(text)
            .ok()?
            .tokens()
            .to_vec(),
    )
}

/// `source` without its comments and empty lines.
pub fn as_written(source: &[u8], version: Version) -> Option<Vec<u8>> {
    let text = parse::decode(source, None).ok()?.text;
    parse::parse_strictly(&text, version).ok()?;
    let (mut code, mut done) = (String::new(), 0);
    for token in parse::with_stack(text.len(), || tokens(&text))? {
        if matches!(
            token.kind(),
            TokenKind::Comment | TokenKind::NonLogicalNewline
        ) {
            code += text[done..token.start().to_usize()].trim_end_matches([' ', '\t']);
            done = token.end().to_usize();
            // What stood on two lines inside brackets must not run together.
            let is_inside =
                token.kind() != TokenKind::Comment && !code.is_empty() && !code.ends_with('\n');
            code += if is_inside { " " } else { "" };
        }
    }
    code += &text[done..];
    (!text.starts_with("#!")).then(|| code.trim_end().into())
}

/// `text` with the markers that stand for its variables in `marked`, which is laid out otherwise.
pub fn with_markers(text: &str, marked: &str) -> Option<String> {
    let names = |text| {
        let mut tokens = tokens(text)?;
        tokens.retain(|token| token.kind() == TokenKind::Name || token.kind().is_soft_keyword());
        Some(tokens)
    };
    let (places, markers) = (names(text)?, names(marked)?);
    let (mut result, mut done) = (String::new(), 0);
    for (place, marker) in places.iter().zip(&markers) {
        result += &text[done..place.start().to_usize()];
        result += &marked[marker.range()];
        done = place.end().to_usize();
    }
    result += &text[done..];
    (places.len() == markers.len() && spans(&result).count() == spans(marked).count())
        .then_some(result)
}

/// Whether tabs stand for the spaces of indents, and for the others.
///
/// A text with no space at all needs no code for one, and a tab's code sits beside the newline's.
#[derive(Clone, Copy)]
pub struct Tabs(pub [bool; 2]);

impl Tabs {
    /// `None` if a string holds a space or a tab, which must stay what it is.
    pub fn of(text: &str) -> Option<Self> {
        let (mut strings, mut done) = (0, 0);
        for token in tokens(text)? {
            let end = token.end().to_usize();
            let start = if strings > 0 {
                done
            } else {
                token.start().to_usize()
            };
            if (strings > 0 || token.kind() == TokenKind::String)
                && text[start..end].contains([' ', '\t'])
            {
                return None;
            }
            strings += i32::from(matches!(
                token.kind(),
                TokenKind::FStringStart | TokenKind::TStringStart
            ));
            strings -= i32::from(token.kind().is_interpolated_string_end());
            done = end;
        }
        let inside = text.lines().any(|line| line.trim_start().contains('\t'));
        Some(Self([text.contains("\n\t"), inside]))
    }

    pub fn apply(self, text: &mut [u8]) {
        // A first import may move into the stub, which knows it by its space.
        let start = if text.starts_with(b"import ") {
            "import ".len()
        } else {
            0
        };
        let mut is_indent = start == 0;
        for byte in text[start..].iter_mut().filter(|_| self.0 != [false; 2]) {
            if *byte != b' ' {
                is_indent = *byte == b'\n';
            } else if self.0[usize::from(!is_indent)] {
                *byte = b'\t';
            }
        }
    }
}
