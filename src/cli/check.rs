//! `golf check`.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;

use super::args::Check;
use super::progress::Progress;
use super::{Status, output};
use crate::core::text::{printf_format, shell_word};
use crate::host::files;
use crate::host::hole::{Case, Hole, Input, Project, Question, SourceFile, Suite, save_case};
use crate::host::judge::{Detail, Failure, Judge, Verdict, compact_script};
use crate::host::report::{Report, Row};
use crate::host::toolchain::Toolchains;

/// A longer input is replayed by its seed, or by checking again.
const LONGEST_INLINE_INPUT: usize = 4000;

pub fn run(args: &Check, toolchains: &Toolchains) -> Result<Status> {
    let project = Project::find()?;
    let mut holes = match &args.file {
        Some(path) if args.holes.is_empty() => vec![project.hole_for(path)?],
        _ => project.holes(&args.holes, args.shard)?,
    };
    let attempt = (args.file.as_deref().zip(holes.first()))
        .map(|(path, hole)| output::read_solution(path, args.lang, &hole.manifest.rules))
        .transpose()?;
    let mut work = Vec::new();
    for hole in &mut holes {
        args.running.adjust(&mut hole.manifest.rules);
        let solutions = attempt
            .clone()
            .map_or_else(|| solutions_of(hole, args), |file| Ok(vec![file]))?;
        work.extend(Some((&*hole, solutions)).filter(|(_, solutions)| !solutions.is_empty()));
    }
    if let (Some(lang), None, []) = (args.lang, args.shard, &work[..]) {
        bail!("no hole has a .{lang} solution");
    }
    // Among many holes, those without a generator still have their own cases to be checked on.
    let has_generator = |hole: &Hole| Suite { hole, toolchains }.makes_fresh_cases();
    let lacking: Vec<&str> = work
        .iter()
        .filter(|(hole, _)| args.fresh > 0 && !has_generator(hole))
        .map(|(hole, _)| &*hole.name)
        .collect();
    if !lacking.is_empty() {
        let lack = format!(
            "--fresh needs a `generator` in hole.toml, and there is none for {}",
            lacking.join(", ")
        );
        ensure!(
            args.holes.is_empty() && (lacking.len() < work.len() || args.shard.is_some()),
            lack
        );
        output::warn(lack);
    }

    output::warn_once_if_unconfined();
    let progress = Progress::start(
        "checking",
        work.iter().map(|(_, solutions)| solutions.len()).sum(),
    );
    let input = args
        .input
        .as_deref()
        .map(|path| Ok::<_, anyhow::Error>((path, output::read_input(path)?)))
        .transpose()?;
    let check_hole = |(hole, solutions): &(&Hole, Vec<SourceFile>)| -> Result<Vec<Row>> {
        let suite = Suite { hole, toolchains };
        let cases = match &input {
            Some((path, bytes)) => vec![given_case(suite, path, bytes.clone())?],
            None => suite.cases(
                if has_generator(hole) {
                    args.fresh as usize
                } else {
                    0
                },
                args.seed,
            )?,
        };
        let row = |file: &SourceFile| {
            let failure = judge_solution(args, suite, file, &cases)?;
            progress.tick();
            let path = if attempt.is_some() {
                &file.path
            } else {
                project.reported_path(&file.path)
            };
            Ok(Row::measure(hole, file, path).judged(hole.manifest.rules.count(&cases), failure))
        };
        solutions.par_iter().with_max_len(1).map(row).collect()
    };
    let rows: Vec<Vec<Row>> = work
        .par_iter()
        .with_max_len(1)
        .map(check_hole)
        .collect::<Result<_>>()?;
    drop(progress);
    super::report::publish(
        &Report::new(rows.concat(), args.shard),
        args.format,
        &project,
    )
}

/// A solution that should be there and is not never passes.
fn solutions_of(hole: &Hole, args: &Check) -> Result<Vec<SourceFile>> {
    let mut solutions = hole.solutions()?;
    let name = &hole.name;
    ensure!(
        !solutions.is_empty(),
        "hole `{name}` has no solutions; put one in its solutions/ folder, or run `golf gen {name} --write`"
    );
    let is_there = |budgeted: &&str| {
        solutions
            .iter()
            .any(|file| files::name_of(&file.path) == *budgeted)
    };
    if let Some(missing) = hole
        .manifest
        .budgets
        .file_names()
        .find(|budgeted| !is_there(budgeted))
    {
        bail!(
            "hole `{name}` has a budget for solutions/{missing}, which is missing; restore the file, or take it out of hole.toml"
        );
    }
    if let Some(lang) = args.lang {
        solutions.retain(|file| file.lang == lang);
        ensure!(
            !solutions.is_empty() || args.holes.is_empty(),
            "hole `{name}` has no .{lang} solution"
        );
    }
    Ok(solutions)
}

fn given_case(suite: Suite, path: &Path, bytes: Vec<u8>) -> Result<Case> {
    let input = Input::parse(suite.hole.manifest.rules.judge, bytes)
        .map_err(|error| error.in_file(path))?;
    let name = if path == "-" {
        "standard input".to_owned()
    } else {
        path.display().to_string()
    };
    suite.answer(Question {
        name,
        input,
        answer: None,
    })
}

fn judge_solution(
    args: &Check,
    suite: Suite,
    file: &SourceFile,
    cases: &[Case],
) -> Result<Option<(Verdict, Detail)>> {
    let (hole, rules) = (suite.hole, &suite.hole.manifest.rules);
    let judge = Judge {
        rules,
        toolchains: suite.toolchains,
        lang: file.lang,
        cold: args.running.cold,
    };
    let Some(failure) = judge.check(&file.code, cases)? else {
        return Ok(None);
    };
    let seed = failure.run.as_ref().and_then(|run| run.case.seed);
    let is_generated = seed.is_some() || hole.game().is_some() || args.input.is_some();
    let failure = if args.input.is_some() {
        failure
    } else {
        judge.reduce(&file.code, suite, failure)?
    };
    let replay = is_generated
        .then(|| replay_command(hole, file, &failure, seed))
        .flatten();
    if let Some(run) = failure.run.as_ref().filter(|_| args.save && is_generated) {
        output::say(format!(
            "saved {}",
            save_case(&hole.writable_folder()?.join("cases"), &run.case)?.display()
        ));
    }
    Ok(Some((
        failure.verdict,
        Detail {
            replay,
            ..failure.detail(rules, hole.game())
        },
    )))
}

fn replay_command(
    hole: &Hole,
    file: &SourceFile,
    failure: &Failure,
    seed: Option<u64>,
) -> Option<String> {
    let input = &failure.run.as_ref()?.case.input;
    let input = match hole.game() {
        Some(game) => compact_script(game, &input.stdin),
        None if hole.manifest.rules.judge.takes_arguments() => input.args_file(),
        None => input.stdin.clone(),
    };
    let lang = if crate::core::source::Lang::of(&file.path).is_some() {
        String::new()
    } else {
        format!(" --lang {}", file.lang)
    };
    let command = format!(
        "golf check {} --file {}{lang}",
        shell_word(&hole.name),
        shell_word(file.path.as_os_str().as_encoded_bytes())
    );
    match seed {
        _ if input.len() <= LONGEST_INLINE_INPUT => Some(format!(
            "printf {} | {command} --input -",
            printf_format(&input)
        )),
        Some(seed) => Some(format!("{command} --fresh 1 --seed {seed}")),
        None => Some(command),
    }
}
