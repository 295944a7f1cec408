//! The way from a source to its smallest accepted form, which `gen` and `min` share.

use std::path::Path;

use anyhow::Result;

use super::Accept;
use super::back_out::{Banned, shrink_until_accepted};
use crate::core::language::{Language, Packing};
use crate::core::rule::RuleId;
use crate::core::shrink::{Gate, Options, Shrunk, Site};
use crate::core::source::SourceError;

#[derive(Clone)]
pub struct Shrinker<'a> {
    pub language: &'a dyn Language,
    pub options: Options,
    pub bold: bool,
    /// The ids of the rules that are turned off.
    pub skipped: &'a [String],
}

#[derive(Clone, Debug)]
pub struct Polished {
    pub shrunk: Shrunk,
    /// Each packer that was asked, with its size or, where that was hopeless, an estimate.
    pub packings: Vec<(&'static str, usize)>,
    /// The smallest accepted packing and its packer, where that beats the plain code.
    pub packed: Option<(&'static str, Vec<u8>)>,
    /// Rewrites that failed at some place, and were left out there.
    pub backed_out: Vec<RuleId>,
}

impl Polished {
    pub fn plain(shrunk: Shrunk) -> Self {
        Self {
            shrunk,
            packings: Vec::new(),
            packed: None,
            backed_out: Vec::new(),
        }
    }

    pub fn code(&self) -> &[u8] {
        self.packed
            .as_ref()
            .map_or(&self.shrunk.code, |(_, code)| code)
    }
}

impl AsRef<[u8]> for Polished {
    fn as_ref(&self) -> &[u8] {
        self.code()
    }
}

impl Shrinker<'_> {
    /// One safe pass with no search and no compiler, and the size that it may come to when packed.
    pub fn sketch(&self, source: &[u8]) -> Result<(Vec<u8>, usize), SourceError> {
        let options = Options {
            effort: 0,
            unexplained: true,
            ..self.options.clone()
        };
        let is_on = |site| self.is_on(site);
        let gate = Gate::filtered(false, &is_on);
        let code = self.language.sketch(source, &options, &gate)?.code;
        let size = self.language.estimate(source, &code, &options);
        Ok((code, size))
    }

    /// The result of a quick pass, where nothing else need vouch for it.
    pub fn unaided(&self, source: &[u8]) -> Option<Polished> {
        if !self.options.is_quick() || self.language.packs() {
            return None;
        }
        let is_on = |site| self.is_on(site);
        let gate = Gate::filtered(false, &is_on);
        let shrunk = self.language.sketch(source, &self.options, &gate).ok()?;
        shrunk.surely_compiles.then(|| Polished::plain(shrunk))
    }

    pub fn size(&self, code: &[u8]) -> usize {
        self.options.score.of(code)
    }

    pub fn is_on(&self, site: Site) -> bool {
        self.skipped.iter().all(|id| id != site.rewrite.name)
    }

    /// Polishes at rising efforts, so that a long search has a result to give on Ctrl-C.
    pub fn climb(&self, path: &Path, source: &[u8], accept: Accept) -> Result<Option<Polished>> {
        let efforts = std::iter::successors(Some(self.options.effort), |effort| {
            (*effort > 1).then(|| effort.div_ceil(4))
        });
        let mut rung = self.clone();
        let mut results = Vec::new();
        for effort in efforts.collect::<Vec<_>>().into_iter().rev() {
            rung.options.effort = effort;
            results.extend(rung.polish(path, source, accept)?);
        }
        Ok(results.into_iter().min_by_key(|it| self.size(it.code())))
    }

    /// Shrinks and packs `source`, never to more than it was. `None` if no form of it is accepted.
    pub fn polish(&self, path: &Path, source: &[u8], accept: Accept) -> Result<Option<Polished>> {
        let mut banned = Banned::with_rules(self.skipped);
        let Some(mut polished) = self.shrink(path, source, accept, &mut banned)? else {
            return Ok(None);
        };
        let packing = Packing {
            options: &self.options,
            source,
            allowed: &|site| (self.bold || !site.rewrite.bold) && banned.allows(site),
            accept,
        };
        self.language.pack(&packing, &mut polished)?;
        Ok(Some(polished))
    }

    /// The same, with no packing.
    pub fn plain(&self, path: &Path, source: &[u8], accept: Accept) -> Result<Option<Polished>> {
        self.shrink(path, source, accept, &mut Banned::with_rules(self.skipped))
    }

    fn shrink(
        &self,
        path: &Path,
        source: &[u8],
        accept: Accept,
        banned: &mut Banned,
    ) -> Result<Option<Polished>> {
        let shrink = |gate: &Gate| {
            let shrunk = self.language.shrink(source, &self.options, gate);
            shrunk.map_err(|error| error.in_file(path))
        };
        let mut best = shrink_until_accepted(shrink, false, accept, banned)?;
        if self.bold {
            let bold = shrink_until_accepted(shrink, true, accept, banned)?;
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
        Ok(Some(Polished {
            backed_out: banned.rewrites(),
            ..Polished::plain(shrunk)
        }))
    }
}
