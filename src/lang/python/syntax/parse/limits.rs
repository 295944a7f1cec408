//! Refuses input that is too large or too deep, before anything recurses over it.

use ruff_python_ast::token::TokenKind;
use ruff_python_parser::{Mode, lexer::lex};

use crate::core::source::SourceError;

pub const MAX_BYTES: usize = 16 << 20;
/// CPython's own limit is 200.
const MAX_BRACKETS: usize = 250;
/// Of the tree, where each link of an `elif` or operator chain is one level.
pub const MAX_DEPTH: usize = 3000;
/// Of ruff's tree, which is built before ours is measured.
const MAX_LINKS: usize = 100_000;

/// Runs `work` on a stack that holds any tree from `bytes` bytes of source.
pub fn with_stack<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    // Every level takes a byte of source. Ruff's tree is dropped recursively at any depth.
    let needed = (512 << 10) + bytes.min(MAX_DEPTH) * (16 << 10) + bytes.min(MAX_LINKS) * 512;
    stacker::maybe_grow(needed, needed * 2, work)
}

pub fn check_text(text: &str) -> Result<(), SourceError> {
    if text.len() > MAX_BYTES {
        let message = format!(
            "the source is larger than the limit of {} MiB",
            MAX_BYTES >> 20
        );
        return Err(SourceError::at(b"", 0, message));
    }
    if let Some(offset) = text.find('\0') {
        return Err(SourceError::at(
            text.as_bytes(),
            offset,
            "Python source cannot hold a null byte",
        ));
    }
    check_tokens(text)
}

/// Finds deep nesting from tokens alone, because parsing it would take gigabytes of stack.
fn check_tokens(text: &str) -> Result<(), SourceError> {
    if text.len() <= MAX_DEPTH {
        return Ok(());
    }
    let mut lexer = lex(text, Mode::Module);
    // For each open bracket, the operators since the last comma.
    let mut chains = vec![0];
    let mut links = Links::default();
    let mut line = 1;
    loop {
        let token = lexer.next_token();
        let open = chains.len();
        match token {
            TokenKind::EndOfFile => return Ok(()),
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => chains.push(0),
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace if open > 1 => {
                chains.pop();
            }
            TokenKind::Newline | TokenKind::NonLogicalNewline => {
                line += 1;
                if token == TokenKind::Newline {
                    chains = vec![0];
                }
            }
            TokenKind::Comma | TokenKind::Semi | TokenKind::And | TokenKind::Or => {
                chains[open - 1] = 0
            }
            TokenKind::Minus
            | TokenKind::Plus
            | TokenKind::Tilde
            | TokenKind::Not
            | TokenKind::Lambda
            | TokenKind::Else
            | TokenKind::DoubleStar
            | TokenKind::Await => chains[open - 1] += 1,
            _ => {}
        }
        if links.after(token) > MAX_LINKS
            || chains.len() > MAX_BRACKETS
            || chains[chains.len() - 1] > 2 * MAX_DEPTH
        {
            return Err(SourceError {
                line,
                column: 1,
                message: too_deep(),
            });
        }
    }
}

/// A bound on how deep the statement so far can nest, which a long list of items does not raise.
#[derive(Default)]
struct Links {
    outer: Vec<Item>,
    item: Item,
    /// These nest across commas.
    lambdas: usize,
}

/// What follows the last comma within one pair of brackets.
#[derive(Default)]
struct Item {
    operators: usize,
    deepest_inside: usize,
    deepest_before: usize,
}

impl Links {
    fn after(&mut self, token: TokenKind) -> usize {
        let depth = |item: &Item| {
            item.deepest_before
                .max(item.operators + item.deepest_inside)
        };
        match token {
            TokenKind::Newline => *self = Self::default(),
            TokenKind::Lambda => self.lambdas += 1,
            TokenKind::Comma | TokenKind::Semi => {
                self.item = Item {
                    deepest_before: depth(&self.item),
                    ..Item::default()
                }
            }
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => {
                self.item.operators += 1;
                self.outer.push(std::mem::take(&mut self.item));
            }
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => {
                let inside = depth(&self.item);
                self.item = self.outer.pop().unwrap_or_default();
                self.item.deepest_inside = self.item.deepest_inside.max(inside);
            }
            _ if token.is_operator() || token.is_keyword() => self.item.operators += 1,
            _ => {}
        }
        depth(&self.item) + self.lambdas
    }
}

pub fn too_deep() -> String {
    format!(
        "the code is nested too deeply; the limits are {MAX_BRACKETS} brackets and {MAX_DEPTH} levels"
    )
}
