//! The rules under which a solution is run and scored.

use std::fmt;
use std::time::Duration;

use clap::ValueEnum;
use regex::bytes::Regex;
use serde::Deserialize;

use crate::core::source::Lang;
use crate::host::process::MIB;
use crate::lang::rust::Edition;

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
            &["zlib", "binascii"]
        } else {
            &[]
        }
    }

    pub fn optimises_rust(self) -> bool {
        self == Self::CodeGolf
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

#[derive(Clone, Debug)]
pub struct Rules {
    pub judge: JudgeName,
    /// Absolute or relative, for `tokens`.
    pub float_tolerance: Option<f64>,
    pub edition: Edition,
    pub forbid: Vec<(Lang, Regex)>,
    pub time: Duration,
    pub memory: usize,
    pub output: usize,
}

impl Rules {
    /// A judge's own rules, before a hole changes any.
    pub fn of(judge: JudgeName) -> Self {
        let edition = match judge {
            JudgeName::CodeGolf => Edition::E2024,
            JudgeName::Anarchy => Edition::E2015,
            _ => Edition::default(),
        };
        let output = if judge == JudgeName::CodeGolf {
            128 << 10
        } else {
            16 * MIB
        };
        Self {
            judge,
            float_tolerance: None,
            edition,
            forbid: Vec::new(),
            time: Duration::from_secs(5),
            memory: 1024 * MIB,
            output,
        }
    }
}
