//! Tokens: how source becomes them, and how deeply they may nest.

use std::rc::Rc;

use ra_ap_parser::LexedStr;

use super::Kind::{self, *};
use crate::core::source::SourceError;
use crate::lang::rust::Edition;

pub const MAX_BYTES: usize = 1 << 20;
pub const MAX_BRACKETS: usize = 128;
pub const MAX_OPERATORS: usize = 1000;

/// The kind of a stretch of source that must keep its spelling, as the argument of `stringify!`.
pub use ra_ap_parser::SyntaxKind::COMMENT as VERBATIM;

/// Stands between a marked name and its number.
pub const MARK: &str = "__golf";

/// An operator is one token for each of its characters, as the parser wants it.
#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub text: Rc<str>,
    /// The offset in the input of this token, or of the one that it stands in for.
    pub origin: u32,
    /// The next token may continue this operator.
    pub joint: bool,
    /// The compiler parts this operator from the next even where they touch, as in `Vec<Vec<u8>>`.
    pub splits: bool,
    /// A name that is ours to choose. Until then it is unique, and counts as one letter.
    pub marked: bool,
}

impl Token {
    pub fn new(kind: Kind, text: &str) -> Self {
        Self {
            kind,
            text: text.into(),
            origin: u32::MAX,
            joint: false,
            splits: false,
            marked: false,
        }
    }

    /// The name without a leading `r#`, which does not make it another name.
    pub fn name(&self) -> &str {
        match self.kind {
            IDENT => self.text.strip_prefix("r#").unwrap_or(&self.text),
            _ => &self.text,
        }
    }

    pub fn mark(&mut self, number: usize) {
        let stem = unmarked(self.name());
        self.text = format!("{stem}{MARK}{number}").into();
        self.marked = true;
    }

    /// A marked name that an edit has introduced.
    pub fn is_fresh(&self) -> bool {
        self.text
            .split_once(MARK)
            .is_some_and(|(_, number)| number.starts_with('0'))
    }

    /// The bytes that it will take in the output.
    pub fn width(&self) -> usize {
        match (self.marked, self.kind) {
            (true, LIFETIME_IDENT) => 2,
            (true, _) => 1,
            _ => self.text.len(),
        }
    }

    pub fn opens(&self) -> bool {
        matches!(self.kind, L_PAREN | L_BRACK | L_CURLY)
    }

    pub fn closes(&self) -> bool {
        matches!(self.kind, R_PAREN | R_BRACK | R_CURLY)
    }

    pub fn is_operator(&self) -> bool {
        self.kind.is_punct() && self.kind != UNDERSCORE && !self.opens() && !self.closes()
    }
}

impl From<Edition> for ra_ap_parser::Edition {
    fn from(edition: Edition) -> Self {
        match edition {
            Edition::E2015 => Self::Edition2015,
            Edition::E2018 => Self::Edition2018,
            Edition::E2021 => Self::Edition2021,
            Edition::E2024 => Self::Edition2024,
        }
    }
}

/// The tokens of a user's file, with balanced brackets and within the limits.
pub fn lex(text: &str, edition: Edition) -> Result<Vec<Token>, SourceError> {
    let error = |offset, message: String| SourceError::at(text.as_bytes(), offset, message);
    check_size(text)?;
    let lexed = LexedStr::new(edition.into(), text);
    // Before 2021 `in"ab"` is two tokens.
    let is_fault = |message: &str| edition >= Edition::E2021 || !message.contains("literal prefix");
    if let Some((at, message)) = lexed.errors().find(|(_, message)| is_fault(message)) {
        return Err(error(lexed.text_start(at), message.to_lowercase()));
    }
    let tokens = significant(&lexed);
    check_brackets(&tokens)
        .and_then(|()| check_depth(&tokens))
        .map_err(|(token, message)| error(token.origin as usize, message))?;
    Ok(tokens)
}

pub fn check_limits(text: &str) -> Result<(), SourceError> {
    check_size(text)?;
    let tokens = significant(&LexedStr::new(Edition::default().into(), text));
    check_depth(&tokens).map_err(|(token, message)| {
        SourceError::at(text.as_bytes(), token.origin as usize, message)
    })
}

fn check_size(text: &str) -> Result<(), SourceError> {
    if text.len() > MAX_BYTES {
        let message = format!("the file is over the limit of {} MiB", MAX_BYTES >> 20);
        return Err(SourceError::at(b"", 0, message));
    }
    Ok(())
}

fn check_brackets(tokens: &[Token]) -> Result<(), (&Token, String)> {
    let mut open = Vec::new();
    for token in tokens {
        if matches!(token.kind, ERROR | FRONTMATTER) {
            return Err((token, format!("unexpected `{}`", token.text)));
        }
        open.extend(token.opens().then_some(token));
        let is_pair = |opener: &Token| {
            matches!(
                (opener.kind, token.kind),
                (L_PAREN, R_PAREN) | (L_BRACK, R_BRACK) | (L_CURLY, R_CURLY)
            )
        };
        if token.closes() && !open.pop().is_some_and(is_pair) {
            return Err((token, format!("unmatched `{}`", token.text)));
        }
    }
    open.pop().map_or(Ok(()), |opener| {
        Err((opener, format!("unclosed `{}`", opener.text)))
    })
}

/// The tokens of a piece of code that a rewrite supplies.
pub fn snippet(text: &str) -> Vec<Token> {
    let mut tokens = significant(&LexedStr::new(Edition::E2021.into(), text));
    for token in &mut tokens {
        token.origin = u32::MAX;
        token.marked = token.kind == IDENT && token.text.contains(MARK);
    }
    tokens
}

fn significant(lexed: &LexedStr) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut touching = false;
    for at in 0..lexed.len() {
        let (kind, text) = (lexed.kind(at), lexed.text(at));
        if matches!(kind, WHITESPACE | COMMENT | SHEBANG) {
            touching = false;
            continue;
        }
        let token = |kind, text: &str| Token {
            origin: lexed.text_start(at) as u32,
            ..Token::new(kind, text)
        };
        let after_dot = match tokens.as_slice() {
            [.., before, last] => last.kind == DOT && !(before.kind == DOT && before.joint),
            _ => false,
        };
        // `pair.0.1` is two fields, though `0.1` reads as a number.
        if let Some((first, second)) = text.split_once('.').filter(|_| after_dot)
            && kind == FLOAT_NUMBER
        {
            tokens.extend([token(INT_NUMBER, first), token(DOT, ".")]);
            tokens.extend((!second.is_empty()).then(|| token(INT_NUMBER, second)));
            touching = false;
            continue;
        }
        let keyword = || Kind::from_keyword(text, Edition::E2015.into());
        let token = token(
            if kind == IDENT {
                keyword().unwrap_or(kind)
            } else {
                kind
            },
            text,
        );
        if let Some(last) = tokens.last_mut() {
            last.joint = touching && last.is_operator() && token.is_operator();
        }
        tokens.push(token);
        touching = true;
    }
    tokens
}

/// What is open inside one pair of brackets.
#[derive(Default)]
struct Level {
    /// Operators and keywords since the last separator; each can add a level to the tree.
    operators: usize,
    /// Generic lists and closures, which a comma does not end.
    lists: usize,
}

/// Bounds the depth of the tree before the parser, which recurses, has seen it.
fn check_depth(tokens: &[Token]) -> Result<(), (&Token, String)> {
    let mut open: Vec<Level> = Vec::new();
    let mut level = Level::default();
    let mut outer = 0;
    for (at, token) in tokens.iter().enumerate() {
        let previous = at.checked_sub(1).map(|before| &tokens[before]);
        let after_operand = previous.is_some_and(|it| it.kind.is_literal() || it.closes());
        let after_name = previous.is_some_and(|it| it.kind == IDENT);
        match token.kind {
            L_PAREN | L_BRACK | L_CURLY => {
                if open.len() == MAX_BRACKETS {
                    return Err((token, format!("brackets nest over {MAX_BRACKETS} deep")));
                }
                level.operators += 1;
                outer += level.operators + level.lists;
                open.push(std::mem::take(&mut level));
            }
            R_PAREN | R_BRACK | R_CURLY => {
                let around = open.pop().unwrap_or_default();
                outer -= around.operators + around.lists;
                level = around;
                let goes_on = tokens.get(at + 1).is_some_and(|next| {
                    matches!(next.kind, ELSE_KW | AS_KW | L_CURLY)
                        || next.is_operator() && next.kind != POUND
                });
                if token.kind == R_CURLY && !goes_on {
                    level.operators = 0;
                    level.lists = 0;
                }
            }
            SEMICOLON => level = Level::default(),
            COMMA => level.operators = 0,
            L_ANGLE if !after_operand && !token.joint && !previous.is_some_and(is_shift_start) => {
                level.lists += 1;
            }
            R_ANGLE if level.lists > 0 && previous.is_none_or(|it| it.kind != MINUS) => {
                level.lists -= 1;
            }
            PIPE if !after_operand && !after_name => level.lists += 1,
            IDENT => {}
            kind if kind.is_literal() => {}
            _ => level.operators += 1,
        }
        if outer + level.operators + level.lists > MAX_OPERATORS {
            return Err((token, format!("operators nest over {MAX_OPERATORS} deep")));
        }
    }
    Ok(())
}

fn is_shift_start(token: &Token) -> bool {
    token.kind == L_ANGLE && token.joint
}

/// The index of the bracket that closes the one at `open`.
pub fn closing(tokens: &[Token], open: usize) -> usize {
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate().skip(open) {
        depth += i32::from(token.opens()) - i32::from(token.closes());
        if depth == 0 {
            return at;
        }
    }
    tokens.len() - 1
}

pub fn unmarked(name: &str) -> &str {
    name.split(MARK).next().unwrap_or(name)
}

/// The words of a text, as far as they could be names.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !is_word_part(letter))
        .filter(|word| !word.is_empty())
}

pub fn is_word_part(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || !letter.is_ascii()
}

/// Whether `word` is in a list of words that spaces divide.
pub fn listed(list: &str, word: &str) -> bool {
    !word.is_empty()
        && list.match_indices(word).any(|(at, _)| {
            let is_edge = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_whitespace);
            let bytes = list.as_bytes();
            is_edge(bytes.get(at.wrapping_sub(1))) && is_edge(bytes.get(at + word.len()))
        })
}
