//! `golf min`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::args::Min;
use super::progress::{Progress, Warnings};
use super::{Status, explain, output};
use crate::core::problem::{Best, Watcher};
use crate::core::shrink::Options;
use crate::host::files;
use crate::host::hole::SourceFile;
use crate::host::minimise::{
    Flags, Grounds, Minimised, Request, Task, importer_of, minimise, plan,
};
use crate::host::toolchain::Toolchains;

struct Done {
    file: SourceFile,
    minimised: Minimised,
    /// Why it was treated as a library, though that was not asked for.
    importer: Option<String>,
}

pub fn run(args: &Min, toolchains: &Toolchains) -> Result<Status> {
    let tasks = plan(&args.files, args.output.as_deref(), &Warnings)?;
    let progress = Progress::start("min", tasks.len());
    let shown = (tasks.len() == 1).then_some(&progress);
    // The largest go first, so that no core is left with one at the end.
    let mut queue: Vec<_> = tasks.iter().enumerate().collect();
    queue.sort_by_cached_key(|(_, task)| Reverse(task.source.metadata().map_or(0, |it| it.len())));
    let results: BTreeMap<_, _> = (queue.into_iter().par_bridge())
        .map(|(index, task)| (index, run_task(args, toolchains, task, &tasks, shown)))
        .inspect(|_| progress.tick())
        .collect();
    drop(progress);

    let mut status = Status::Good;
    for (result, task) in results.into_values().zip(&tasks) {
        match result {
            Ok(done) => {
                if task.destination.is_none() {
                    output::emit_code(done.minimised.polished.code(), None)?;
                }
                summarise(args, &done);
            }
            Err(error) => status = output::report_error(&error),
        }
    }
    Ok(status)
}

fn run_task(
    args: &Min,
    toolchains: &Toolchains,
    task: &Task,
    tasks: &[Task],
    progress: Option<&Progress>,
) -> Result<Done> {
    let watcher = progress.map_or(&Warnings as &dyn Watcher, |progress| progress);
    let file = output::read_source(&task.source, args.lang)?;
    let flags = Flags {
        judge: args.judge,
        adjust: &|rules| args.running.adjust(rules),
        cold: args.running.cold,
        cases: args.cases.as_deref(),
        test: args.test.as_deref(),
        generator: args.generator.as_deref(),
        needs_evidence: args.bold,
    };
    let grounds = Grounds::find(flags, &file, toolchains, watcher)?;
    ensure!(
        grounds.has_evidence() || !args.bold,
        "--bold needs --cases or --test, since nothing else can vouch for its rewrites"
    );
    if grounds.has_cases() {
        output::warn_once_if_unconfined();
    }
    let score = args.search.score.unwrap_or(grounds.score());
    if let Some(progress) = progress {
        let (destination, is_in_place) = (task.destination.clone(), task.is_in_place());
        let rescue = move |best: &Best| {
            let is_safe = best.is_confirmed || !is_in_place;
            output::emit_code(&best.code, destination.as_deref().filter(|_| is_safe))
        };
        progress.on_interrupt(score, Arc::new(rescue));
    }
    let importer = (!args.library).then(|| importer_of(task, tasks)).flatten();
    let request = Request {
        wishes: args.search.wishes(score),
        options: Options {
            library: args.library || importer.is_some(),
            entry_points: args.keep.clone(),
            ..args.search.options(score)
        },
        bold: args.bold,
        skipped: &args.search.skip,
    };
    let destination = task.destination.as_deref();
    let minimised = minimise(&request, &grounds, destination, watcher)?;
    destination.map_or(Ok(()), |path| files::write(path, minimised.polished.code()))?;
    Ok(Done {
        file,
        minimised,
        importer,
    })
}

fn summarise(args: &Min, done: &Done) {
    let (file, Minimised { polished, evidence }) = (&done.file, &done.minimised);
    let name = file.path.display().to_string();
    if args.search.explain {
        output::say(explain::savings(&file.code, polished));
    }
    for caution in &polished.shrunk.cautions {
        output::warn(format!("{name}:{caution}"));
    }
    if let Some(reason) = &done.importer {
        output::say(format!(
            "{name}: kept what importers can see, since {reason}"
        ));
    }
    explain::remarks(&name, polished, &args.search);
    if args.bold && !polished.shrunk.savings.iter().any(|(rule, _)| rule.bold) {
        output::say(format!("{name}: no bold rewrite was used"));
    }
    output::say(format!(
        "{name}: {} → {}{}",
        file.code.len(),
        explain::sizes(polished.code()),
        explain::evidence(evidence)
    ));
}
