//! `golf min`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;

use super::args::Min;
use super::progress::{Progress, Warnings};
use super::{Status, explain, output};
use crate::core::problem::{Best, Watcher};
use crate::core::shrink::Options;
use crate::core::text::counted;
use crate::host::delivery::Parcel;
use crate::host::files;
use crate::host::hole::Hole;
use crate::host::languages::Wishes;
use crate::host::minimise::{
    Flags, Grounds, Minimised, Request, Task, importer_of, minimise, plan,
};
use crate::host::toolchain::Toolchains;

struct Done<'a> {
    parcel: Parcel<'a>,
    minimised: Minimised,
    /// Why it was treated as a library, though that was not asked for.
    importer: Option<String>,
}

pub fn run(args: &Min, toolchains: &Toolchains) -> Result<Status> {
    let tasks = plan(
        &args.delivery().inputs(&args.files)?,
        args.output.as_deref(),
        &Warnings,
    )?;
    let progress = Progress::start("min", tasks.len());
    let shown = (tasks.len() == 1).then_some(&progress);
    // The largest go first, so that no core is left with one at the end.
    let mut queue: Vec<_> = tasks.iter().enumerate().collect();
    queue.sort_by_cached_key(|(_, task)| Reverse(task.source.metadata().map_or(0, |it| it.len())));
    let run = |(index, task)| {
        let result = run_task(args, toolchains, task, &tasks, shown);
        progress.tick();
        (index, result)
    };
    // One search uses every core.
    let results: BTreeMap<_, _> = match args.search.search {
        true => queue.into_iter().map(run).collect(),
        false => queue.into_iter().par_bridge().map(run).collect(),
    };
    drop(progress);

    let mut status = Status::Good;
    for (result, task) in results.into_values().zip(&tasks) {
        match result {
            Ok(done) => {
                if task.destination.is_none() {
                    output::emit_code(done.minimised.polished.code(), None)?;
                }
                summarise(args, &done);
                status = status.max(fits(args, &done));
            }
            Err(error) => status = output::report_error(&error),
        }
    }
    Ok(status)
}

fn run_task<'a>(
    args: &'a Min,
    toolchains: &'a Toolchains,
    task: &Task,
    tasks: &[Task],
    progress: Option<&Progress>,
) -> Result<Done<'a>> {
    let watcher = progress.map_or(&Warnings as &dyn Watcher, |progress| progress);
    let file = match args.search.search {
        true => output::read_solution(&task.source, args.lang, &Hole::rules_around(&task.source))?,
        false => output::read_source(&task.source, args.lang)?,
    };
    let parcel =
        (args.delivery()).prepare(file, task.destination.as_deref(), toolchains, watcher)?;
    let flags = Flags {
        judge: args.judge,
        adjust: &|rules| {
            rules.edition = parcel.edition.unwrap_or(rules.edition);
            args.running.adjust(rules)
        },
        cold: args.running.cold,
        cases: args.cases.as_deref(),
        test: args.test.as_deref(),
        generator: args.generator.as_deref(),
        needs_evidence: args.bold || args.search.search,
        assumes_no_input: args.search.search,
    };
    let grounds = Grounds::find(flags, &parcel.file, toolchains, watcher)?;
    ensure!(
        grounds.has_evidence() || !args.bold,
        "--bold needs --cases or --test, since nothing else can vouch for its rewrites"
    );
    ensure!(
        grounds.has_cases() || !args.search.search,
        "{}: --search needs --cases or --generator for a program that may take input; \
         if it takes none, give --cases a folder with an empty 1.in",
        task.source.display()
    );
    if grounds.has_cases() {
        output::warn_once_if_unconfined();
    }
    let score = args.search.score.unwrap_or(grounds.score());
    if let Some(progress) = progress {
        let (destination, is_in_place) = (task.destination.clone(), task.is_in_place());
        let header = parcel.header.clone();
        let rescue = move |best: &Best| {
            let is_safe = best.is_confirmed || !is_in_place;
            output::emit_code(
                &header.above(&best.code),
                destination.as_deref().filter(|_| is_safe),
            )
        };
        let is_live = args.search.search
            && task
                .destination
                .as_deref()
                .is_some_and(files::is_replaceable);
        progress.follow(score, Arc::new(rescue), is_live);
    }
    let importer = (!args.library && !args.bundle)
        .then(|| importer_of(task, tasks))
        .flatten();
    if let Some(reason) = importer
        .as_ref()
        .filter(|_| args.search.search && task.is_in_place())
    {
        bail!(
            "{}: --search keeps only what the cases use, but {reason}; write the result elsewhere",
            task.source.display()
        );
    }
    let importer = importer.filter(|_| !args.search.search);
    let plain = args.search.request(score);
    let request = Request {
        wishes: Wishes {
            python: args.target,
            ..plain.wishes
        },
        options: parcel.adapt(Options {
            library: importer.is_some(),
            also_runs: importer.is_some(),
            ..plain.options
        }),
        admits: &|code| parcel.admits(code),
        bold: args.bold || plain.bold,
        ..plain
    };
    let destination = task.destination.as_deref();
    let minimised = minimise(&request, &grounds, destination, watcher);
    let mut minimised = minimised.map_err(|error| parcel.relocate(error))?;
    parcel.finish(&mut minimised.polished);
    destination.map_or(Ok(()), |path| files::write(path, minimised.polished.code()))?;
    Ok(Done {
        parcel,
        minimised,
        importer,
    })
}

fn fits(args: &Min, done: &Done) -> Status {
    let size = done.minimised.polished.code().len();
    let Some(limit) = args.max_bytes.filter(|&limit| size > limit) else {
        return Status::Good;
    };
    let (name, excess) = (
        done.parcel.file.path.display(),
        counted(size - limit, "byte"),
    );
    output::say(format!("{name}: {excess} over --max-bytes {limit}"));
    Status::Failed
}

fn summarise(args: &Min, done: &Done) {
    let (file, Minimised { polished, evidence }) = (&done.parcel.file, &done.minimised);
    let name = file.path.display().to_string();
    if args.search.explain {
        output::say(explain::savings(&file.code, polished));
    }
    for caution in &polished.shrunk.cautions {
        output::warn(done.parcel.locate(caution));
    }
    done.parcel.remarks(polished).iter().for_each(output::say);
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
        done.parcel.size,
        explain::sizes(polished.code()),
        explain::evidence(evidence)
    ));
}
