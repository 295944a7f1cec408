//! Packs shrunk Python, where that measures smaller and is accepted.

use anyhow::Result;

use super::{Accept, Polished};
use crate::core::shrink::{Options, Site};
use crate::lang::python::Version;
use crate::lang::python::pack::{self, Packed, Packer};

/// A packer's search takes seconds, and seldom beats its estimate by more than this part of it.
const HOPE: usize = 8;

pub struct Packing<'a> {
    pub options: &'a Options,
    pub version: Version,
    /// Before any rewrite, since some that shorten it make it pack worse.
    pub source: &'a [u8],
    pub allowed: &'a (dyn Fn(Site) -> bool + Sync),
    pub accept: Accept<'a>,
    pub unpacks: &'a dyn Fn(&Packed) -> Result<bool>,
}

impl Packing<'_> {
    /// Tries the packers from the most promising down.
    pub fn improve(&self, polished: &mut Polished, packers: &[Packer]) -> Result<()> {
        let plain = polished.shrunk.code.clone();
        let mut estimates: Vec<_> = packers
            .iter()
            .map(|&packer| (packer, pack::estimate(&plain, packer)))
            .collect();
        estimates.sort_by_key(|&(_, estimate)| estimate);
        for (packer, estimate) in estimates {
            let to_beat = self.options.score.of(polished.code());
            let is_hopeful = estimate - estimate / HOPE < to_beat;
            let packed = if is_hopeful {
                self.accepted(packer, &plain, to_beat)?
            } else {
                None
            };
            polished.packings.push((
                packer,
                packed
                    .as_ref()
                    .map_or(estimate, |code| self.options.score.of(code)),
            ));
            polished.packed = packed.map(|code| (packer, code)).or(polished.packed.take());
        }
        Ok(())
    }

    fn accepted(&self, packer: Packer, plain: &[u8], to_beat: usize) -> Result<Option<Vec<u8>>> {
        let is_deflate = packer == Packer::Deflate;
        let forms = [
            pack::shrink_for_packing(
                self.source,
                packer,
                self.version,
                self.options,
                self.allowed,
            ),
            is_deflate
                .then(|| pack::only_renamed(self.source, self.version, self.options))
                .flatten(),
        ];
        let best = forms
            .into_iter()
            .flatten()
            .min_by_key(|code| pack::estimate(code, packer));
        let tailored = match best {
            Some(code)
                if pack::estimate(&code, packer) < pack::estimate(plain, packer)
                    && (self.accept)(&code)? =>
            {
                code
            }
            _ => plain.to_vec(),
        };
        // The search renames and respells, so if its result is refused the code is packed as it is.
        let as_it_is = Options {
            effort: 0,
            ..self.options.clone()
        };
        for (code, options) in [(&tailored[..], self.options), (plain, &as_it_is)] {
            let packed = pack::pack(code, packer, self.version, options);
            let Some(packed) = packed.filter(|packed| options.score.of(&packed.code) < to_beat)
            else {
                break;
            };
            if (self.unpacks)(&packed)? && (self.accept)(&packed.code)? {
                return Ok(Some(packed.code));
            }
        }
        Ok(None)
    }
}
