//! From a hole's templates to the one program that `gen` emits.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;

use super::variants::{Exploration, Trial};
use super::{Accept, Polished, Shrinker};
use crate::core::problem::Problem;
use crate::core::template::{Picks, Template};

pub struct Entrant {
    pub path: PathBuf,
    pub template: Template,
}

impl Entrant {
    /// At most how many of its variants a search measures.
    pub fn variants_tried(&self, shrinker: &Shrinker) -> usize {
        self.template
            .variants()
            .take(budget(shrinker).max(1))
            .count()
    }
}

pub struct Tournament<'a, 'search> {
    pub entrants: &'a [Entrant],
    pub shrinker: &'search Shrinker<'search>,
    pub problem: &'search Problem<'search>,
}

pub struct Winner<'a> {
    pub entrant: &'a Entrant,
    pub picks: Picks,
    pub polished: Polished,
}

impl AsRef<[u8]> for Winner<'_> {
    fn as_ref(&self) -> &[u8] {
        self.polished.code()
    }
}

/// Variants with their templates, smallest first.
pub type Standings<'a> = Vec<(&'a Entrant, Trial)>;

impl<'a> Tournament<'a, '_> {
    /// Sketches the variants, and judges enough of them to know the smallest that passes.
    pub fn heats(&self) -> Result<Standings<'a>> {
        let mut standings = Standings::new();
        for entrant in self.entrants {
            let template = &entrant.template;
            let measure = |picks: Picks| {
                self.problem.watcher.advance(1);
                let source = template.render(&picks).into_bytes();
                match self.shrinker.sketch(&source) {
                    Ok((code, size)) => Trial {
                        picks,
                        code,
                        size,
                        verdict: None,
                    },
                    Err(_) => Trial {
                        picks,
                        size: source.len(),
                        code: source,
                        verdict: Some(false),
                    },
                }
            };
            let to_beat = standings
                .iter()
                .filter(|(_, trial)| trial.passed())
                .map(|(_, trial)| trial.size)
                .min();
            let judge = |trial: &Trial| self.problem.accepts(&trial.code);
            let exploration = Exploration {
                template,
                budget: budget(self.shrinker),
                to_beat: to_beat.unwrap_or(usize::MAX),
                measure: &measure,
                judge: &judge,
            };
            standings.extend(exploration.run()?.into_iter().map(|trial| (entrant, trial)));
        }
        standings.sort_by_key(|(_, trial)| trial.size);
        Ok(standings)
    }

    /// Gives the leading variants the full search. `None` if no variant passes.
    pub fn finals(&self, standings: &Standings<'a>) -> Result<Option<Winner<'a>>> {
        let accept = |code: &[u8]| self.problem.accepts(code);
        let polish =
            |entrant: &'a Entrant, picks: &Picks, accept: Accept| -> Result<Option<Winner<'a>>> {
                let polished = self.shrinker.polish(
                    &entrant.path,
                    entrant.template.render(picks).as_bytes(),
                    accept,
                )?;
                Ok(polished.map(|polished| Winner {
                    entrant,
                    picks: picks.clone(),
                    polished,
                }))
            };
        let size = |winner: &Winner| self.shrinker.size(winner.polished.code());

        let mut codes = HashSet::new();
        let hopeful = standings.iter().skip_while(|(_, trial)| !trial.passed());
        let hopeful =
            hopeful.filter(|(_, trial)| trial.verdict != Some(false) && codes.insert(&trial.code));
        let finalists: Vec<_> = hopeful.take(self.finalists()).collect();
        // Judging costs more than shrinking, so each is first shrunk as if all would be accepted.
        let drafts = finalists.par_iter().map(|(entrant, trial)| {
            Ok(polish(entrant, &trial.picks, &|_| Ok(true))?.map(|draft| (draft, trial)))
        });
        let mut drafts: Vec<(Winner, &Trial)> = drafts
            .filter_map(Result::transpose)
            .collect::<Result<_>>()?;
        drafts.sort_by_key(|(draft, _)| size(draft));

        let mut best: Option<Winner> = None;
        for (draft, trial) in drafts {
            if best.as_ref().is_some_and(|best| size(best) <= size(&draft)) {
                break;
            }
            let proven = match () {
                () if accept(draft.polished.code())? => Some(draft),
                () if accept(&trial.code)? => polish(draft.entrant, &draft.picks, &accept)?,
                () => None,
            };
            best = best.into_iter().chain(proven).min_by_key(size);
        }
        // If every sketch failed, a rewrite may be at fault, or may have spelt something forbidden.
        for entrant in self.entrants {
            let first = entrant.template.first();
            let parses = || {
                self.shrinker
                    .sketch(entrant.template.render(&first).as_bytes())
                    .is_ok()
            };
            if best.is_none() && parses() {
                best = polish(entrant, &first, &accept)?;
            }
        }
        Ok(best)
    }

    fn finalists(&self) -> usize {
        // The search on each finalist grows with the effort too.
        let growth = self.shrinker.options.effort.isqrt() as usize;
        (self.shrinker.language.allowance().finalists * growth).max(1)
    }
}

fn budget(shrinker: &Shrinker) -> usize {
    let variants = shrinker.language.allowance().variants;
    variants.saturating_mul(shrinker.options.effort as usize)
}
