//! How `min` tells whether a candidate behaves as the original: by its cases, or by a user's test.

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::output;
use crate::core::text::shell_word;
use crate::host::files;
use crate::host::hole::{Case, Input, JudgeName, Question, SourceFile, read_questions};
use crate::host::judge::{Failure, Judge, Verdict};
use crate::host::process::{Command, End, Outcome, Scratch, Streams};

/// Cases that the original is known to pass, each time.
pub struct CaseOracle<'a> {
    judge: Judge<'a>,
    pub cases: Vec<Case>,
    suspect: AtomicUsize,
}

impl<'a> CaseOracle<'a> {
    /// Runs the original, which supplies the exit statuses and any answers that are left out.
    pub fn record(judge: Judge<'a>, original: &SourceFile, folder: &Path) -> Result<Self> {
        output::warn_once_if_unconfined();
        let name = original.path.display();
        let explain = |what: &str, failure: Failure| {
            anyhow!(
                "{name}: {what}: {}",
                failure.detail(judge.rules, None).plain()
            )
        };
        let questions = questions_for(&original.path, folder, judge.rules.judge)?;
        let inputs: Vec<&Input> = questions.iter().map(|question| &question.input).collect();
        let outcomes = judge
            .observe(&original.code, &inputs)?
            .map_err(|refusal| explain("the original cannot run", refusal))?;

        let mut cases = Vec::new();
        let mut crashes = Vec::new();
        for (
            Question {
                name,
                input,
                answer,
            },
            outcome,
        ) in questions.into_iter().zip(outcomes)
        {
            let is_unanswered_crash = answer.is_none() && is_crash(&outcome);
            let case = Case {
                end: Some(outcome.end),
                ..Case::new(
                    name,
                    input,
                    answer.unwrap_or_else(|| outcome.stdout.clone()),
                )
            };
            if let Some(failure) = judge.fault_in(&original.code, &case, &outcome)? {
                return Err(explain("the original fails its cases", failure));
            }
            crashes.extend(is_unanswered_crash.then(|| (case.name.clone(), outcome)));
            cases.push(case);
        }
        if let Some((case, outcome)) = crashes.first() {
            let crash = format!(
                "{name}: the original fails on case {case}: it {}\n{}",
                outcome.end,
                outcome.last_words()
            );
            let advice =
                "add the expected output if that is meant, or use --test if it needs other files";
            ensure!(
                crashes.len() < cases.len()
                    || crashes
                        .iter()
                        .any(|(_, outcome)| !outcome.stdout.is_empty()),
                "{crash}\n{advice}"
            );
            output::warn(crash);
        }
        if let Some(failure) = judge.check(&original.code, &cases)? {
            return Err(explain(
                "the original is not deterministic, so cases cannot vouch for it; on a second run",
                failure,
            ));
        }
        Ok(Self {
            judge,
            cases,
            suspect: AtomicUsize::new(0),
        })
    }

    pub fn accepts(&self, code: &[u8]) -> Result<bool> {
        Ok(
            self.judge.screen(code, &self.cases, &self.suspect)? == Verdict::Pass
                && self.judge.passes_cold(code, &self.cases[0])?,
        )
    }
}

/// An uncaught exception, a panic or a signal, as against an exit status that was chosen.
fn is_crash(outcome: &Outcome) -> bool {
    let stderr = String::from_utf8_lossy(&outcome.stderr);
    matches!(outcome.end, End::Signalled(_))
        || !outcome.succeeded()
            && (stderr.contains("Traceback (most") || stderr.contains("panicked at"))
}

/// A folder or an `arc` task that is named as the program is holds that program's cases.
fn questions_for(program: &Path, folder: &Path, judge: JudgeName) -> Result<Vec<Question>> {
    ensure!(
        folder.exists(),
        "--cases {}: there is no such folder",
        folder.display()
    );
    let own = folder.join(program.file_stem().unwrap_or_default());
    let own_task = own.with_added_extension("json");
    let place = match () {
        () if own.is_dir() => &own,
        () if judge == JudgeName::Arc && own_task.is_file() => &own_task,
        () => folder,
    };
    let questions = read_questions(place, judge)?;
    ensure!(
        !questions.is_empty(),
        "there are no cases in {}; add NAME.in, which may be empty",
        place.display()
    );
    Ok(questions)
}

/// A user's command that the original is known to pass.
pub struct TestOracle<'a> {
    command: &'a str,
    original: &'a SourceFile,
    time: Duration,
}

impl<'a> TestOracle<'a> {
    pub fn record(command: &'a str, original: &'a SourceFile) -> Result<Self> {
        ensure!(
            command.contains("{}"),
            "--test needs `{{}}` where the candidate's path goes"
        );
        let mut oracle = Self {
            command,
            original,
            time: Streams::for_tool(b"").time,
        };
        let (outcome, time) = oracle.run(&original.code)?;
        if !outcome.succeeded() {
            let printed = Outcome {
                stderr: [&outcome.stdout[..], &outcome.stderr].concat(),
                ..outcome
            };
            let message = format!(
                "{}: the original fails --test, which {}\n{}",
                original.path.display(),
                printed.end,
                printed.last_words()
            );
            bail!("{}", message.trim_end());
        }
        // A candidate may loop for ever.
        oracle.time = time * 10 + Duration::from_secs(10);
        Ok(oracle)
    }

    pub fn accepts(&self, code: &[u8]) -> Result<bool> {
        Ok(self.run(code)?.0.succeeded())
    }

    fn run(&self, code: &[u8]) -> Result<(Outcome, Duration)> {
        // A test may copy the candidate to one fixed place.
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let SourceFile { path, lang, .. } = self.original;
        let name = if path == "-" {
            format!("main.{lang}").into()
        } else {
            path.file_name().unwrap_or_default().to_owned()
        };
        let folder = Scratch::new()?;
        let candidate = shell_word(folder.write(&name, code)?.as_os_str().as_encoded_bytes());
        // Links to the original's neighbours let the candidate find its modules and data.
        for neighbour in files::entries(std::path::absolute(path)?.parent().unwrap_or(path))? {
            if let Some(name) = neighbour
                .file_name()
                .filter(|other| **other != *name && *other != "__pycache__")
            {
                std::os::unix::fs::symlink(&neighbour, folder.path().join(name))?;
            }
        }
        let line = self
            .command
            .replace("'{}'", "{}")
            .replace("\"{}\"", "{}")
            .replace("{}", &candidate);
        let _turn = ONE_AT_A_TIME.lock().expect("no holder panics");
        let started = Instant::now();
        // Bytecode cached for one candidate could pass for the next of the same size.
        let command = Command::shell(&line).env("PYTHONDONTWRITEBYTECODE", "1");
        let outcome = command
            .run(&Streams {
                time: self.time,
                ..Streams::for_tool(b"")
            })
            .context("cannot run --test")?;
        Ok((outcome, started.elapsed()))
    }
}
