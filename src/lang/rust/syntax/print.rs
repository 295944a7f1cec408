//! Prints tokens with a space only where they would otherwise read as other tokens.

use super::Kind::*;
use super::token::{Token, VERBATIM, is_word_part, listed};
use crate::lang::rust::Edition;

/// Operators of several characters, and the starts of comments.
const COMPOUNDS: &str =
    "== => <= >= != && || .. ... ..= :: -> <- << >> += -= *= /= %= ^= &= |= <<= >>= // /* ##";

pub fn print(tokens: &[Token], edition: Edition) -> String {
    print_with_offsets(tokens, edition).0
}

/// The text, and where each token starts in it.
pub fn print_with_offsets(tokens: &[Token], edition: Edition) -> (String, Vec<usize>) {
    let mut text = String::new();
    let mut offsets = Vec::with_capacity(tokens.len());
    for (token, spaced) in tokens.iter().zip(spaces(tokens, edition)) {
        if spaced {
            text.push(' ');
        }
        offsets.push(text.len());
        text.push_str(&token.text);
    }
    (text, offsets)
}

/// The bytes that the tokens will take once their names are chosen.
pub fn size(tokens: &[Token], edition: Edition) -> usize {
    let widths = tokens.iter().map(Token::width);
    widths.sum::<usize>() + spaces(tokens, edition).filter(|&spaced| spaced).count()
}

/// For each token, whether it needs a space before it.
pub fn spaces(tokens: &[Token], edition: Edition) -> impl Iterator<Item = bool> {
    // The operator that the compiler has read so far.
    let mut operator = String::new();
    tokens.iter().enumerate().map(move |(at, token)| {
        let previous = at.checked_sub(1).map(|before| &tokens[before]);
        let mut glues = false;
        if token.is_operator() && !operator.is_empty() {
            operator.push_str(&token.text);
            glues = listed(COMPOUNDS, &operator);
        }
        let spaced = previous.is_some_and(|previous| {
            if glues {
                !(previous.joint || previous.splits && !token.joint)
            } else {
                words_glue(previous, token, edition)
            }
        });
        if spaced || !glues {
            operator.clear();
            if token.is_operator() {
                operator.push_str(&token.text);
            }
        }
        spaced
    })
}

fn words_glue(previous: &Token, token: &Token, edition: Edition) -> bool {
    if previous.kind == VERBATIM || token.kind == VERBATIM {
        return false;
    }
    let first = token.text.chars().next().unwrap_or(' ');
    let starts_quotation = matches!(first, '"' | '\'' | '#');
    match previous.kind {
        // `1.` then `.`, and `1.max`, which is a method of an integer.
        FLOAT_NUMBER if previous.text.ends_with('.') => is_word_part(first) || first == '.',
        STRING | BYTE_STRING | C_STRING if first == '#' => previous.text.ends_with('#'),
        // A word after a literal is its suffix, but a digit after a quote is not.
        CHAR | BYTE | STRING | BYTE_STRING | C_STRING => {
            is_word_part(first) && !first.is_ascii_digit()
        }
        INT_NUMBER | FLOAT_NUMBER => is_word_part(first),
        LIFETIME_IDENT => is_word_part(first) || matches!(first, '\'' | '#'),
        POUND => first == '"',
        _ if previous.text.ends_with(is_word_part) => {
            let may_be_prefix = previous.marked || listed("b r c br cr", &previous.text);
            is_word_part(first) || starts_quotation && (edition >= Edition::E2021 || may_be_prefix)
        }
        _ => false,
    }
}
