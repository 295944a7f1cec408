//! Prints a tree in as few bytes as its grammar allows, or indented for reading.

mod brackets;
mod expr;
mod fstring;
mod pattern;
mod size;
mod stmt;

use super::ast::{Expr, Name, Slot, Stmt, Word};
use super::literals::Within;
use crate::lang::python::Version;

pub use size::Sizer;

/// Choices of spelling. Apart from `readable` and `brackets`, none changes the length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    /// One statement on a line, four-space indents and spaces around operators.
    pub readable: bool,
    /// `else:` and an `if` in place of `elif`.
    pub nested_else: bool,
    /// Brackets wherever precedence is hard to read.
    pub brackets: bool,
    /// `"` wherever it is as short as `'`.
    pub double_quotes: bool,
    pub tabs: bool,
    /// `;` between top-level statements where a line break could stand.
    pub semicolons: bool,
    /// `1 if` and not `1if`, which Python warns of.
    pub spaced_numbers: bool,
}

/// An f-string that `version` cannot spell is printed as Python 3.12 spells it.
pub fn print(module: &[Stmt], version: Version, style: Style) -> String {
    let mut printer = Printer::new(version, style);
    printer.lines(module);
    if style.readable && !module.is_empty() {
        printer.out.push('\n');
    }
    printer.out
}

/// An expression with the brackets, and the spaces beside keywords, that it needs in `slot`.
pub fn print_in_slot(expr: &Expr, slot: Slot, version: Version, style: Style) -> String {
    let mut printer = Printer::new(version, style);
    printer.in_slot(expr, slot);
    printer.out
}

struct Printer {
    out: String,
    version: Version,
    style: Style,
    depth: usize,
    within: Within,
    /// Names that are yet to be shortened are printed as one letter.
    measuring: bool,
    /// Where the last number began and ended.
    number: (usize, usize),
    /// How many strings could not be spelt for this version.
    impossible: usize,
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

impl Printer {
    fn new(version: Version, style: Style) -> Self {
        Self {
            out: String::new(),
            version,
            style,
            depth: 0,
            within: Within::default(),
            measuring: false,
            number: (0, usize::MAX),
            impossible: 0,
        }
    }

    fn push(&mut self, text: &str) {
        self.out.push_str(text);
    }

    /// Only for a printer that has printed nothing yet.
    fn in_slot(&mut self, expr: &Expr, slot: Slot) {
        let before = if slot.after_keyword { "k" } else { "" };
        let after = slot.before_keyword.map_or("", Word::text);
        self.push(before);
        if slot.usage.is_target() {
            self.target(expr, slot.fit);
        } else {
            self.expr(expr, slot.fit);
        }
        self.token(after);
        self.out.truncate(self.out.len() - after.len());
        self.out.drain(..before.len());
    }

    /// The number that the output ends with.
    fn last_number(&self) -> Option<&str> {
        (self.number.1 == self.out.len()).then(|| &self.out[self.number.0..])
    }

    /// A token, after a space if it would run into the one before.
    fn token(&mut self, text: &str) {
        let collides = match self.last_number() {
            Some(number) => {
                self.style.spaced_numbers
                    || self.version == Version::MICRO
                    || !can_follow(number, text)
            }
            None => self.out.bytes().next_back().is_some_and(is_word_byte),
        };
        if collides && text.bytes().next().is_some_and(is_word_byte) {
            self.out.push(' ');
        }
        self.push(text);
    }

    fn space_if_readable(&mut self) {
        if self.style.readable
            && !self.out.is_empty()
            && !self.out.ends_with([' ', '\n', '(', '[', '{'])
        {
            self.out.push(' ');
        }
    }

    /// A keyword or an operator, which has space around it in readable code.
    fn spaced(&mut self, text: &str) {
        self.space_if_readable();
        self.token(text);
        self.space_if_readable();
    }

    /// A comma or a colon, which has space after it in readable code.
    fn separator(&mut self, text: &str) {
        self.push(text);
        self.space_if_readable();
    }

    fn name(&mut self, name: Name) {
        self.token(if self.measuring && name.short {
            "x"
        } else {
            name.text
        });
    }

    fn commas<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.separator(",");
            }
            print(self, item);
        }
    }
}

/// Whether CPython reads `1if` and its like as two tokens.
fn can_follow(number: &str, word: &str) -> bool {
    match word {
        "if" | "in" | "is" | "is not" | "not in" => true,
        "or" => number != "0",
        "and" | "else" | "for" => !number.starts_with("0x"),
        _ => false,
    }
}

#[cfg(test)]
mod tests;
