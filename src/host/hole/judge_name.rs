//! The judges, and what each has of its own.

use std::fmt;

use clap::ValueEnum;
use serde::Deserialize;

/// What code.golf deletes from its Python, what needs that, and what needs a library that its image lacks.
const ABSENT_ON_CODE_GOLF: &[&str] = &[
    "zlib",
    "binascii",
    "_ctypes",
    "_bz2",
    "_lzma",
    "_zstd",
    "_sqlite3",
    "_ssl",
    "_hashlib",
    "_curses",
    "_dbm",
    "_gdbm",
    "readline",
    "doctest",
    "pydoc",
    "pydoc_data",
    "unittest",
    "tkinter",
    "turtle",
    "idlelib",
    "ensurepip",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum JudgeName {
    /// Standard output, byte for byte
    #[default]
    Exact,
    /// code.golf: input through arguments, trailing whitespace ignored
    #[serde(rename = "code.golf")]
    #[value(name = "code.golf")]
    CodeGolf,
    /// Anarchy Golf: CRLF and the end of the output ignored
    Anarchy,
    /// Kattis: case and amount of whitespace ignored; a non-zero exit fails
    Tokens,
    /// Google Code Golf 2025: the solution defines p(grid)
    Arc,
}

impl JudgeName {
    pub fn takes_arguments(self) -> bool {
        self == Self::CodeGolf
    }

    pub fn ignores_exit_status(self) -> bool {
        !matches!(self, Self::Tokens | Self::Arc)
    }

    /// The points for a right solution, where the judge gives points.
    pub fn points(self, bytes: usize) -> Option<usize> {
        (self == Self::Arc).then(|| 2500usize.saturating_sub(bytes).max(1))
    }

    /// The top-level names that the judge calls.
    pub fn entry_points(self) -> Vec<String> {
        (self == Self::Arc)
            .then(|| "p".to_owned())
            .into_iter()
            .collect()
    }

    /// The Python modules that the judge's installation lacks.
    pub fn hidden_modules(self) -> &'static [&'static str] {
        if self == Self::CodeGolf {
            ABSENT_ON_CODE_GOLF
        } else {
            &[]
        }
    }

    pub fn optimises_rust(self) -> bool {
        matches!(self, Self::CodeGolf | Self::Tokens)
    }

    /// Whether a compiled program's stack is bounded only by its memory.
    pub fn has_deep_stack(self) -> bool {
        self == Self::Tokens
    }
}

impl fmt::Display for JudgeName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(
            self.to_possible_value()
                .expect("none is skipped")
                .get_name(),
        )
    }
}
