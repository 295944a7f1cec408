//! Format strings with their arguments.

use std::ops::Range;

use super::Kind::*;
use super::token::is_word_part;
use super::{Node, literal, macros};
use crate::lang::rust::Edition;

#[derive(Clone, PartialEq)]
pub enum Value<'t> {
    Given(Node<'t>),
    /// A variable that the string names.
    Captured(String),
}

/// `{value:before width$ .precision$ after}`, where numbers index `Format::values`.
#[derive(Clone, PartialEq)]
pub struct Hole {
    pub value: usize,
    pub options: Vec<Setting>,
}

#[derive(Clone, PartialEq)]
pub enum Setting {
    Letter(char),
    /// A width or a precision that an argument gives.
    Count(usize),
}

#[derive(Clone, PartialEq)]
pub enum Piece {
    Text(String),
    Hole(Hole),
}

#[derive(Clone)]
pub struct Format<'t> {
    pub pieces: Vec<Piece>,
    /// In the order of evaluation.
    pub values: Vec<Value<'t>>,
    /// The tokens of the string and its arguments.
    pub range: Range<usize>,
    /// The string names a variable or an argument.
    pub has_names: bool,
}

impl<'t> Format<'t> {
    /// The format of a call of a standard macro, if it is a plain literal.
    pub fn of(call: Node<'t>) -> Option<Self> {
        let name = call.std_macro()?;
        let arguments = call.arguments();
        let (string, given) = arguments
            .get(macros::format_position(name)?..)?
            .split_first()?;
        // Before 2021 a lone message is not a format.
        if macros::is_panicking(name) && call.tree.edition < Edition::E2021 {
            return None;
        }
        let mut reader = Reader {
            values: Vec::new(),
            names: Vec::new(),
            next: 0,
        };
        for (at, &argument) in given.iter().enumerate() {
            let named = argument.operands().filter(|[name, _]| {
                argument.operator() == EQ && name.kind() == PATH_EXPR && name.range().len() == 1
            });
            reader
                .names
                .extend(named.map(|[name, _]| (name.word().to_owned(), at)));
            reader
                .values
                .push(Value::Given(named.map_or(argument, |[_, value]| value)));
        }
        let pieces = reader.pieces(&literal::string(*string)?)?;
        Some(Self {
            pieces,
            has_names: !reader.names.is_empty(),
            values: reader.values,
            range: string.start()..arguments.last()?.end(),
        })
    }

    pub fn holes(&self) -> impl Iterator<Item = &Hole> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Hole(hole) => Some(hole),
            Piece::Text(_) => None,
        })
    }

    pub fn given(&self) -> impl Iterator<Item = Node<'t>> {
        self.values.iter().filter_map(|value| match value {
            Value::Given(node) => Some(*node),
            Value::Captured(_) => None,
        })
    }

    /// Gives each value the number that `renumber` says.
    pub fn renumber(&mut self, renumber: impl Fn(usize) -> usize) {
        for piece in &mut self.pieces {
            let Piece::Hole(hole) = piece else { continue };
            hole.value = renumber(hole.value);
            for setting in &mut hole.options {
                if let Setting::Count(value) = setting {
                    *value = renumber(*value);
                }
            }
        }
    }

    /// The string, where `names[value]` is a captured name or else the position of an argument.
    pub fn spell(&self, names: &[String]) -> String {
        let mut text = String::new();
        let mut next = 0;
        for piece in &self.pieces {
            match piece {
                Piece::Text(plain) => text += &plain.replace('{', "{{").replace('}', "}}"),
                Piece::Hole(hole) => {
                    text.push('{');
                    if names[hole.value] == next.to_string() {
                        next += 1;
                    } else {
                        text += &names[hole.value];
                    }
                    text.extend((!hole.options.is_empty()).then_some(':'));
                    for setting in &hole.options {
                        match setting {
                            Setting::Letter(letter) => text.push(*letter),
                            Setting::Count(value) => text += &format!("{}$", names[*value]),
                        }
                    }
                    text.push('}');
                }
            }
        }
        text
    }
}

impl Hole {
    /// The values that it reads.
    pub fn values(&self) -> impl Iterator<Item = usize> {
        let counts = self.options.iter().filter_map(|setting| match setting {
            Setting::Count(value) => Some(*value),
            Setting::Letter(_) => None,
        });
        std::iter::once(self.value).chain(counts)
    }
}

struct Reader<'t> {
    values: Vec<Value<'t>>,
    names: Vec<(String, usize)>,
    /// The argument that the next `{}` takes.
    next: usize,
}

impl Reader<'_> {
    fn pieces(&mut self, mut rest: &str) -> Option<Vec<Piece>> {
        let mut pieces = Vec::new();
        while let Some(at) = rest.find(['{', '}']) {
            let (text, braces) = rest.split_at(at);
            if braces.starts_with("{{") || braces.starts_with("}}") {
                pieces.push(Piece::Text(rest[..=at].to_owned()));
                rest = &braces[2..];
            } else {
                let (inside, after) = braces.strip_prefix('{')?.split_once('}')?;
                // A brace can be the fill character, as in `{:}>9}`.
                if inside.ends_with(':') && after.starts_with(['<', '^', '>']) {
                    return None;
                }
                pieces.extend([
                    Piece::Text(text.to_owned()),
                    Piece::Hole(self.hole(inside)?),
                ]);
                rest = after;
            }
        }
        pieces.push(Piece::Text(rest.to_owned()));
        Some(pieces)
    }

    fn hole(&mut self, inside: &str) -> Option<Hole> {
        let (name, mut rest) = inside.split_once(':').unwrap_or((inside, ""));
        let mut options = Vec::new();
        let mut letters = rest.chars();
        if let (Some(fill), Some(align @ ('<' | '^' | '>'))) = (letters.next(), letters.next()) {
            options.extend((fill != ' ').then_some(Setting::Letter(fill)));
            options.push(Setting::Letter(align));
            rest = letters.as_str();
        }
        rest = rest.trim();
        while let Some(letter) = rest.chars().next() {
            let word = rest.split(|letter| !is_word_part(letter)).next()?;
            let is_zero_flag = letter == '0' && word.len() > 1;
            if let Some(after) = rest[word.len()..]
                .strip_prefix('$')
                .filter(|_| !is_zero_flag)
            {
                options.push(Setting::Count(self.value(word)?));
                rest = after;
                continue;
            }
            options.push(match letter {
                '*' => Setting::Count(self.value("")?),
                _ => Setting::Letter(letter),
            });
            rest = &rest[letter.len_utf8()..];
        }
        Some(Hole {
            value: self.value(name.trim())?,
            options,
        })
    }

    fn value(&mut self, name: &str) -> Option<usize> {
        if name.is_empty() {
            self.next += 1;
            return Some(self.next - 1).filter(|&at| at < self.values.len());
        }
        if name.starts_with(|letter: char| letter.is_ascii_digit()) {
            return name.parse().ok().filter(|&at| at < self.values.len());
        }
        if let Some((_, at)) = self.names.iter().find(|(known, _)| known == name) {
            return Some(*at);
        }
        self.names.push((name.to_owned(), self.values.len()));
        self.values.push(Value::Captured(name.to_owned()));
        name.chars()
            .all(is_word_part)
            .then_some(self.values.len() - 1)
    }
}

/// Every word that a string might capture, were it a format.
pub fn possible_captures(string: &str) -> impl Iterator<Item = &str> {
    string.split('{').skip(1).flat_map(|rest| {
        let name_end = rest.find([':', '}']).unwrap_or(0);
        let counts = rest
            .match_indices('$')
            .filter_map(|(at, _)| rest[..at].rsplit(|letter| !is_word_part(letter)).next());
        counts
            .map(|count| count.trim_start_matches('0'))
            .chain([rest[..name_end].trim()])
    })
}
