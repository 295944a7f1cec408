//! The values of literals, and their shortest spellings.

use rustc_literal_escaper::{unescape_byte, unescape_byte_str, unescape_char, unescape_str};

use super::Kind::*;
use super::token::listed;
use super::{Node, Token};

const INTEGER_TYPES: &str = "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize";

pub fn is_integer_type(name: &str) -> bool {
    listed(INTEGER_TYPES, name)
}

pub fn is_number_type(name: &str) -> bool {
    is_integer_type(name) || listed("f32 f64", name)
}

/// The digits of a number and its suffix, which may be empty.
pub fn split_suffix(token: &Token) -> (&str, &str) {
    let text = &*token.text;
    let is_hex = text.starts_with("0x");
    let start = text.find(|letter| matches!(letter, 'u' | 'i') || letter == 'f' && !is_hex);
    text.split_at(start.unwrap_or(text.len()))
}

/// The token of a literal that is a number.
pub fn number(node: Node<'_>) -> Option<&Token> {
    let token = node.of(LITERAL)?.tokens().first()?;
    matches!(token.kind, INT_NUMBER | FLOAT_NUMBER).then_some(token)
}

/// The value of an integer literal, and its suffix.
pub fn integer(node: Node<'_>) -> Option<(u128, &str)> {
    let (digits, suffix) = split_suffix(number(node).filter(|token| token.kind == INT_NUMBER)?);
    let digits = digits.replace('_', "");
    let value = match digits.split_at_checked(2) {
        Some(("0x", rest)) => u128::from_str_radix(rest, 16),
        Some(("0o", rest)) => u128::from_str_radix(rest, 8),
        Some(("0b", rest)) => u128::from_str_radix(rest, 2),
        _ => digits.parse(),
    };
    (suffix.is_empty() || is_integer_type(suffix)).then_some((value.ok()?, suffix))
}

/// The value of a literal that is a string or a character, with bytes as Latin-1.
pub fn text(token: &Token) -> Option<String> {
    let spelling = token.text.strip_prefix('b').unwrap_or(&token.text);
    if let Some(raw) = spelling.strip_prefix('r') {
        let raw = raw.trim_matches('#').strip_prefix('"')?.strip_suffix('"')?;
        return Some(raw.to_owned());
    }
    let inside = spelling
        .strip_prefix(['"', '\''])?
        .strip_suffix(['"', '\''])?;
    let mut value = String::new();
    match token.kind {
        CHAR => value.push(unescape_char(inside).ok()?),
        BYTE => value.push(unescape_byte(inside).ok()?.into()),
        // The lexer has refused real faults; what is left are warnings about skipped space.
        STRING => unescape_str(inside, |_, letter| value.extend(letter.ok())),
        BYTE_STRING => unescape_byte_str(inside, |_, byte| value.extend(byte.ok().map(char::from))),
        _ => return None,
    }
    Some(value)
}

pub fn string(node: Node) -> Option<String> {
    text(
        node.of(LITERAL)?
            .tokens()
            .first()
            .filter(|token| token.kind == STRING)?,
    )
}

/// Whether a character may stand in a literal as itself. Editors, shells and submission forms
/// lose NUL and CR, and the compiler refuses the marks that change the direction of text.
fn is_plain(letter: char, in_bytes: bool) -> bool {
    !matches!(letter, '\0' | '\r' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        && (letter.is_ascii() || !in_bytes)
}

fn escape(letter: char, quote: char, in_bytes: bool) -> String {
    match letter {
        '\0' => r"\0".to_owned(),
        '\r' => r"\r".to_owned(),
        '\n' if quote == '\'' => r"\n".to_owned(),
        '\t' if quote == '\'' => r"\t".to_owned(),
        _ if letter == quote || letter == '\\' => format!("\\{letter}"),
        _ if is_plain(letter, in_bytes) => letter.into(),
        _ if in_bytes => format!("\\x{:02x}", u32::from(letter)),
        _ => format!("\\u{{{:x}}}", u32::from(letter)),
    }
}

pub fn spell_character(letter: char, in_bytes: bool) -> String {
    let prefix = if in_bytes { "b" } else { "" };
    format!("{prefix}'{}'", escape(letter, '\'', in_bytes))
}

pub fn spell_string(value: &str, in_bytes: bool) -> String {
    let prefix = if in_bytes { "b" } else { "" };
    let escaped: String = value
        .chars()
        .map(|letter| escape(letter, '"', in_bytes))
        .collect();
    let plain = format!("{prefix}\"{escaped}\"");
    let mut fence = String::new();
    while value.contains(&format!("\"{fence}")) {
        fence.push('#');
    }
    let raw = format!("{prefix}r{fence}\"{value}\"{fence}");
    let may_be_raw = fence.len() < 256 && value.chars().all(|letter| is_plain(letter, in_bytes));
    if may_be_raw && raw.len() < plain.len() {
        raw
    } else {
        plain
    }
}

pub fn string_token(value: &str) -> Token {
    Token::new(STRING, &spell_string(value, false))
}

/// The shortest digits for a float literal. They name the same decimal number, so they round
/// the same way whichever type the literal has.
pub fn spell_float(digits: &str, has_suffix: bool) -> Option<String> {
    let digits = digits.replace('_', "").to_lowercase();
    let (mantissa, exponent) = digits.split_once('e').unwrap_or((&digits, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all = format!("{whole}{fraction}");
    let significant = all.trim_matches('0');
    let point = if has_suffix { "" } else { "." };
    if significant.is_empty() {
        return Some(format!("0{point}"));
    }
    let zeros = all.len() - all.trim_end_matches('0').len();
    let power = i64::from(exponent.parse::<i16>().ok()?) + zeros as i64 - fraction.len() as i64;
    let places = power.unsigned_abs() as usize;
    let plain = if power >= 0 {
        format!("{significant}{}{point}", "0".repeat(places))
    } else {
        let padded = format!("{significant:0>width$}", width = places + 1);
        let (whole, fraction) = padded.split_at(padded.len() - places);
        format!("{whole}.{fraction}")
    };
    // On a tie the exponent wins: `1e1` needs no space before a dot.
    [format!("{significant}e{power}"), plain]
        .into_iter()
        .min_by_key(String::len)
}
