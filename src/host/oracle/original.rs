//! Takes a user's program as the reference: it answers the questions, and must do so steadily.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};

use super::batched;
use crate::core::problem::Watcher;
use crate::host::hole::{Case, Input, JudgeName, Question, SourceFile, read_questions};
use crate::host::judge::{Failure, Judge};
use crate::host::notice;
use crate::host::process::{End, Outcome};

#[derive(Clone, Copy)]
pub struct Original<'a> {
    pub judge: Judge<'a>,
    pub file: &'a SourceFile,
}

impl Original<'_> {
    /// Runs the original, which supplies the exit statuses and any answers that are left out.
    pub fn record(&self, questions: Vec<Question>, watcher: &dyn Watcher) -> Result<Vec<Case>> {
        let (judge, original) = (self.judge, self.file);
        watcher.stage("running the original", 0);
        let name = original.path.display();
        let explain = |what: &str, failure: Failure| {
            anyhow!(
                "{name}: {what}: {}",
                failure.detail(judge.rules, None).plain()
            )
        };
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
            watcher.warn(&crash);
        }
        if let Some(failure) = judge.check(&original.code, &cases)? {
            return Err(explain(
                "the original is not deterministic, so cases cannot vouch for it; on a second run",
                failure,
            ));
        }
        Ok(cases)
    }

    /// Cases for generated inputs, less any on which the original fails.
    pub fn answer(&self, inputs: Vec<Input>, first_seed: u64) -> Result<Vec<Case>> {
        let (judge, name) = (self.judge, self.file.path.display());
        let run = |cases: Vec<Case>| -> Result<(Vec<Case>, Vec<_>)> {
            let inputs: Vec<&Input> = cases.iter().map(|case| &case.input).collect();
            let outcomes = judge.observe(&self.file.code, &inputs)?;
            let outcomes = outcomes.map_err(|refusal| anyhow!("{name}: {}", refusal.cause))?;
            let (mut answered, mut failed) = (Vec::new(), Vec::new());
            for (case, outcome) in cases.into_iter().zip(outcomes) {
                // Golfed programs often end by crashing, once they have printed their answer.
                let has_answered = !is_crash(&outcome)
                    || judge.rules.judge.ignores_exit_status() && !outcome.stdout.is_empty();
                if has_answered && matches!(outcome.end, End::Exited(_)) {
                    let (end, answer) = (Some(outcome.end), outcome.stdout);
                    answered.push(Case {
                        end,
                        answer,
                        ..case
                    });
                } else {
                    failed.push((case, outcome));
                }
            }
            Ok((answered, failed))
        };
        let case = |(seed, input)| Case {
            seed: Some(seed),
            ..Case::new(format!("generated from seed {seed}"), input, Vec::new())
        };
        let cases: Vec<Case> = (first_seed..).zip(inputs).map(case).collect();
        let (mut answered, mut failed) = run(batched(judge.rules.judge, &cases))?;
        if judge.rules.judge == JudgeName::Arc && !failed.is_empty() {
            (answered, failed) = run(cases)?;
        }
        if let Some((case, outcome)) = failed.first() {
            let (end, words) = (outcome.end, outcome.last_words());
            ensure!(
                failed.len() <= answered.len(),
                "{name}: the original fails on most generated inputs; on the one {}, it {end}\n{words}",
                case.name
            );
            notice::warn(format!(
                "{name}: the original fails on some generated inputs, which are left out"
            ));
        }
        Ok(answered)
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
pub fn questions_for(program: &Path, folder: &Path, judge: JudgeName) -> Result<Vec<Question>> {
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
