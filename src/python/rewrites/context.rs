//! What every rewrite is given: the options, the facts about the program, and the gate.

use crate::python::Version;
use crate::python::ast::Block;
use crate::python::print::Sizer;
use crate::shrink::{Gate, Options, Rewrite, Shrunk};

pub struct Cx<'a> {
    pub version: Version,
    pub options: &'a Options,
    pub size: Sizer,
    gate: &'a Gate<'a>,
    /// How many times a rewrite has been let through.
    pub fired: usize,
    pub ledger: Shrunk,
}

impl<'a> Cx<'a> {
    pub fn new(version: Version, options: &'a Options, gate: &'a Gate<'a>) -> Self {
        let size = Sizer {
            version,
            score: options.score,
        };
        Self {
            version,
            options,
            size,
            gate,
            fired: 0,
            ledger: Shrunk::default(),
        }
    }

    /// Ask only when the rewrite is otherwise ready to fire.
    pub fn admits(&mut self, rewrite: Rewrite, place: impl Into<u64>) -> bool {
        let admitted = self.gate.admits(rewrite, place.into());
        self.fired += usize::from(admitted);
        admitted
    }

    /// Brings the facts up to date with `module`.
    pub fn refresh(&mut self, _module: &mut Block) {}
}
