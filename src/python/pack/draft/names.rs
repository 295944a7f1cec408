//! The variables of a draft, and the names that they may take.

use std::ops::Range;

use fastrand::Rng;

use crate::python::pack::Program;
use crate::python::parse;

pub struct Variables {
    pub names: Vec<String>,
    pub given: Vec<usize>,
}

impl Variables {
    pub fn of(text: &str, program: &Program) -> Option<(Self, String)> {
        parse::parse(text, program.version).ok()?;
        Some((
            Self {
                names: Vec::new(),
                given: Vec::new(),
            },
            text.to_owned(),
        ))
    }

    pub fn spans(&self, _: &str) -> impl Iterator<Item = (Range<usize>, usize)> {
        std::iter::empty()
    }

    pub fn starts(&self) -> Vec<Vec<usize>> {
        Vec::new()
    }

    pub fn mutate(&self, _: &mut [usize], _: &mut Rng) {}
}
