//! From one file of a user's to its smallest accepted form.

mod grounds;
mod plan;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

pub use grounds::{Flags, Grounds};
pub use plan::{Task, importer_of, plan};

use crate::core::golfer::Budget;
use crate::core::problem::{Oracle, Problem, ROUNDS, Watcher};
use crate::core::search::{Accept, Polished, Shrinker};
use crate::core::shrink::Options;
use crate::host::files;
use crate::host::hole::SourceFile;
use crate::host::judge::Judge;
use crate::host::languages::{Compiler, Wishes, Workbench};
use crate::host::oracle::{CaseOracle, TestOracle};
use crate::host::search::search;

/// The time of a search has room for at least twice this many screens.
const SCREENS_IN_A_SEARCH: f64 = 80.0;

#[derive(Clone)]
pub struct Request<'a> {
    pub wishes: Wishes,
    pub options: Options,
    pub bold: bool,
    pub skipped: &'a [String],
    /// Whether a candidate suits the place where it will run.
    pub admits: Accept<'a>,
    pub search: Option<Budget>,
}

impl Request<'_> {
    /// The file's language, and the options with all that its judge and its folder add.
    pub fn workbench<'a>(&self, grounds: &'a Grounds) -> Result<(Workbench<'a>, Options)> {
        let judge = grounds.judge();
        let mut options = Options {
            verified: grounds.has_evidence(),
            trims_lines: judge.rules.trims_lines(),
            ..self.options.clone()
        };
        options
            .entry_points
            .extend(judge.rules.judge.entry_points());
        let wishes = Wishes {
            python: self
                .wishes
                .python
                .or(grounds.hole().and_then(|hole| hole.manifest.python)),
            ..self.wishes
        };
        let runs = (grounds.has_cases(), grounds.flags.test.is_some());
        let workbench = Workbench::for_file(judge, wishes, grounds.file, &mut options, runs)?;
        Ok((workbench, options))
    }
}

/// What a result has been through.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    pub cases: usize,
    /// Cases that nothing was fitted to.
    pub unseen: usize,
    /// How many programs a search ran.
    pub candidates: usize,
    /// A test that is known to run the candidate.
    pub tested: bool,
}

pub struct Minimised {
    pub polished: Polished,
    pub evidence: Evidence,
}

pub fn minimise(
    request: &Request,
    grounds: &Grounds,
    destination: Option<&Path>,
    watcher: &dyn Watcher,
) -> Result<Minimised> {
    let (judge, file, test) = (grounds.judge(), grounds.file, grounds.flags.test);
    let (path, source) = (&file.path, &file.code);
    let (Workbench { language, compiler }, options) = request.workbench(grounds)?;
    let mut shrinker = Shrinker {
        language: &*language,
        options,
        bold: request.bold,
        skipped: request.skipped,
    };
    if let Some(polished) = shrinker.unaided(source)
        && judge.objection(polished.code()).is_none()
        && (request.admits)(polished.code())?
    {
        warn_if_gutted(&shrinker, file, &polished, watcher);
        let evidence = Evidence::default();
        return Ok(Minimised { polished, evidence });
    }
    if let Some(error) = compiler.syntax_error(source)? {
        return Err(shrinker.sketch(source).err().unwrap_or(error).in_file(path));
    }

    let mut cases = grounds.cases(watcher)?;
    if let Some(budget) = request.search {
        let ready = cases.map(|it| it.for_search(budget.seed)).transpose();
        cases = ready.with_context(|| path.display().to_string())?;
        // So far the original has run on every case, twice or so.
        if let Some((since, length)) = budget.time {
            let share = length.div_duration_f64(since.elapsed()) / SCREENS_IN_A_SEARCH;
            cases = cases.map(|it| it.screening(share));
        }
    }
    let checks = Checks {
        judge,
        admits: request.admits,
        needs_shebang: source.starts_with(b"#!/") && destination.is_some_and(files::is_executable),
        compiler,
        cases,
        test: test.map(|it| TestOracle::record(it, file)).transpose()?,
    };
    let tested = checks.test_runs_candidates(&shrinker, file, watcher)?;
    shrinker.options.verified = tested || checks.cases.is_some();

    watcher.stage("shrinking", 0);
    let problem = Problem::new(&checks, watcher, shrinker.options.score);
    let accept = |code: &[u8]| problem.accepts(code);
    let mut has_proposed = false;
    let solved = problem.solve(|| {
        let mut polished = shrinker.climb(path, source, &accept)?;
        // What a test needs by name is an entry point, and must keep working as a whole.
        if let Some(first) = polished.as_ref().filter(|_| checks.test.is_some())
            && let Some(careful) = keeping_what_was_needed(&shrinker, source, first)
        {
            let backed_out = first.backed_out.clone();
            polished =
                (careful.climb(path, source, &accept)?).map(|it| Polished { backed_out, ..it });
        }
        has_proposed = polished.is_some();
        Ok(polished)
    })?;
    let name = path.display();
    let mut polished = match (solved, judge.objection(source)) {
        (Some(polished), _) => polished,
        (None, Some(objection)) => bail!("{name}: {objection}"),
        _ if has_proposed => bail!("{name}: {ROUNDS} results in a row failed unseen cases"),
        _ => {
            bail!("{name}: the original is not deterministic: it passed at first, and then failed")
        }
    };
    warn_if_gutted(&shrinker, file, &polished, watcher);
    let cases = checks.cases.as_ref();
    let mut evidence = Evidence {
        cases: cases.map_or(0, CaseOracle::count),
        unseen: cases.map_or(0, CaseOracle::unseen_count),
        candidates: 0,
        tested,
    };
    if let Some((budget, cases)) = request.search.zip(cases) {
        let golfed = search(&shrinker, (&problem, cases), source, polished, budget)?;
        (polished, evidence.candidates) = (golfed.polished, golfed.candidates);
        evidence.unseen = golfed.unseen.unwrap_or(evidence.unseen);
    }
    Ok(Minimised { polished, evidence })
}

/// If rewrites had to be backed out, a shrinker to which the definitions that kept their names are
/// entry points. Else one that the test never calls could have been emptied.
fn keeping_what_was_needed<'a>(
    shrinker: &Shrinker<'a>,
    source: &[u8],
    polished: &Polished,
) -> Option<Shrinker<'a>> {
    if polished.backed_out.is_empty() || shrinker.options.library {
        return None;
    }
    let survivors = shrinker.language.definitions(&polished.shrunk.code);
    let mut needed = shrinker.language.definitions(source);
    needed.retain(|name| survivors.contains(name) && !shrinker.options.entry_points.contains(name));
    let mut careful = shrinker.clone();
    (!needed.is_empty()).then(|| {
        careful.options.entry_points.extend(needed);
        careful
    })
}

/// A library that is taken for a program has nothing that is used.
fn warn_if_gutted(shrinker: &Shrinker, file: &SourceFile, result: &Polished, to: &dyn Watcher) {
    let (language, code) = (shrinker.language, &result.shrunk.code);
    let is_unused = |name: &String| {
        let words = file
            .code
            .split(|it| it.is_ascii() && *it != b'_' && !it.is_ascii_alphanumeric());
        name != "main" && words.filter(|word| *word == name.as_bytes()).count() == 1
    };
    let lines = || code.split(|byte| *byte == b'\n');
    let loss = if lines().all(|line| line.is_empty() || line.starts_with(b"#!")) {
        "is empty"
    } else if !shrinker.options.library
        && language.definitions(code).is_empty()
        && language.definitions(&file.code).iter().any(is_unused)
    {
        "has lost every definition"
    } else {
        return;
    };
    if !file.code.trim_ascii().is_empty() && !shrinker.options.library {
        to.warn(&format!(
            "{}: the result {loss}, since the program itself does not use them; \
             --library keeps what importers can see, and --keep NAME one entry point",
            file.path.display()
        ));
    }
}

/// All that a candidate of `min` must pass.
struct Checks<'a> {
    judge: Judge<'a>,
    admits: Accept<'a>,
    needs_shebang: bool,
    compiler: Compiler<'a>,
    cases: Option<CaseOracle<'a>>,
    test: Option<TestOracle<'a>>,
}

impl Checks<'_> {
    fn test_runs_candidates(
        &self,
        shrinker: &Shrinker,
        file: &SourceFile,
        watcher: &dyn Watcher,
    ) -> Result<bool> {
        let Some(test) = &self.test else {
            return Ok(false);
        };
        let broken = shrinker.language.sabotaged(&file.code);
        if !test.screen(&broken.unwrap_or_default())? {
            return Ok(true);
        }
        let fault = format!(
            "{}: --test accepts a candidate that cannot run, so it verifies nothing; \
             make it run the file at `{{}}`, and not the original",
            file.path.display()
        );
        ensure!(
            !shrinker.bold || self.cases.is_some(),
            "{fault}\n--bold needs a test that does"
        );
        watcher.warn(&fault);
        Ok(false)
    }
}

impl Oracle for Checks<'_> {
    fn screen(&self, code: &[u8]) -> Result<bool> {
        if self.needs_shebang && !code.starts_with(b"#!") || !(self.admits)(code)? {
            return Ok(false);
        }
        let runs = match &self.cases {
            Some(cases) => {
                cases.screen(code)? && self.judge.passes_cold(code, &cases.known()[0])?
            }
            None => self.compiler.takes(code)?,
        };
        Ok(runs
            && self.judge.objection(code).is_none()
            && self.test.as_ref().map_or(Ok(true), |it| it.screen(code))?)
    }

    fn confirm(&self, code: &[u8]) -> Result<bool> {
        self.cases.as_ref().map_or(Ok(true), |it| it.confirm(code))
    }

    fn certify(&self, code: &[u8]) -> Result<Option<usize>> {
        self.cases
            .as_ref()
            .map_or(Ok(Some(0)), |it| it.certify(code))
    }

    fn has_unseen_cases(&self) -> bool {
        self.cases.as_ref().is_some_and(Oracle::has_unseen_cases)
    }
}
