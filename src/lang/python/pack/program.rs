//! A program that is to be packed, and what it could notice of its packing.

use std::collections::HashSet;

use crate::core::shrink::Options;
use crate::core::source::UTF8_BOM;
use crate::lang::python::analysis::{Doubt, Reach};
use crate::lang::python::rename::analyse;
use crate::lang::python::syntax::parse;
use crate::lang::python::{Version, verify};

const LISTS_GLOBALS: [&str; 9] = [
    "globals",
    "locals",
    "vars",
    "dir",
    "__dict__",
    "__globals__",
    "f_globals",
    "f_locals",
    "getmembers",
];

pub struct Program<'a> {
    /// Empty, or the first line with its line end.
    pub shebang: &'a [u8],
    pub body: &'a [u8],
    pub version: Version,
    pub options: &'a Options,
    /// Everything that is spelt like a name, in strings too.
    words: HashSet<&'a [u8]>,
    reads_type_errors: bool,
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

impl<'a> Program<'a> {
    /// `None` if no packer could keep its behaviour.
    pub fn new(code: &'a [u8], version: Version, options: &'a Options) -> Option<Self> {
        let code = code.strip_prefix(UTF8_BOM).unwrap_or(code);
        let first_line = code.split_inclusive(|&byte| byte == b'\n').next()?;
        let (shebang, body) = code.split_at(if code.starts_with(b"#!") {
            first_line.len()
        } else {
            0
        });
        let words = body.split(|&byte| !is_word_byte(byte)).collect();
        let observed =
            parse::decode(body, None)
                .ok()
                .and_then(|parse::Decoded { text, .. }| {
                    parse::with_stack(text.len(), || {
                        let mut module = parse::parse(&text, version).ok()?;
                        Some(analyse(&mut module, version, options).observed)
                    })
                });
        let observed = observed.unwrap_or_default();
        let program = Self {
            shebang,
            body,
            version,
            options,
            words,
            reads_type_errors: observed.messages.types,
        };
        // Packing changes the file's text, the name of the code's file, and the frames under it.
        let is_vouched = |doubt: &Doubt| {
            doubt.reach <= Reach::Names || doubt.reach.is_diagnostic() && options.verified
        };
        let sees_its_source = !observed.doubts.iter().all(is_vouched)
            || observed.file_name
            || observed.callers
            || observed.frames && options.library;
        let declares_encoding = shebang.windows(6).any(|word| word == b"coding");
        (!sees_its_source && !declares_encoding && !body.is_empty() && !body.contains(&0))
            .then_some(program)
    }

    pub fn says(&self, word: &str) -> bool {
        self.words.contains(word.as_bytes())
    }

    pub fn says_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.says(word))
    }

    fn holds(&self, text: &str) -> bool {
        self.body
            .windows(text.len())
            .any(|window| window == text.as_bytes())
    }

    /// The body, unless it declares an encoding or is not UTF-8.
    pub fn text(&self) -> Option<&'a str> {
        let text = std::str::from_utf8(self.body).ok()?;
        let declares = text
            .lines()
            .take(2)
            .any(|line| line.trim_start().starts_with('#') && line.contains("coding"));
        (!declares || text.is_ascii()).then_some(text)
    }

    /// Whether each name in a respelling of the body still reads what it did.
    pub fn is_renamed_to(&self, respelt: &[u8]) -> bool {
        (self.text().zip(str::from_utf8(respelt).ok()))
            .is_some_and(|(text, new)| verify::is_renaming(text, new, self.version, self.options))
    }

    /// Whether a header may leave this global behind.
    pub fn ignores_global(&self, name: &str) -> bool {
        let is_packed_already = self.holds("exec(bytes(") || self.holds("decompress(bytes(");
        let is_entry_point = self.options.entry_points.iter().any(|entry| entry == name);
        !self.options.library
            && !is_entry_point
            && !self.says(name)
            && !self.says_any(&LISTS_GLOBALS)
            && !is_packed_already
    }

    /// Whether `x*2` and `2*x` are sure to be the same, down to anything that the program prints.
    pub fn has_plain_operators(&self) -> bool {
        const OPERATORS: [&str; 11] = [
            "add", "mul", "and", "or", "xor", "eq", "ne", "lt", "le", "gt", "ge",
        ];
        let defines =
            |name: &&str| self.says(&format!("__{name}__")) || self.says(&format!("__r{name}__"));
        !self.options.library
            && !OPERATORS.iter().any(defines)
            && !self.says("__import__")
            // The message gives the operands' order.
            && !self.reads_type_errors
    }
}
