//! Gathers a hole's cases: from its files, its reference and its generator.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rayon::prelude::*;

use super::cases::{Case, Input, Question, read_questions};
use super::command::OwnCommand;
use super::manifest::Provider;
use super::{Hole, JudgeName};
use crate::host::notice::Count;
use crate::host::toolchain::Toolchains;

/// How many cases a hole that has only a generator is checked on.
const GENERATED_BY_DEFAULT: usize = 20;

/// A hole as a source of cases.
#[derive(Clone, Copy)]
pub struct Suite<'a> {
    pub hole: &'a Hole,
    pub toolchains: &'a Toolchains,
}

impl Suite<'_> {
    /// The hole's standing cases, and then `fresh` generated ones from `seed` on. Never none.
    pub fn cases(&self, fresh: usize, seed: u64) -> Result<Vec<Case>> {
        let hole = self.hole;
        let mut questions = Vec::new();
        if let Some(Provider::Builtin(game)) = hole.manifest.generator {
            questions.extend(game.suite().into_iter().map(|(name, script)| Question {
                name,
                input: script.into(),
                answer: None,
            }));
        }
        if let Some(path) = hole.cases_path() {
            questions.extend(read_questions(&path, hole.manifest.rules.judge)?);
        }
        if questions.is_empty() && hole.manifest.rules.quine {
            questions.push(Question {
                name: "no input".to_owned(),
                ..Question::default()
            });
        }
        let read = Count::start("cases read", questions.len());
        let mut cases = questions
            .into_par_iter()
            .map(|question| self.answer(question).inspect(|_| read.tick()))
            .collect::<Result<Vec<_>>>()?;
        drop(read);
        if cases.is_empty() && fresh == 0 {
            let place = hole.cases_path().unwrap_or_default();
            let files = match hole.manifest.rules.judge {
                JudgeName::Arc => "a task's NAME.json",
                judge if judge.takes_arguments() => "NAME.args and NAME.out",
                _ => "NAME.in and NAME.out",
            };
            let advice =
                format!("add {files} there, or a `generator` and a `reference` to hole.toml");
            ensure!(
                self.makes_fresh_cases(),
                "hole `{}` has no cases in {}: {advice}",
                hole.name,
                place.display()
            );
            return self.fresh(GENERATED_BY_DEFAULT, seed);
        }
        cases.extend(self.fresh(fresh, seed)?);
        Ok(cases)
    }

    /// The answer that the hole's files hold for this input, if they have it.
    pub fn stored_answer(&self, input: &Input) -> Result<Option<Vec<u8>>> {
        let Some(path) = self.hole.cases_path() else {
            return Ok(None);
        };
        let mut questions = read_questions(&path, self.hole.manifest.rules.judge)?.into_iter();
        Ok(questions
            .find(|question| question.input == *input)
            .and_then(|question| question.answer))
    }

    pub fn makes_fresh_cases(&self) -> bool {
        self.hole.manifest.generator.is_some()
    }

    /// One case for each of the seeds `first_seed`, `first_seed + 1` and so on.
    pub fn fresh(&self, count: usize, first_seed: u64) -> Result<Vec<Case>> {
        let inputs = self.inputs(count, first_seed)?;
        let made = Count::start("cases made", count);
        let answer = |(index, input): (usize, Input)| {
            let seed = first_seed.wrapping_add(index as u64);
            let question = Question {
                name: format!("generated from seed {seed}"),
                input,
                answer: None,
            };
            made.tick();
            Ok(Case {
                seed: Some(seed),
                ..self.answer(question)?
            })
        };
        inputs.into_par_iter().enumerate().map(answer).collect()
    }

    /// Completes a case, asking the reference if need be.
    pub fn answer(
        &self,
        Question {
            name,
            mut input,
            answer,
        }: Question,
    ) -> Result<Case> {
        let in_case = |error: crate::core::source::SourceError| error.in_file(Path::new(&name));
        if let Some(game) = self.hole.game() {
            input.stdin = game.canonical_input(&input.stdin).map_err(in_case)?;
        }
        let answer = match (answer, &self.hole.manifest.reference) {
            (Some(answer), _) => answer,
            (None, Some(Provider::Builtin(game))) => {
                game.transcript(&input.stdin).map_err(in_case)?
            }
            (None, Some(Provider::Command(line))) => (self.command(line))
                .run(self.toolchains, &input)
                .and_then(|outcome| outcome.stdout_of(format!("the reference `{line}`")))
                .with_context(|| format!("case {name}"))?,
            (None, None) if !self.hole.manifest.rules.needs_answers() => Vec::new(),
            (None, None) => bail!(
                "case {name} has no answer: add an .out or .ans file, or a `reference` to hole.toml"
            ),
        };
        Ok(Case::new(name, input, answer))
    }

    /// The inputs of [`Self::fresh`].
    pub fn inputs(&self, count: usize, first_seed: u64) -> Result<Vec<Input>> {
        let judge = self.hole.manifest.rules.judge;
        let inputs = match &self.hole.manifest.generator {
            _ if count == 0 => Ok(Vec::new()),
            Some(Provider::Builtin(game)) => (0..count as u64)
                .into_par_iter()
                .map(|index| {
                    Ok(Input::parse(
                        judge,
                        game.fresh(first_seed.wrapping_add(index)),
                    )?)
                })
                .collect(),
            Some(Provider::Command(line)) => {
                (self.command(line)).generate_many(self.toolchains, judge, count, first_seed)
            }
            None => Err(anyhow!("fresh cases need a `generator` in hole.toml")),
        };
        inputs.map_err(|error| anyhow!("hole `{}`, {error:#}", self.hole.name))
    }

    fn command(&self, line: &str) -> OwnCommand {
        OwnCommand {
            line: line.to_owned(),
            folder: self.hole.folder().unwrap_or(Path::new(".")).to_owned(),
            time: self.hole.manifest.rules.time,
        }
    }
}
