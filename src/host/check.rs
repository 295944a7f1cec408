//! Judges the solutions of many holes, and makes a report's row of each.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;

use crate::core::source::Lang;
use crate::core::text::{printf_format, shell_word};
use crate::host::hole::{Case, Hole, Input, Project, Question, SourceFile, Suite, save_case};
use crate::host::judge::{Detail, Failure, Judge, Printed, compact_script};
use crate::host::report::Row;
use crate::host::toolchain::Toolchains;
use crate::host::{files, notice};

/// A longer input is replayed by its seed, or by checking again.
const LONGEST_INLINE_INPUT: usize = 4000;

/// What to check, and how.
pub struct Check<'a> {
    pub project: &'a Project,
    pub toolchains: &'a Toolchains,
    /// Stands in for the holes' solutions.
    pub attempt: Option<SourceFile>,
    pub lang: Option<Lang>,
    /// The user named the holes, so each must have what is asked for.
    pub holes_are_named: bool,
    /// Only a part of the holes is here, which may well lack what is asked for.
    pub is_shard: bool,
    pub fresh: usize,
    pub seed: u64,
    /// The only input to run: its path and its bytes.
    pub input: Option<(&'a Path, Vec<u8>)>,
    pub saves_failures: bool,
    pub cold: bool,
    /// What a command that replays a failure must carry.
    pub flags: Vec<String>,
}

/// Each hole that has something to judge, with its solutions.
pub type Work<'h> = Vec<(&'h Hole, Vec<SourceFile>)>;

pub struct Checked {
    pub rows: Vec<Row>,
    /// The failing inputs that were stored as cases.
    pub saved: Vec<PathBuf>,
}

impl Check<'_> {
    pub fn plan<'h>(&self, holes: &'h [Hole]) -> Result<Work<'h>> {
        let mut work = Work::new();
        for hole in holes {
            work.push((hole, self.solutions_of(hole)?));
        }
        work.retain(|(_, solutions)| !solutions.is_empty());
        if let Some(lang) = self.lang.filter(|_| work.is_empty() && !self.is_shard) {
            bail!("no hole has a .{lang} solution");
        }
        // Among many holes, those without a generator still have their own cases to be checked on.
        let lacking: Vec<&str> = (work.iter())
            .filter(|(hole, _)| self.fresh > 0 && !self.suite(hole).makes_fresh_cases())
            .map(|(hole, _)| &*hole.name)
            .collect();
        if !lacking.is_empty() {
            let lack = format!(
                "--fresh needs a `generator` in hole.toml, and there is none for {}",
                lacking.join(", ")
            );
            ensure!(
                !self.holes_are_named && (lacking.len() < work.len() || self.is_shard),
                lack
            );
            notice::warn(lack);
        }
        Ok(work)
    }

    /// `tick` hears of each solution that is done.
    pub fn run(&self, work: &Work, tick: &(dyn Fn() + Sync)) -> Result<Checked> {
        let saved = Mutex::new(Vec::new());
        let check_hole = |(hole, solutions): &(&Hole, Vec<SourceFile>)| -> Result<Vec<Row>> {
            let suite = self.suite(hole);
            let fresh = if suite.makes_fresh_cases() {
                self.fresh
            } else {
                0
            };
            let (cases, are_answered) = match &self.input {
                Some((path, bytes)) => given_case(suite, path, bytes.clone())?,
                None => (suite.cases(fresh, self.seed)?, true),
            };
            let row = |file: &SourceFile| {
                let (row, found) = self.judge(suite, file, &cases, are_answered)?;
                if let Some(case) = found.filter(|_| self.saves_failures) {
                    let path = save_case(&hole.writable_folder()?.join("cases"), &case)?;
                    saved.lock().expect("no holder panics").push(path);
                }
                tick();
                Ok(row)
            };
            solutions.par_iter().with_max_len(1).map(row).collect()
        };
        let rows: Result<Vec<Vec<Row>>> = work.par_iter().with_max_len(1).map(check_hole).collect();
        let mut saved = saved.into_inner().expect("no holder panics");
        saved.sort();
        saved.dedup();
        Ok(Checked {
            rows: rows?.concat(),
            saved,
        })
    }

    fn suite<'s>(&'s self, hole: &'s Hole) -> Suite<'s> {
        Suite {
            hole,
            toolchains: self.toolchains,
        }
    }

    /// A solution that should be there and is not never passes.
    fn solutions_of(&self, hole: &Hole) -> Result<Vec<SourceFile>> {
        if let Some(attempt) = &self.attempt {
            return Ok(vec![attempt.clone()]);
        }
        let (mut solutions, name) = (hole.solutions()?, &hole.name);
        ensure!(
            !solutions.is_empty(),
            "hole `{name}` has no solutions; put one in its solutions/ folder, or run `golf gen {name} --write`"
        );
        let is_there = |name: &str| {
            solutions
                .iter()
                .any(|file| files::name_of(&file.path) == name)
        };
        let mut budgeted = hole.manifest.budgets.file_names();
        if let Some(missing) = budgeted.find(|name| !is_there(name)) {
            bail!(
                "hole `{name}` has a budget for solutions/{missing}, which is missing; restore the file, or take it out of hole.toml"
            );
        }
        if let Some(lang) = self.lang {
            solutions.retain(|file| file.lang == lang);
            ensure!(
                !solutions.is_empty() || !self.holes_are_named,
                "hole `{name}` has no .{lang} solution"
            );
        }
        Ok(solutions)
    }

    /// A solution's row, and the case that it fails if that is one which no file holds.
    fn judge(
        &self,
        suite: Suite,
        file: &SourceFile,
        cases: &[Case],
        are_answered: bool,
    ) -> Result<(Row, Option<Case>)> {
        let (hole, rules) = (suite.hole, &suite.hole.manifest.rules);
        let judge = Judge {
            rules,
            toolchains: self.toolchains,
            lang: file.lang,
            cold: self.cold,
        };
        let path = match self.attempt {
            Some(_) => &file.path,
            None => self.project.reported_path(&file.path),
        };
        let mut row = Row::measure(hole, file, path);
        let failure = if self.input.is_some() {
            let tally = match are_answered {
                true => judge.tally(&file.code, cases)?,
                false => judge.try_out(&file.code, &cases[0])?,
            };
            row.printed = tally.shown.as_ref().map(Printed::of);
            tally.failure
        } else {
            judge.check(&file.code, cases)?
        };
        let Some(mut failure) = failure else {
            let row = if are_answered {
                row.judged(rules.count(cases), None)
            } else {
                row
            };
            return Ok((row, None));
        };
        let seed = failure.run.as_ref().and_then(|run| run.case.seed);
        let is_generated = seed.is_some() || hole.game().is_some() || self.input.is_some();
        if self.input.is_none() && !failure.is_intermittent {
            failure = judge.reduce(&file.code, suite, failure)?;
        }
        let mut detail = Detail {
            replay: self
                .replay(hole, file, &failure, seed)
                .filter(|_| is_generated),
            ..failure.detail(rules, hole.game())
        };
        detail.stderr.take_if(|_| row.printed.is_some());
        let found = failure.run.filter(|_| is_generated && are_answered);
        Ok((
            row.judged(rules.count(cases), Some((failure.verdict, detail))),
            found.map(|run| run.case),
        ))
    }

    fn replay(
        &self,
        hole: &Hole,
        file: &SourceFile,
        failure: &Failure,
        seed: Option<u64>,
    ) -> Option<String> {
        let (input, rules) = (&failure.run.as_ref()?.case.input, &hole.manifest.rules);
        let input = match hole.game() {
            Some(game) => compact_script(game, &input.stdin),
            None => input.as_file(rules.judge),
        };
        let word = |path: &Path| shell_word(path.as_os_str().as_encoded_bytes());
        // A hole outside the project is found by its file alone.
        let name = self
            .project
            .hole(&hole.name)
            .map(|_| shell_word(&hole.name));
        let mut words = vec!["golf check".to_owned()];
        words.extend(name.ok());
        words.push(format!("--file {}", word(&file.path)));
        words.extend(
            rules
                .language_of(&file.path)
                .is_none()
                .then(|| format!("--lang {}", file.lang)),
        );
        words.extend(self.flags.iter().cloned());
        let choices = self.toolchains.choices();
        words.extend(choices.map(|(flag, program)| format!("{flag} {}", word(program))));
        let command = words.join(" ");
        Some(match (seed, &self.input) {
            _ if input.len() <= LONGEST_INLINE_INPUT => {
                format!("printf {} | {command} --input -", printf_format(&input))
            }
            (Some(seed), _) => format!("{command} --fresh 1 --seed {seed}"),
            (None, Some((path, _))) => format!("{command} --input {}", word(path)),
            (None, None) => command,
        })
    }
}

/// The case for one input, and whether anything can say what is right for it.
fn given_case(suite: Suite, path: &Path, bytes: Vec<u8>) -> Result<(Vec<Case>, bool)> {
    let manifest = &suite.hole.manifest;
    let input = Input::parse(manifest.rules.judge, bytes).map_err(|error| error.in_file(path))?;
    let name = match path == "-" {
        true => "standard input".to_owned(),
        false => path.display().to_string(),
    };
    let answer = match manifest.reference {
        Some(_) => None,
        None => suite.stored_answer(&input)?,
    };
    // A checker that judges generated cases is one that needs no answer.
    let is_checked = manifest.rules.checker.is_some() && suite.makes_fresh_cases();
    if manifest.reference.is_none() && answer.is_none() && !manifest.rules.quine && !is_checked {
        return Ok((vec![Case::new(name, input, Vec::new())], false));
    }
    Ok((
        vec![suite.answer(Question {
            name,
            input,
            answer,
        })?],
        true,
    ))
}
