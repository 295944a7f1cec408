//! `golf check`.

use anyhow::Result;

use super::progress::Progress;
use super::{Status, args, output};
use crate::host::check::Check;
use crate::host::hole::Project;
use crate::host::report::Report;
use crate::host::toolchain::Toolchains;

pub fn run(args: &args::Check, toolchains: &Toolchains) -> Result<Status> {
    let project = &Project::find()?;
    let mut holes = match &args.file {
        Some(path) if args.holes.is_empty() => vec![project.hole_for(path)?],
        _ => project.holes(&args.holes, args.shard)?,
    };
    for hole in &mut holes {
        args.running.adjust(&mut hole.manifest.rules);
    }
    let attempt = (args.file.as_deref().zip(holes.first()))
        .map(|(path, hole)| output::read_solution(path, args.lang, &hole.manifest.rules));
    let input =
        (args.input.as_deref()).map(|path| output::read_input(path).map(|bytes| (path, bytes)));
    let check = Check {
        project,
        toolchains,
        attempt: attempt.transpose()?,
        lang: args.lang,
        holes_are_named: !args.holes.is_empty(),
        is_shard: args.shard.is_some(),
        fresh: args.fresh as usize,
        seed: args.seed,
        input: input.transpose()?,
        saves_failures: args.save,
        cold: args.running.cold,
        flags: args.running.flags(),
    };
    let work = check.plan(&holes)?;
    output::warn_once_if_unconfined();
    let solutions = work.iter().map(|(_, solutions)| solutions.len()).sum();
    let progress = Progress::start("checking", solutions);
    let checked = check.run(&work, &|| progress.tick())?;
    drop(progress);
    for path in checked.saved {
        output::say(format!("saved {}", path.display()));
    }
    super::report::publish(&Report::new(checked.rows, args.shard), args.format, project)
}
