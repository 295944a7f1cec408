//! The expressions made so far: the shortest for each vector of values.

use rustc_hash::FxHashMap;

use super::forms::Form;
use super::heap::{Kinds, Word};
use crate::lang::python::Version;
use crate::lang::python::syntax::ast::{Expr, Prec, StmtKind};
use crate::lang::python::syntax::parse;

pub type Id = usize;

/// What an expression's last token is, which decides whether a keyword can touch it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Symbol,
    Number,
    /// `0or` would start an octal number.
    Zero,
    Name,
}

impl Ending {
    fn of(text: &str) -> Self {
        let token = &text[text.trim_end_matches(is_in_word).len()..];
        match token {
            "" => Self::Symbol,
            "0" => Self::Zero,
            _ if token.bytes().all(|byte| byte.is_ascii_digit()) => Self::Number,
            _ => Self::Name,
        }
    }

    fn needs_space_before(self, keyword: &str) -> bool {
        self == Self::Name || self == Self::Zero && keyword.starts_with('o')
    }
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

#[derive(Clone, Copy)]
pub enum Node {
    /// An index into the bank's texts.
    Leaf(usize),
    Made(&'static Form, [Id; 3]),
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub node: Node,
    pub length: usize,
    pub prec: Prec,
    pub kinds: Kinds,
    /// It mentions no term.
    pub is_literal: bool,
    /// Where its values start.
    values: usize,
    starts_with_word: bool,
    ending: Ending,
    /// An earlier entry with the same values, which is longer or binds less tightly.
    rival: Option<u32>,
}

impl Entry {
    pub fn length_at(&self, slot: Prec) -> usize {
        self.length + if self.prec < slot { 2 } else { 0 }
    }
}

/// Entries of one weight that take the same types.
pub struct Group {
    pub kinds: Kinds,
    /// Shortest first.
    pub ids: Vec<Id>,
}

pub struct Bank {
    pub samples: usize,
    pub entries: Vec<Entry>,
    texts: Vec<String>,
    values: Vec<Word>,
    by_values: FxHashMap<u64, Id>,
}

/// Stands for the values. A collision, which is unlikely, only loses an expression.
fn digest(values: &[Word]) -> u64 {
    values
        .iter()
        .fold(0x243f_6a88_85a3_08d3, |digest: u64, word| {
            let mixed = (digest ^ word.bits().cast_unsigned()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            mixed.rotate_left(29)
        })
}

/// `None` for what is no expression without brackets, such as `a,b`.
pub fn precedence(text: &str) -> Option<Prec> {
    if text.chars().all(is_in_word) {
        return Some(Prec::Atom);
    }
    let module = parse::parse(&format!("[{text},0]"), Version(13)).ok()?;
    match &module.first()?.kind {
        StmtKind::Expr(Expr::List(items)) => match items.as_slice() {
            [Expr::Walrus(..) | Expr::Starred(_), _] => None,
            [expr, _] => Some(expr.prec()),
            _ => None,
        },
        _ => None,
    }
}

impl Bank {
    pub fn new(samples: usize) -> Self {
        Self {
            samples,
            entries: Vec::new(),
            texts: Vec::new(),
            values: Vec::new(),
            by_values: FxHashMap::default(),
        }
    }

    #[inline]
    pub fn value(&self, id: Id, sample: usize) -> Word {
        self.values[self.entries[id].values + sample]
    }

    pub fn values(&self, id: Id) -> &[Word] {
        &self.values[self.entries[id].values..][..self.samples]
    }

    pub fn leaf(&mut self, text: &str, is_literal: bool) -> Entry {
        let prec = match text.strip_prefix('-') {
            Some(digits) if digits.chars().all(is_in_word) => Some(Prec::Unary),
            _ => precedence(text),
        };
        let text = prec.map_or_else(|| format!("({text})"), |_| text.into());
        let entry = Entry {
            node: Node::Leaf(self.texts.len()),
            length: text.len(),
            prec: prec.unwrap_or(Prec::Atom),
            kinds: 0,
            is_literal,
            values: 0,
            starts_with_word: text.starts_with(is_in_word),
            ending: Ending::of(&text),
            rival: None,
        };
        self.texts.push(text);
        entry
    }

    /// The operand that a pattern's letter stands for, unless it is put in brackets.
    fn bare(&self, form: &Form, operands: [Id; 3], letter: u8) -> Option<&Entry> {
        let slot = usize::from(letter.checked_sub(b'A').filter(|slot| *slot < 3)?);
        Some(&self.entries[operands[slot]]).filter(|entry| entry.prec >= form.slots[slot])
    }

    /// Whether the space at `place` in the pattern is printed.
    fn needs_space(&self, form: &Form, operands: [Id; 3], place: usize) -> bool {
        let pattern = form.pattern.as_bytes();
        let (before, after) = (pattern[place - 1], pattern[place + 1]);
        if before.is_ascii_uppercase() {
            (self.bare(form, operands, before))
                .is_some_and(|entry| entry.ending.needs_space_before(&form.pattern[place + 1..]))
        } else {
            after.is_ascii_lowercase()
                || (self.bare(form, operands, after)).is_some_and(|entry| entry.starts_with_word)
        }
    }

    pub fn made(&self, form: &'static Form, operands: [Id; 3]) -> Entry {
        let (mut length, mut is_literal) = (form.own_length, true);
        for (slot, id) in operands[..form.takes.len()].iter().enumerate() {
            length += form.uses[slot] * self.entries[*id].length_at(form.slots[slot]);
            is_literal &= self.entries[*id].is_literal;
        }
        if form.has_spaces {
            let spaces = form.pattern.match_indices(' ');
            length +=
                (spaces.filter(|(place, _)| self.needs_space(form, operands, *place))).count();
        }
        let pattern = form.pattern.as_bytes();
        let first = self.bare(form, operands, pattern[0]);
        let last = self.bare(form, operands, pattern[pattern.len() - 1]);
        Entry {
            node: Node::Made(form, operands),
            length,
            prec: form.prec,
            kinds: 0,
            is_literal,
            values: 0,
            starts_with_word: first.map_or(pattern[0].is_ascii_lowercase(), |first| {
                first.starts_with_word
            }),
            ending: last.map_or(Ending::Symbol, |last| last.ending),
            rival: None,
        }
    }

    /// The entries that have these values.
    pub fn having(&self, values: &[Word]) -> impl Iterator<Item = Id> {
        self.rivals(self.by_values.get(&digest(values)).copied())
    }

    fn rivals(&self, latest: Option<Id>) -> impl Iterator<Item = Id> {
        std::iter::successors(latest, |id| self.entries[*id].rival.map(|id| id as Id))
    }

    /// Keeps `entry`, unless one with the same values is as short in every place, which is the error.
    pub fn add(&mut self, mut entry: Entry, values: &[Word]) -> Result<Id, Id> {
        let digest = digest(values);
        let latest = self.by_values.get(&digest).copied();
        let is_as_good = |id: &Id| self.entries[*id].length_at(entry.prec) <= entry.length;
        if let Some(better) = self.rivals(latest).find(is_as_good) {
            return Err(better);
        }
        entry.rival = latest.map(|id| id as u32);
        entry.kinds = values.iter().fold(0, |kinds, word| kinds | word.kind());
        entry.values = self.values.len();
        self.values.extend_from_slice(values);
        self.by_values.insert(digest, self.entries.len());
        self.entries.push(entry);
        Ok(self.entries.len() - 1)
    }

    pub fn print(&self, entry: &Entry, slot: Prec) -> String {
        let text = match entry.node {
            Node::Leaf(index) => self.texts[index].clone(),
            Node::Made(form, operands) => {
                let pieces = form
                    .pattern
                    .char_indices()
                    .map(|(place, letter)| match letter {
                        'A'..='C' => {
                            let slot = letter as usize - 'A' as usize;
                            self.print(&self.entries[operands[slot]], form.slots[slot])
                        }
                        ' ' if !self.needs_space(form, operands, place) => String::new(),
                        _ => letter.into(),
                    });
                pieces.collect()
            }
        };
        if entry.prec < slot {
            format!("({text})")
        } else {
            text
        }
    }
}
