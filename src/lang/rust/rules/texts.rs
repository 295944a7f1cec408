//! One binding for a phrase that the format strings of a function repeat.

use super::formats::{open_format, render};
use super::record::{Rule, Stage::*, safe};
use crate::lang::rust::edit::{Context, Edit, code};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::format::{Format, Hole, Piece, Value};
use crate::lang::rust::syntax::{Node, literal};

pub const RULES: &[Rule] = &[safe(
    "repeated-text",
    "Binds a phrase that the formats of one function repeat often enough to pay for it.",
    &[(
        r#"print!("1 bottle of beer on the wall, 2 bottle of beer on the wall")"#,
        r#"let t=" bottle of beer on the wall";print!("1{}, 2{0}",t)"#,
    )],
    &[JoinSameTypes.on(&[FN], repeated_text)],
)];

/// What `let a="";` and each `{a}` cost.
const BINDING: usize = 9;
const HOLE: usize = 3;
/// How many occurrences of a phrase are looked for at once.
const MAX_RUN: usize = 32;

/// The phrase whose binding saves most.
fn best_phrase<'a>(texts: &[&'a str]) -> Option<&'a str> {
    let tails = texts
        .iter()
        .flat_map(|text| text.char_indices().map(|(at, _)| &text[at..]));
    let mut tails: Vec<&str> = tails.collect();
    tails.sort_unstable();
    let gain = |phrase: &str, count: usize| {
        (count * phrase.len()).saturating_sub(count * HOLE + phrase.len() + BINDING)
    };
    let mut phrases: Vec<(usize, &str)> = Vec::new();
    for (at, &tail) in tails.iter().enumerate() {
        let shared = tails[at + 1..]
            .iter()
            .take(MAX_RUN)
            .zip(2..)
            .map(|(other, count)| {
                let same = tail
                    .chars()
                    .zip(other.chars())
                    .take_while(|(one, other)| one == other);
                let phrase = &tail[..same.map(|(it, _)| it.len_utf8()).sum()];
                (gain(phrase, count), phrase)
            });
        phrases.extend(shared.take_while(|it| it.1.len() > HOLE).max());
    }
    phrases.sort_unstable();
    // Occurrences that overlap have been counted, so the best are counted again.
    let count = |phrase: &str| texts.iter().map(|it| it.matches(phrase).count()).sum();
    let best = phrases
        .iter()
        .rev()
        .take(MAX_RUN)
        .map(|&(_, it)| (gain(it, count(it)), it));
    best.max()
        .filter(|(gain, _)| *gain > 0)
        .map(|(_, phrase)| phrase)
}

fn texts<'a>(format: &'a Format) -> impl Iterator<Item = &'a str> {
    format.pieces.iter().filter_map(|piece| match piece {
        Piece::Text(text) => Some(&**text),
        Piece::Hole(_) => None,
    })
}

/// `print!("a long phrase, a long phrase")` → `let b="a long phrase";print!("{b}, {b}")`
fn repeated_text<'t>(cx: &Context<'t>, function: Node<'t>) -> Option<Edit> {
    let body = function.child(BLOCK_EXPR)?.plain_block()?;
    let is_own = |call: &Node| {
        call.std_macro()
            .is_some_and(|name| name.contains("print") || name == "format")
            && call.ancestors().find(|it| it.is_item()) == Some(function)
            && call.enclosing(MACRO_EXPR).is_none()
            && call.enclosing(CLOSURE_EXPR).is_none()
    };
    let formats: Vec<Format> = body
        .find(MACRO_EXPR)
        .filter(is_own)
        .filter_map(open_format)
        .collect();
    let phrase = best_phrase(&formats.iter().flat_map(texts).collect::<Vec<_>>())?;
    let first = formats
        .iter()
        .find(|it| texts(it).any(|it| it.contains(phrase)))?;
    let name = cx.fresh_name("t", cx.tree.leaf(first.range.start));
    let binding = code!["let", name, "=", literal::string_token(phrase), ";"];
    let mut edit = Edit::default().and_insert(body.start() + 1, binding);
    for old in formats
        .iter()
        .filter(|it| texts(it).any(|it| it.contains(phrase)))
    {
        let hole = Piece::Hole(Hole {
            value: old.values.len(),
            options: Vec::new(),
        });
        let pieces = old.pieces.iter().flat_map(|piece| match piece {
            Piece::Text(text) => text
                .split(phrase)
                .flat_map(|it| [hole.clone(), Piece::Text(it.to_owned())])
                .skip(1)
                .collect(),
            other => vec![other.clone()],
        });
        let mut format = Format {
            pieces: pieces.collect(),
            ..old.clone()
        };
        format.values.push(Value::Captured(name.text.to_string()));
        edit = edit.and_splice(format.range.clone(), render(&format, false));
    }
    Some(edit.forced())
}
