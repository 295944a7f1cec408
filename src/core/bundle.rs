//! The files that go into a bundle, and the way back from its lines to theirs.

use std::path::PathBuf;

use super::source::SourceError;

/// A place in one of the [`Sources`], as an offset in all of them laid end to end.
pub type Place = u32;

pub struct Source {
    pub path: PathBuf,
    pub text: String,
    pub start: Place,
}

#[derive(Default)]
pub struct Sources(pub Vec<Source>);

impl Sources {
    pub fn add(&mut self, path: PathBuf, text: String) -> &Source {
        let end = |last: &Source| last.start + last.text.len() as Place + 1;
        let start = self.0.last().map_or(0, end);
        self.0.push(Source { path, text, start });
        &self.0[self.0.len() - 1]
    }

    pub fn holding(&self, place: Place) -> &Source {
        &self.0[self.0.partition_point(|it| it.start <= place).max(1) - 1]
    }

    /// `path:line`
    pub fn name(&self, place: Place) -> String {
        let Source { path, text, start } = self.holding(place);
        let line = SourceError::at(text.as_bytes(), (place - start) as usize, "").line;
        format!("{}:{line}", path.display())
    }
}

/// One file that does what several did.
#[derive(Default)]
pub struct Bundle {
    pub code: String,
    /// The program's own file is the first.
    pub sources: Sources,
    /// Offsets in the code, in order, each with where the code from there on was written.
    pub origins: Vec<(usize, Place)>,
    /// What was left out, so that the result may need it beside it.
    pub gaps: Vec<(Place, String)>,
    /// What made the result longer.
    pub remarks: Vec<(Place, String)>,
}

impl Bundle {
    /// Where the code at a line and a column, both from 1, was written.
    pub fn origin(&self, line: usize, column: usize) -> String {
        let before = self.code.split_inclusive('\n').take(line.max(1) - 1);
        let offset = before.map(str::len).sum::<usize>() + column.max(1) - 1;
        let after = self.origins.partition_point(|&(at, _)| at <= offset);
        let origin = self.origins.get(after.max(1) - 1);
        self.sources.name(origin.map_or(0, |&(_, place)| place))
    }
}
