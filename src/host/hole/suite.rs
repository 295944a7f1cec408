//! Gathers a hole's cases: from its files, its reference and its generator.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rayon::prelude::*;

use super::cases::{Case, Input, Question, read_questions};
use super::manifest::Provider;
use super::{Hole, JudgeName};
use crate::core::text::shell_word;
use crate::host::process::{Command, Streams};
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
        let mut cases = questions
            .into_par_iter()
            .map(|question| self.answer(question))
            .collect::<Result<Vec<_>>>()?;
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

    pub fn makes_fresh_cases(&self) -> bool {
        self.hole.manifest.generator.is_some()
    }

    /// One case for each of the seeds `first_seed`, `first_seed + 1` and so on.
    pub fn fresh(&self, count: usize, first_seed: u64) -> Result<Vec<Case>> {
        (0..count)
            .into_par_iter()
            .map(|index| {
                let seed = first_seed.wrapping_add(index as u64);
                let name = format!("generated from seed {seed}");
                let input = self
                    .generate(seed)
                    .with_context(|| format!("hole `{}`, seed {seed}", self.hole.name))?;
                Ok(Case {
                    seed: Some(seed),
                    ..self.answer(Question {
                        name,
                        input,
                        answer: None,
                    })?
                })
            })
            .collect()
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
            (None, Some(Provider::Command(line))) => self
                .run("reference", line, &input)
                .with_context(|| format!("case {name}"))?,
            (None, None) => bail!(
                "case {name} has no answer: add an .out or .ans file, or a `reference` to hole.toml"
            ),
        };
        Ok(Case::new(name, input, answer))
    }

    fn generate(&self, seed: u64) -> Result<Input> {
        let printed = match &self.hole.manifest.generator {
            Some(Provider::Builtin(game)) => game.fresh(seed),
            Some(Provider::Command(line)) => self.run(
                "generator",
                line,
                &Input {
                    stdin: Vec::new(),
                    args: vec![seed.to_string().into()],
                },
            )?,
            None => bail!("fresh cases need a `generator` in hole.toml"),
        };
        Input::parse(self.hole.manifest.rules.judge, printed)
            .map_err(|error| anyhow!("the generator's output, {error}"))
    }

    fn run(&self, role: &str, line: &str, input: &Input) -> Result<Vec<u8>> {
        // Skips a version manager's shim, which takes longer than most references.
        let direct = line.strip_prefix("python3 ").and_then(|rest| {
            let python = self.toolchains.python_on_path()?.executable();
            Some(format!(
                "{} {rest}",
                shell_word(python.as_os_str().as_encoded_bytes())
            ))
        });
        let command = Command::shell(&format!("{} \"$@\"", direct.as_deref().unwrap_or(line)))
            .args(&input.args)
            .dir(self.hole.folder().unwrap_or(Path::new(".")))
            .env("PYTHONDONTWRITEBYTECODE", "1")
            .env("PYTHONHASHSEED", "0");
        // Readable programs may well be slower and wordier than the limits allow a solution to be.
        let rules = &self.hole.manifest.rules;
        let streams = Streams {
            time: rules.time * 6,
            output: rules.output.max(64 << 20),
            ..Streams::for_tool(&input.stdin)
        };
        command
            .run(&streams)?
            .stdout_of(format!("the {role} `{line}`"))
    }
}
