//! The places at which a program may look at much of itself, and how far each reaches.

use super::{Observed, is_dunder};
use crate::lang::python::syntax::ast::Ident;

/// From the least to the most. From [`Reach::Failures`] on, no rewrite is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Members,
    Globals,
    /// Every name, docstring and annotation, and every function as a frame of its own.
    Names,
    /// The numbers of lines, but only in the report of a failed test.
    Failures,
    /// The numbers of lines, or the compiled code.
    Lines,
    /// The text of lines of code, but only in a traceback.
    Tracebacks,
    /// The text of lines of code.
    Code,
    Source,
}

impl Reach {
    /// It shows only where something went wrong, which is no part of what cases compare.
    pub fn is_diagnostic(self) -> bool {
        matches!(self, Self::Failures | Self::Tracebacks)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Doubt {
    pub reach: Reach,
    /// The statement's offset in the input.
    pub at: u32,
    pub cause: Ident,
    /// It names variables beyond doubt, as `globals()` does, so no trust lifts it.
    pub is_certain: bool,
}

impl Doubt {
    pub fn explanation(&self) -> String {
        let (seen, kept) = match self.reach {
            Reach::Members => ("the name of any attribute", "those stay"),
            Reach::Globals => ("the name of any global", "those stay"),
            Reach::Names => ("any name", "names and functions stay"),
            Reach::Failures | Reach::Lines => ("line numbers", "only comments and spaces go"),
            Reach::Tracebacks | Reach::Code => ("lines of code", "only lines of comment go"),
            Reach::Source => ("the program's own text", "it is left as it is"),
        };
        let remedy = match self.reach {
            _ if self.is_certain => "",
            reach if reach.is_diagnostic() => "; --cases or --test would let golf go on",
            _ => "; --bold would let golf go on",
        };
        format!("`{}` may see {seen}, so {kept}{remedy}", self.cause)
    }
}

impl Observed {
    pub(super) fn admit(&mut self, doubt: Doubt) {
        if !self
            .doubts
            .iter()
            .any(|known| (known.reach, known.is_certain) == (doubt.reach, doubt.is_certain))
        {
            self.doubts.push(doubt);
        }
        match doubt.reach {
            _ if doubt.is_certain => {}
            Reach::Members => self.members = true,
            Reach::Globals => self.globals = true,
            _ => {
                (self.variables, self.frames, self.members) = (true, true, true);
                (self.docstrings, self.module_docstring) = (true, true);
                (self.annotations, self.annotated_names) = (true, true);
                (self.exception_names, self.lazy_types) = (true, true);
            }
        }
    }

    /// Whether what it looks at could be its importer's, and not only its own.
    pub fn sees_importer(&self) -> bool {
        let reaches_out = |doubt: &Doubt| match doubt.reach {
            Reach::Globals => matches!(doubt.cause, "__main__" | "modules" | "sys.modules"),
            Reach::Names => doubt.cause == "f_locals",
            Reach::Lines | Reach::Code => true,
            Reach::Source => doubt.cause.starts_with("inspect"),
            _ => false,
        };
        self.doubts.iter().any(reaches_out) || self.callers
    }

    pub fn sees_lines(&self) -> bool {
        self.doubts.iter().any(|doubt| doubt.reach > Reach::Names)
    }

    /// The first of those that reach furthest, if it costs anything.
    pub fn gravest_doubt(&self, library: bool, went_on: bool) -> Option<Doubt> {
        let costs = |doubt: &&Doubt| match doubt.reach {
            Reach::Members => !library && self.class_members.iter().any(|name| !is_dunder(name)),
            Reach::Globals => !library,
            reach => reach == Reach::Names || !went_on,
        };
        self.doubts
            .iter()
            .rev()
            .filter(costs)
            .max_by_key(|doubt| doubt.reach)
            .copied()
    }
}
