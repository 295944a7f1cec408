//! Rust's record for the searches.

use super::syntax::{Kind, print::print, token};
use super::{Compiler, Edition};
use crate::core::language::Language;
use crate::core::rule::Move;
use crate::core::shrink::{Gate, Options, Shrunk};
use crate::core::source::SourceError;

pub struct Rust<'a> {
    pub edition: Edition,
    /// Without one, only the rewrites that need none are made.
    pub compiler: Option<Box<dyn Compiler + 'a>>,
}

impl Language for Rust<'_> {
    fn shrink(&self, source: &[u8], options: &Options, gate: &Gate) -> Result<Shrunk, SourceError> {
        let compiler = self.compiler.as_deref();
        super::shrink(source, self.edition, options, gate, compiler)
    }

    fn sketch(&self, source: &[u8], options: &Options, gate: &Gate) -> Result<Shrunk, SourceError> {
        super::shrink(source, self.edition, options, gate, None)
    }

    fn moves(&self, source: &str, options: &Options, bold: bool) -> Vec<Move> {
        super::moves(
            source,
            self.edition,
            options,
            bold,
            self.compiler.as_deref(),
        )
    }

    fn definitions(&self, source: &[u8]) -> Vec<String> {
        let Ok(tree) = super::parse(source, self.edition) else {
            return Vec::new();
        };
        let names = tree.root().children().filter_map(|it| it.child(Kind::NAME));
        names.map(|name| name.word().to_owned()).collect()
    }

    /// Every function panics. A test that only builds the program accepts this.
    fn sabotaged(&self, source: &[u8]) -> Option<Vec<u8>> {
        let tree = super::parse(source, self.edition).ok()?;
        let bodies = tree
            .all(Kind::FN)
            .filter_map(|it| it.child(Kind::BLOCK_EXPR));
        let mut starts: Vec<usize> = bodies.map(|body| body.start() + 1).collect();
        starts.sort_unstable();
        let mut tokens = tree.tokens.clone();
        for start in starts.into_iter().rev() {
            tokens.splice(start..start, token::snippet("if true { panic!() };"));
        }
        Some(print(&tokens, self.edition).into())
    }
}
