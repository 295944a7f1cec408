//! The places in a golfer's own text where a rule saves something.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use crate::core::golfer::Golfer;
use crate::core::problem::{Problem, Watcher};
use crate::core::rule::Move;
use crate::core::search::Shrinker;
use crate::core::shrink::{Gate, Options};
use crate::core::source::{Score, decode_text};
use crate::host::languages::Workbench;
use crate::host::minimise::{Grounds, Request};
use crate::host::oracle::CaseOracle;
use crate::host::sieve::CaseSieve;

/// Each move is checked against the whole file, so the work grows with the square of its size.
const LARGEST_SOURCE: usize = 64 << 10;

pub struct Hint {
    pub edit: Move,
    pub saves: usize,
}

pub struct Hints {
    /// The source, with `\n` for every line end. Edits refer to this.
    pub text: String,
    /// In the order of the source. They are alternatives where they overlap.
    pub hints: Vec<Hint>,
    /// How many cases each has passed.
    pub cases: usize,
}

impl Hint {
    /// From the start of its first edit to the end of its last.
    pub fn span(&self) -> Range<usize> {
        let edits = &self.edit.edits;
        edits[0].0.start..edits[edits.len() - 1].0.end
    }

    /// What takes the place of [`Self::span`].
    pub fn replacement(&self, text: &str) -> String {
        let (changed, span) = (self.edit.apply(text), self.span());
        changed[span.start..changed.len() - (text.len() - span.end)].to_owned()
    }

    /// Another way to do what `other` does.
    fn rivals(&self, other: &Self) -> bool {
        let (own, others) = (self.span(), other.span());
        own == others
            || self.edit.rule == other.edit.rule && own.start < others.end && others.start < own.end
    }
}

pub fn hints(request: &Request, grounds: &Grounds, watcher: &dyn Watcher) -> Result<Hints> {
    let (judge, file) = (grounds.judge(), grounds.file);
    ensure!(
        file.code.len() <= LARGEST_SOURCE,
        "{}: hints are for sources of up to {} KiB; `golf min --explain` takes larger ones",
        file.path.display(),
        LARGEST_SOURCE >> 10
    );
    let text = decode_text(&file.code).map_err(|error| error.in_file(&file.path))?;
    let (Workbench { language, compiler }, options) = request.workbench(grounds)?;
    let options = Options {
        verified: false,
        only_gains: true,
        ..options
    };
    if let Some(error) = compiler.syntax_error(&file.code)? {
        return Err(error.in_file(&file.path));
    }
    let unchanged = Gate::filtered(false, &|_| false);
    (language.sketch(&file.code, &options, &unchanged))
        .map_err(|error| error.in_file(&file.path))?;
    let cases = grounds.cases(watcher)?;
    let problem = (cases.as_ref()).map(|it| Problem::new(it, watcher, options.score));

    let has_crlf = file.code.windows(2).any(|pair| pair == b"\r\n");
    let size = |text: &str| size_as_saved(text, options.score, has_crlf);
    let price = |edit: Move| {
        let saves = size(&text).checked_sub(size(&edit.apply(&text)))?;
        (saves > 0 && !options.skipped.iter().any(|name| name == edit.rule.name))
            .then_some(Hint { edit, saves })
    };
    let mut moves = language.moves(&text, &options, request.bold);
    if let (Some(budget), Some(cases), Some(problem)) = (request.search, &cases, &problem) {
        (cases.can_vouch_for_search()).with_context(|| file.path.display().to_string())?;
        let shrinker = Shrinker {
            language: &*language,
            options: Options {
                verified: true,
                ..options.clone()
            },
            bold: true,
            skipped: request.skipped,
        };
        let sieve = CaseSieve::new(cases, &file.code, false)?;
        moves.extend(Golfer::new(&shrinker, problem, &sieve, budget).hints(&text)?);
    }
    let mut offered: Vec<Hint> = moves.into_iter().filter_map(price).collect();
    offered.sort_by_key(|hint| (std::cmp::Reverse(hint.saves), hint.edit.rule.bold));

    let passes = |hint: &Hint| {
        let code = hint.edit.apply(&text).into_bytes();
        // Rust's moves have met its compiler, and Python's have been parsed back.
        let runs = problem.as_ref().map_or(Ok(true), |it| it.accepts(&code))?;
        Ok(runs && (judge.objection(&code).is_none() || judge.objection(&file.code).is_some()))
    };
    // A hint is run only once all its better rivals have failed.
    let mut hints: Vec<Hint> = Vec::new();
    while !offered.is_empty() {
        let (mut best, mut waiting) = (Vec::<Hint>::new(), Vec::new());
        for hint in offered {
            let is_best = !best.iter().any(|better| better.rivals(&hint));
            if is_best { &mut best } else { &mut waiting }.push(hint);
        }
        let passed: Vec<bool> = best.par_iter().map(passes).collect::<Result<_>>()?;
        hints.extend(
            best.into_iter()
                .zip(passed)
                .filter_map(|(hint, passed)| passed.then_some(hint)),
        );
        waiting.retain(|hint| !hints.iter().any(|better| better.rivals(hint)));
        offered = waiting;
    }
    hints.sort_by_key(|hint| hint.span().start);
    let cases = cases.as_ref().map_or(0, CaseOracle::count);
    Ok(Hints { text, hints, cases })
}

fn size_as_saved(text: &str, score: Score, has_crlf: bool) -> usize {
    score.of(text.as_bytes())
        + if has_crlf {
            text.matches('\n').count()
        } else {
            0
        }
}
