//! Chooses the packing of shrunk Python that measures smallest and is accepted.

use anyhow::Result;

use super::Python;
use super::driver::RENAME;
use super::pack::{self, Packer};
use crate::core::language::Packing;
use crate::core::search::Polished;
use crate::core::shrink::{Options, Site};

/// A packer's search takes seconds, and seldom beats its estimate by more than this part of it.
const HOPE: usize = 8;

/// Tries the packers from the most promising down.
pub fn improve(python: &Python, job: &Packing, polished: &mut Polished) -> Result<()> {
    let size = |code: &[u8]| job.options.score.of(code);
    let plain = polished.shrunk.code.clone();
    let estimate = |&packer: &Packer| (packer, pack::estimate(&plain, packer));
    let mut estimates: Vec<_> = python.packers.iter().map(estimate).collect();
    estimates.sort_by_key(|&(_, estimate)| estimate);
    for (packer, estimate) in estimates {
        let to_beat = size(polished.code());
        let is_hopeful = estimate - estimate / HOPE < to_beat;
        let packed = if is_hopeful {
            accepted(python, job, packer, &plain, to_beat)?
        } else {
            None
        };
        let measured = packed.as_deref().map_or(estimate, size);
        polished.packings.push((packer.name(), measured));
        if let Some(code) = packed {
            polished.packed = Some((packer.name(), code));
        }
    }
    Ok(())
}

fn accepted(
    python: &Python,
    job: &Packing,
    packer: Packer,
    plain: &[u8],
    to_beat: usize,
) -> Result<Option<Vec<u8>>> {
    let version = python.version;
    let may_rename = (job.allowed)(Site {
        rewrite: RENAME,
        place: 0,
    });
    let forms = [
        pack::shrink_for_packing(job.source, packer, version, job.options, job.allowed),
        (packer.deflates() && may_rename)
            .then(|| pack::only_renamed(job.source, version, job.options))
            .flatten(),
    ];
    let estimate = |code: &[u8]| pack::estimate(code, packer);
    let best = match forms.into_iter().flatten().min_by_key(|it| estimate(it)) {
        Some(code) if estimate(&code) < estimate(plain) && (job.accept)(&code)? => code,
        _ => plain.to_vec(),
    };
    // Code that was written to be packed has names and repeats that any rewrite would spoil.
    let may_keep = packer.deflates() && !job.options.no_warnings;
    let written = may_keep
        .then(|| pack::as_written(job.source, version))
        .flatten()
        .filter(|code| *code != best && estimate(code) <= estimate(&best));
    // The search renames and respells, so if its result is refused the code is packed as it is.
    let as_it_is = Options {
        effort: 0,
        ..job.options.clone()
    };
    let attempts = [(&best[..], job.options), (plain, &as_it_is)];
    for (code, options) in attempts.into_iter().skip(usize::from(!may_rename)) {
        let tuned = written.as_deref().filter(|_| options.effort > 0);
        let packings = [code]
            .into_iter()
            .chain(tuned)
            .filter_map(|code| pack::pack(code, packer, version, options));
        let packed = packings.min_by_key(|it| options.score.of(&it.code));
        let Some(packed) = packed.filter(|it| options.score.of(&it.code) < to_beat) else {
            break;
        };
        let unpacks = python.interpreter.map_or(Ok(true), |interpreter| {
            interpreter.hands_to_exec(&packed.code, &packed.payload)
        })?;
        if unpacks && (job.accept)(&packed.code)? {
            return Ok(Some(packed.code));
        }
    }
    Ok(None)
}
