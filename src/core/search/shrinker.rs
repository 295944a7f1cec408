//! The way from a source to its smallest accepted form, which `gen` and `min` share.

use std::path::Path;

use anyhow::Result;

use super::Accept;
use super::back_out::{Banned, shrink_until_accepted};
use super::packing::Packing;
use crate::core::rule::RuleId;
use crate::core::shrink::{Gate, Options, Shrunk, Site};
use crate::core::source::SourceError;
use crate::lang::python::pack::{self, Packed, Packer};
use crate::lang::python::{self, Version};
use crate::lang::rust::{self, Compiler, Edition};

#[derive(Clone, Copy)]
pub enum Target<'a> {
    Python(Version),
    /// Without a compiler, only the rewrites that need none are made.
    Rust(Edition, Option<&'a dyn Compiler>),
}

#[derive(Clone)]
pub struct Shrinker<'a> {
    pub target: Target<'a>,
    pub options: Options,
    pub bold: bool,
    pub packers: Vec<Packer>,
}

#[derive(Clone, Debug)]
pub struct Polished {
    pub shrunk: Shrunk,
    /// Each packer that was asked, with its size or, where that was hopeless, an estimate.
    pub packings: Vec<(Packer, usize)>,
    /// The smallest accepted packing, where that beats the plain code.
    pub packed: Option<(Packer, Vec<u8>)>,
    /// Rewrites that failed at some place, and were left out there.
    pub backed_out: Vec<RuleId>,
}

impl Polished {
    fn plain(shrunk: Shrunk, backed_out: Vec<RuleId>) -> Self {
        Self {
            shrunk,
            packings: Vec::new(),
            packed: None,
            backed_out,
        }
    }

    pub fn code(&self) -> &[u8] {
        self.packed
            .as_ref()
            .map_or(&self.shrunk.code, |(_, code)| code)
    }
}

impl Shrinker<'_> {
    /// One safe pass with no search and no compiler, and the size that it may come to when packed.
    pub fn sketch(&self, source: &[u8]) -> Result<(Vec<u8>, usize), SourceError> {
        let target = match self.target {
            Target::Rust(edition, _) => Target::Rust(edition, None),
            python => python,
        };
        let code = shrink(
            target,
            source,
            &Options {
                effort: 0,
                unexplained: true,
                ..self.options.clone()
            },
            &Gate::open(false),
        )?
        .code;
        let repetitive = match target {
            Target::Python(version) if self.packers.contains(&Packer::Deflate) => {
                pack::only_renamed(source, version, &self.options)
            }
            _ => None,
        };
        let estimates = self
            .packers
            .iter()
            .map(|&packer| pack::estimate(&code, packer));
        let size = estimates
            .chain(repetitive.map(|code| pack::estimate(&code, Packer::Deflate)))
            .fold(self.size(&code), usize::min);
        Ok((code, size))
    }

    /// The result of a quick pass over Python, where nothing else need vouch for it.
    pub fn unaided(&self, source: &[u8]) -> Option<Polished> {
        let Target::Python(version) = self.target else {
            return None;
        };
        (self.options.is_quick() && self.packers.is_empty())
            .then(|| python::shrink(source, version, &self.options, &Gate::open(false)).ok())?
            .filter(|shrunk| shrunk.surely_compiles)
            .map(|shrunk| Polished::plain(shrunk, Vec::new()))
    }

    pub fn size(&self, code: &[u8]) -> usize {
        self.options.score.of(code)
    }

    /// Shrinks and packs `source`, never to more than it was. `None` if no form of it is accepted.
    /// `unpacks` is asked of a packing before `accept` is.
    pub fn polish(
        &self,
        path: &Path,
        source: &[u8],
        accept: Accept,
        unpacks: &dyn Fn(&Packed) -> Result<bool>,
    ) -> Result<Option<Polished>> {
        let shrink = |gate: &Gate| {
            shrink(self.target, source, &self.options, gate).map_err(|error| error.in_file(path))
        };
        let mut banned = Banned::default();
        let mut best = shrink_until_accepted(shrink, false, accept, &mut banned)?;
        if self.bold {
            let bold = shrink_until_accepted(shrink, true, accept, &mut banned)?;
            best = best
                .into_iter()
                .chain(bold)
                .min_by_key(|shrunk| self.size(&shrunk.code));
        }
        let shrunk = match best.filter(|shrunk| self.size(&shrunk.code) <= self.size(source)) {
            Some(shrunk) => shrunk,
            None if accept(source)? => Shrunk::unchanged(source),
            None => return Ok(None),
        };

        let mut polished = Polished::plain(shrunk, banned.rewrites());
        if let Target::Python(version) = self.target {
            let allowed = |site: Site| (self.bold || !site.rewrite.bold) && banned.allows(site);
            let packing = Packing {
                options: &self.options,
                version,
                source,
                allowed: &allowed,
                accept,
                unpacks,
            };
            packing.improve(&mut polished, &self.packers)?;
        }
        Ok(Some(polished))
    }
}

fn shrink(
    target: Target,
    source: &[u8],
    options: &Options,
    gate: &Gate,
) -> Result<Shrunk, SourceError> {
    match target {
        Target::Python(version) => python::shrink(source, version, options, gate),
        Target::Rust(edition, compiler) => rust::shrink(source, edition, options, gate, compiler),
    }
}
