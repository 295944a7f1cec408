//! Edits of tokens and characters, which need no parser.

use std::ops::Range;
use std::sync::LazyLock;

use fastrand::Rng;
use regex::Regex;

use super::dialect::Vocabulary;
use crate::core::rule::{Move, RuleId};

const DELETE: RuleId = RuleId::bold("delete-tokens");
const UNBRACKET: RuleId = RuleId::bold("delete-brackets");
const OPERATOR: RuleId = RuleId::bold("change-operator");
const NUMBER: RuleId = RuleId::bold("change-number");
const FUNCTION: RuleId = RuleId::bold("change-function");
const CHARACTER: RuleId = RuleId::bold("change-string");
const TWO: RuleId = RuleId::bold("change-two-tokens");
const SQUEEZE: RuleId = RuleId::bold("delete-layout");
const WORD: RuleId = RuleId::bold("change-word");

pub const RULES: &[(RuleId, &str)] = &[
    (DELETE, "Deletes a few tokens in a row."),
    (
        UNBRACKET,
        "Deletes a pair of brackets, or all that they hold.",
    ),
    (
        OPERATOR,
        "Changes an operator, or puts a sign before a value.",
    ),
    (NUMBER, "Changes a number to one that is near or short."),
    (FUNCTION, "Changes a well-known function to a like one."),
    (CHARACTER, "Deletes or changes characters in a string."),
    (TWO, "Makes two edits of tokens that lie close together."),
    (
        SQUEEZE,
        "Deletes comments, lines or white space, in a language that has no parser here.",
    ),
    (
        WORD,
        "Renames, replaces or deletes a word everywhere, in a language that has no parser here.",
    ),
];

const LONGEST_DELETION: usize = 6;
/// How many characters of one string are edited at a time.
const CHARACTERS: usize = 40;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let strings = r#"[a-z]?(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"#;
    let operators = r"(?:\*\*|//|<<|>>|\.\.|[-+*/%&|^<>=!:])=|\*\*|//|<<|>>|\.\.|&&|\|\||\+\+|::";
    Regex::new(&format!(r"{strings}|\w+|{operators}|\S")).expect("a valid pattern")
});

/// What is a comment in one language or another, and white space that may be needless.
static LAYOUT: LazyLock<[Regex; 6]> = LazyLock::new(|| {
    [
        r"(?s)/\*.*?\*/",
        r"(?m)(?:^|[ \t]+)//.*$",
        r"(?m)(?:^|[ \t]+)#(?:[ !].*)?$",
        r"(?m)^\s+|[ \t]+$",
        r"(?m)^.+\n?",
        r"\s+",
    ]
    .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
});

type Edit = (Range<usize>, String);

/// `is_parsed` if a printer will mend the layout, and a shrinker choose the names.
pub fn moves(text: &str, words: &Vocabulary, is_parsed: bool, random: &mut Rng) -> Vec<Move> {
    let tokens: Vec<Range<usize>> = TOKEN.find_iter(text).map(|it| it.range()).collect();
    let mut moves = Vec::new();
    let mut offer = |rule, edits: Vec<Edit>| moves.push(Move { rule, edits });
    let gap = if is_parsed { " " } else { "" };
    let mut open = Vec::new();
    // The ways to change each token.
    let mut changes: Vec<Vec<Edit>> = Vec::new();
    for (index, range) in tokens.iter().enumerate() {
        let token = &text[range.clone()];
        for last in tokens[index..].iter().take(LONGEST_DELETION) {
            offer(DELETE, vec![(range.start..last.end, gap.to_owned())]);
        }
        match token {
            "(" | "[" | "{" => open.push(index),
            ")" | "]" | "}" => {
                if let Some(start) = open.pop() {
                    let (first, gone) = (&tokens[start], |range| (range, gap.to_owned()));
                    let called = tokens[start.saturating_sub(1)].start..first.end;
                    offer(UNBRACKET, vec![gone(first.clone()), gone(range.clone())]);
                    offer(UNBRACKET, vec![gone(called.clone()), gone(range.clone())]);
                    offer(UNBRACKET, vec![gone(first.end..range.start)]);
                    offer(UNBRACKET, vec![gone(called.start..range.end)]);
                }
            }
            _ => {}
        }
        let others = replacements(token, words, random);
        let spaced = |new: &str| format!("{gap}{new}{gap}");
        let copies: Vec<_> = tokens
            .iter()
            .filter(|it| text[(*it).clone()] == *token)
            .collect();
        for (rule, new) in &others {
            offer(*rule, vec![(range.clone(), spaced(new))]);
            if copies.len() > 1 && copies[0] == range {
                offer(
                    *rule,
                    copies.iter().map(|&it| (it.clone(), spaced(new))).collect(),
                );
            }
        }
        changes.push(
            others
                .iter()
                .map(|(_, new)| (range.clone(), spaced(new)))
                .collect(),
        );
    }
    changes.retain(|ways| !ways.is_empty());
    for (index, ways) in changes.iter().enumerate() {
        for near in changes[index + 1..].iter().take(3).flat_map(|it| [it, it]) {
            let mut draw = |ways: &Vec<Edit>| ways[random.usize(..ways.len())].clone();
            offer(TWO, vec![draw(ways), draw(near)]);
        }
    }
    if !is_parsed {
        edit_layout(text, &mut offer);
        edit_words(text, &tokens, &mut offer);
    }
    moves
}

fn replacements(token: &str, words: &Vocabulary, random: &mut Rng) -> Vec<(RuleId, String)> {
    let mut others: Vec<(RuleId, String)> = Vec::new();
    for (rule, families) in [(OPERATOR, words.operators), (FUNCTION, words.functions)] {
        let related = families.iter().filter(|family| family.contains(&token));
        others.extend(related.flat_map(|it| *it).map(|it| (rule, it.to_string())));
    }
    if let Ok(number) = token.parse::<i64>() {
        let near = [-1, 1, -2, 2].map(|step| number.saturating_add(step));
        let short = [
            number / 10,
            number % 10,
            random.i64(..).rem_euclid(10),
            random.i64(10..100),
        ];
        others.extend(
            near.into_iter()
                .chain(short)
                .map(|it| (NUMBER, it.to_string())),
        );
    }
    if token.len() == 1 && token.starts_with(char::is_alphanumeric) {
        others.extend(
            words
                .prefixes
                .iter()
                .map(|it| (OPERATOR, format!("{it}{token}"))),
        );
    }
    if let Some(quote) = token.find(['"', '\'']).filter(|at| token.len() > at + 2) {
        let letters: Vec<char> = token[quote + 1..token.len() - 1].chars().collect();
        for at in random.choose_multiple(0..letters.len(), CHARACTERS) {
            let other = [letters[random.usize(..letters.len())]];
            let long = random.usize(2..=letters.len().max(2));
            for (gone, new) in [(1, &[][..]), (long, &[]), (1, &other), (2, &other)] {
                let rest = letters.get(at + gone..).unwrap_or_default();
                let body: String = [&letters[..at], new, rest].concat().into_iter().collect();
                let (start, end) = (&token[..=quote], &token[token.len() - 1..]);
                others.push((CHARACTER, format!("{start}{body}{end}")));
            }
        }
    }
    others.retain(|(_, new)| new != token);
    others
}

fn edit_layout(text: &str, offer: &mut dyn FnMut(RuleId, Vec<Edit>)) {
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    for pattern in LAYOUT.iter() {
        let gone = |found: regex::Match| {
            let parts_words = text[..found.start()].ends_with(is_word)
                && text[found.end()..].starts_with(is_word);
            (found.range(), if parts_words { " " } else { "" }.to_owned())
        };
        let mut edits: Vec<Edit> = pattern.find_iter(text).map(gone).collect();
        edits.retain(|(range, new)| range.len() > new.len());
        // Where not all can go, most of a half or a quarter can.
        let sizes = std::iter::successors(Some(edits.len()), |size| {
            (*size > 1).then_some(size / 3 + size % 3 / 2)
        });
        for size in sizes.filter(|size| *size > 0) {
            edits
                .chunks(size)
                .for_each(|some| offer(SQUEEZE, some.to_vec()));
        }
    }
}

fn edit_words(text: &str, tokens: &[Range<usize>], offer: &mut dyn FnMut(RuleId, Vec<Edit>)) {
    let word_at = |range: &Range<usize>| &text[range.clone()];
    let mut words: Vec<&str> = tokens.iter().map(word_at).collect();
    words.retain(|word| word.chars().all(|it| it.is_alphanumeric() || it == '_'));
    words.sort_unstable();
    words.dedup();
    let letters = ('a'..='z').chain('A'..='Z').map(String::from);
    let spare: Vec<String> = letters.filter(|it| !words.contains(&it.as_str())).collect();
    let short: Vec<&str> = words
        .iter()
        .copied()
        .filter(|word| word.len() == 1)
        .collect();
    for (index, word) in words.iter().enumerate() {
        // Each word is offered another letter, so that several can be renamed together.
        let letter = spare.get(index % spare.len().max(1)).map(String::as_str);
        let places: Vec<&Range<usize>> = tokens.iter().filter(|it| word_at(it) == *word).collect();
        for new in letter.into_iter().chain([""]).chain(short.iter().copied()) {
            let edits = places.iter().map(|&it| (it.clone(), new.to_owned()));
            offer(WORD, edits.clone().collect());
            if word.len() == 1 {
                edits.for_each(|edit| offer(WORD, vec![edit]));
            }
        }
    }
}
