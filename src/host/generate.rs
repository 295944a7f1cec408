//! From a hole's templates in one language to the smallest program that passes, and its storing.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use crate::core::golfer::Budget;
use crate::core::problem::{Oracle, Problem, Watcher};
use crate::core::search::{Entrant, Shrinker, Standings, Tournament, Winner};
use crate::core::shrink::Options;
use crate::core::source::{Score, decode_text};
use crate::core::template::Template;
use crate::host::files;
use crate::host::hole::{Hole, SourceFile, Suite};
use crate::host::judge::{Failure, Judge, Verdict};
use crate::host::languages::{Wishes, Workbench};
use crate::host::minimise::{Evidence, Request};
use crate::host::oracle::CaseOracle;
use crate::host::search::search;

/// One hole in one language, ready to be searched.
pub struct Generation<'a> {
    workbench: Workbench<'a>,
    oracle: CaseOracle<'a>,
    options: Options,
    skipped: &'a [String],
    search: Option<Budget>,
    entrants: Vec<Entrant>,
}

impl<'a> Generation<'a> {
    pub fn prepare(
        judge: Judge<'a>,
        suite: Suite<'a>,
        templates: &[&SourceFile],
        Request {
            wishes,
            options,
            skipped,
            search,
            ..
        }: Request<'a>,
        watcher: &dyn Watcher,
    ) -> Result<Self> {
        let python = suite.hole.manifest.python;
        let workbench = Workbench::new(judge, Wishes { python, ..wishes })?;
        watcher.stage("gathering cases", 0);
        let supply = move |count, seed| suite.fresh(count, seed);
        let supply = suite.makes_fresh_cases().then(|| Box::new(supply) as _);
        let mut oracle = CaseOracle::new(judge, suite.cases(0, 1)?, supply);
        if let Some(budget) = search {
            oracle = (oracle.for_search(budget.seed))
                .with_context(|| format!("hole `{}`", suite.hole.name))?;
        }
        let mut generation = Self {
            search,
            workbench,
            oracle,
            options: Options {
                entry_points: judge.rules.judge.entry_points(),
                may_crash: judge.rules.judge.ignores_exit_status(),
                trims_lines: judge.rules.trims_lines(),
                verified: true,
                ..options
            },
            skipped,
            entrants: Vec::new(),
        };
        let shrinker = generation.shrinker();
        let entrants = templates.iter().map(|file| entrant(file, &shrinker));
        generation.entrants = entrants.collect::<Result<_>>()?;
        Ok(generation)
    }

    fn shrinker(&self) -> Shrinker<'_> {
        Shrinker {
            language: &*self.workbench.language,
            options: self.options.clone(),
            bold: self.oracle.can_vouch_for_bold(),
            skipped: self.skipped,
        }
    }

    pub fn run(
        &self,
        watcher: &dyn Watcher,
    ) -> Result<(Standings<'_>, Option<Winner<'_>>, Evidence)> {
        let shrinker = &self.shrinker();
        let problem = &Problem::new(&self.oracle, watcher, self.options.score);
        let tournament = Tournament {
            entrants: &self.entrants,
            shrinker,
            problem,
        };
        let variants = self.entrants.iter().map(|it| it.variants_tried(shrinker));
        let variants = variants.sum();
        let mut standings = Standings::new();
        let mut winner = problem.solve(|| {
            watcher.stage("trying variants", variants);
            standings = tournament.heats()?;
            watcher.stage("shrinking the smallest", 0);
            tournament.finals(&standings)
        })?;
        let mut evidence = Evidence::default();
        if let Some((budget, winner)) = self.search.zip(winner.as_mut()) {
            let source = winner.entrant.template.render(&winner.picks);
            let start = winner.polished.clone();
            let golfed = search(
                shrinker,
                (problem, &self.oracle),
                source.as_bytes(),
                start,
                budget,
            )?;
            (winner.polished, evidence.candidates) = (golfed.polished, golfed.candidates);
            evidence.cases = self.oracle.count();
            evidence.unseen = golfed.unseen.unwrap_or(self.oracle.unseen_count());
        }
        Ok((standings, winner, evidence))
    }

    pub fn verdicts(&self, standings: &Standings, watcher: &dyn Watcher) -> Result<Vec<Verdict>> {
        watcher.stage("judging every variant", standings.len());
        let verdicts = standings.par_iter().map(|(_, trial)| {
            watcher.advance(1);
            self.oracle.verdict(&trial.code)
        });
        verdicts.collect()
    }

    pub fn failure_of(&self, code: &[u8]) -> Result<Option<Failure>> {
        self.oracle.judge.check(code, &self.oracle.known())
    }

    /// Where the program goes in a hole's `folder`, and what must not be lost there.
    pub fn shelf(&self, hole: &Hole, folder: &Path) -> Result<Shelf> {
        let (lang, score) = (self.oracle.judge.lang, self.options.score);
        let solutions = folder.join("solutions");
        let generated = solutions.join(format!("generated.{lang}"));
        let best = solutions.join(hole.best_name(lang, score));
        let passing = |path: &Path| -> Result<Option<Vec<u8>>> {
            let code = path.is_file().then(|| files::read(path)).transpose()?;
            Ok(match code {
                Some(code) if self.oracle.screen(&code)? => Some(code),
                _ => None,
            })
        };
        let best_size = passing(&best)?.map_or(usize::MAX, |code| score.of(&code));
        Ok(Shelf {
            old: passing(&generated)?,
            best: (best, best_size),
            budget: (hole.budget_for(&generated, lang)).map(|budget| (budget, hole.manifest.score)),
            generated,
            score,
        })
    }
}

/// A hole's `solutions/generated.*`.
#[derive(Clone)]
pub struct Shelf {
    pub generated: PathBuf,
    /// What is there now, if it passes.
    old: Option<Vec<u8>>,
    /// `solutions/best.*`, and its size if it passes.
    best: (PathBuf, usize),
    /// With what it counts.
    budget: Option<(usize, Score)>,
    score: Score,
}

pub enum Stored {
    OverBudget,
    Written,
    /// It replaced a shorter solution, which is now at this path.
    Displaced(PathBuf),
}

impl Shelf {
    pub fn is_bettered_by(&self, code: &[u8]) -> bool {
        let is_longer = |old: &Vec<u8>| self.score.of(old) > self.score.of(code);
        self.old.as_ref().is_none_or(is_longer)
    }

    pub fn store(&self, code: &[u8]) -> Result<Stored> {
        if self
            .budget
            .is_some_and(|(budget, unit)| unit.of(code) > budget)
        {
            return Ok(Stored::OverBudget);
        }
        let (best, best_size) = &self.best;
        let shorter = (self.old.as_deref()).filter(|old| self.score.of(old) < self.score.of(code));
        if let Some(old) = shorter.filter(|old| self.score.of(old) < *best_size) {
            files::write(best, old)?;
        }
        files::write(&self.generated, code)?;
        Ok(shorter.map_or(Stored::Written, |_| Stored::Displaced(best.clone())))
    }
}

/// Some variants may fail to parse, but a template in which none does has a mistake.
fn entrant(file: &SourceFile, shrinker: &Shrinker) -> Result<Entrant> {
    let template = decode_text(&file.code)
        .and_then(Template::parse)
        .map_err(|error| error.in_file(&file.path))?;
    let entrant = Entrant {
        path: file.path.clone(),
        template,
    };
    let template = &entrant.template;
    let sketch = |picks: &[usize]| shrinker.sketch(template.render(picks).as_bytes());
    if let Err(error) = sketch(&template.first()) {
        let error = template
            .locate(&template.first(), error)
            .in_file(&file.path);
        ensure!(
            template
                .variants()
                .take(entrant.variants_tried(shrinker))
                .any(|picks| sketch(&picks).is_ok()),
            error
        );
    }
    Ok(entrant)
}
