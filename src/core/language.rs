//! What a search needs of a language. Each has one record, so no other code asks which it is.

use anyhow::Result;

use super::golfer::Dialect;
use super::rule::Move;
use super::search::{Accept, Polished};
use super::shrink::{Gate, Options, Shrunk, Site};
use super::source::SourceError;

/// How much a search can afford at effort 1.
#[derive(Clone, Copy)]
pub struct Allowance {
    /// How many variants of a template are tried.
    pub variants: usize,
    /// How many of the smallest get the full search, which may change their order.
    pub finalists: usize,
}

/// A shrunk program that may be worth packing.
pub struct Packing<'a> {
    pub options: &'a Options,
    /// Before any rewrite, since some that shorten it make it pack worse.
    pub source: &'a [u8],
    pub allowed: &'a (dyn Fn(Site) -> bool + Sync),
    pub accept: Accept<'a>,
}

/// The defaults suit a language that has no parser here.
pub trait Language: Dialect {
    /// Applies the rules that `gate` admits. The result is never longer than `source`.
    fn shrink(&self, source: &[u8], _: &Options, _: &Gate) -> Result<Shrunk, SourceError> {
        Ok(Shrunk::unchanged(source))
    }

    /// Like [`Self::shrink`], but with no help from a toolchain.
    fn sketch(&self, source: &[u8], options: &Options, gate: &Gate) -> Result<Shrunk, SourceError> {
        self.shrink(source, options, gate)
    }

    /// Each single place where a rule could fire on `source` as it is written.
    fn moves(&self, _source: &str, _: &Options, _bold: bool) -> Vec<Move> {
        Vec::new()
    }

    /// A quick guess at the size of `code`, the shrunk `source`, once it is packed.
    fn estimate(&self, _source: &[u8], code: &[u8], options: &Options) -> usize {
        options.score.of(code)
    }

    fn packs(&self) -> bool {
        false
    }

    /// Packs `polished`, where that measures smaller and is accepted.
    fn pack(&self, _: &Packing, _polished: &mut Polished) -> Result<()> {
        Ok(())
    }

    fn allowance(&self) -> Allowance {
        Allowance {
            variants: 512,
            finalists: 2,
        }
    }

    /// The names of the functions and types at the top level.
    fn definitions(&self, _source: &[u8]) -> Vec<String> {
        Vec::new()
    }

    /// A program that looks like `source`, and that fails as soon as it is used.
    fn sabotaged(&self, _source: &[u8]) -> Option<Vec<u8>> {
        None
    }
}

/// A language that is only text to us.
pub struct Unparsed;

impl Language for Unparsed {}

impl Dialect for Unparsed {}
