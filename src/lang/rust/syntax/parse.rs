//! Runs rust-analyzer's parser over tokens, and again over the arguments of standard macros.

use std::ops::Range;

use ra_ap_parser::{Input, Step, TopEntryPoint};
use rustc_hash::FxHashMap;

use super::Kind::{self, *};
use super::token::{Token, VERBATIM, closing};
use crate::lang::rust::Edition;

#[derive(Clone, Copy)]
pub enum Event {
    Enter(Kind),
    /// A word, literal or operator, with its count of tokens.
    Leaf(Kind, usize),
    Exit,
}

/// The index of a token, and what is wrong there.
pub type Fault = (usize, String);

pub struct Parser<'a> {
    pub tokens: &'a [Token],
    pub edition: Edition,
    pub macros: &'a FxHashMap<String, &'static str>,
}

impl Parser<'_> {
    pub fn file(&self) -> Result<Vec<Event>, Fault> {
        self.parse(0..self.tokens.len(), TopEntryPoint::SourceFile, false)
    }

    fn input(&self, range: Range<usize>, as_array: bool) -> Input {
        let edition = self.edition.into();
        let mut input = Input::with_capacity(range.len());
        for at in range.clone() {
            let token = &self.tokens[at];
            match token.kind {
                _ if as_array && at == range.start => input.push(L_BRACK, edition),
                _ if as_array && at == range.end - 1 => input.push(R_BRACK, edition),
                IDENT => {
                    let keyword = Kind::from_contextual_keyword(&token.text, edition);
                    input.push_ident(keyword.unwrap_or(IDENT), edition);
                }
                VERBATIM => input.push(STRING, edition),
                kind => input.push(kind, edition),
            }
            if token.joint {
                input.was_joint();
            }
        }
        input
    }

    fn parse(
        &self,
        range: Range<usize>,
        entry: TopEntryPoint,
        as_array: bool,
    ) -> Result<Vec<Event>, Fault> {
        let output = entry.parse(&self.input(range.clone(), as_array));
        let mut events = Vec::with_capacity(range.len() * 4);
        let mut open = Vec::new();
        let mut at = range.start;
        // The depth inside a token tree whose events a second parse has supplied.
        let mut replaced = 0;
        for step in output.iter() {
            match step {
                Step::Error { msg } => return Err((at, msg.to_owned())),
                Step::FloatSplit { .. } => return Err((at, "expected a field".to_owned())),
                Step::Token {
                    kind,
                    n_input_tokens,
                } => {
                    at += usize::from(n_input_tokens);
                    if replaced == 0 {
                        events.push(Event::Leaf(kind, n_input_tokens.into()));
                    }
                }
                Step::Enter { .. } if replaced > 0 => replaced += 1,
                Step::Exit if replaced > 0 => replaced -= 1,
                Step::Enter { kind: ERROR } => return Err((at, "unexpected token".to_owned())),
                Step::Enter { kind } => {
                    if kind == TOKEN_TREE
                        && open.ends_with(&[MACRO_EXPR, MACRO_CALL])
                        && let Some(arguments) = self.arguments(at)
                    {
                        events.extend(arguments);
                        replaced = 1;
                    } else {
                        open.push(kind);
                        events.push(Event::Enter(kind));
                    }
                }
                Step::Exit => {
                    open.pop();
                    events.push(Event::Exit);
                }
            }
        }
        Ok(events)
    }

    /// The arguments of a standard macro, as an `ARG_LIST`.
    fn arguments(&self, open: usize) -> Option<Vec<Event>> {
        let name = *self.macros.get(&*self.tokens[open - 2].text)?;
        let qualified =
            open >= 4 && self.tokens[open - 4].joint && self.tokens[open - 3].kind == COLON;
        if qualified && self.tokens[open - 4].kind == COLON {
            return None;
        }
        let close = closing(self.tokens, open);
        if name == "matches" {
            return self.matches_arguments(open, close);
        }
        let mut events = self
            .parse(open..close + 1, TopEntryPoint::Expr, true)
            .ok()?;
        let last_leaf = events.len() - 2;
        events[0] = Event::Enter(ARG_LIST);
        events[1] = Event::Leaf(self.tokens[open].kind, 1);
        events[last_leaf] = Event::Leaf(self.tokens[close].kind, 1);
        Some(events)
    }

    /// `(value, pattern if guard)`
    fn matches_arguments(&self, open: usize, close: usize) -> Option<Vec<Event>> {
        let leaf = |at: usize| Event::Leaf(self.tokens[at].kind, 1);
        let end = close - usize::from(self.tokens[close - 1].kind == COMMA);
        let comma = self.outermost(open + 1..end, COMMA)?;
        let guard = self.outermost(comma..end, IF_KW);
        let mut events = vec![Event::Enter(ARG_LIST), leaf(open)];
        events.extend(
            self.parse(open + 1..comma, TopEntryPoint::Expr, false)
                .ok()?,
        );
        events.push(leaf(comma));
        let pattern = comma + 1..guard.unwrap_or(end);
        events.extend(self.parse(pattern, TopEntryPoint::Pattern, false).ok()?);
        if let Some(guard) = guard {
            events.extend([Event::Enter(MATCH_GUARD), leaf(guard)]);
            events.extend(
                self.parse(guard + 1..end, TopEntryPoint::Expr, false)
                    .ok()?,
            );
            events.push(Event::Exit);
        }
        events.extend((end..=close).map(leaf));
        events.push(Event::Exit);
        Some(events)
    }

    fn outermost(&self, range: Range<usize>, kind: Kind) -> Option<usize> {
        let mut at = range.start;
        while at < range.end && self.tokens[at].kind != kind {
            at = closing(self.tokens, at) + 1;
        }
        (at < range.end).then_some(at)
    }
}
