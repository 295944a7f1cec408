//! `golf report`, and the printing that `check` shares with it.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{Status, args, output};
use crate::host::files;
use crate::host::hole::Project;
use crate::host::report::history::Repository;
use crate::host::report::{Format, Report, github, svg};

pub fn run(args: &args::Report) -> Result<Status> {
    let project = Project::find()?;
    let is_stored = |path: &PathBuf| {
        !project.names().any(|name| path.as_os_str() == name)
            && (path.exists() && !path.is_dir() || files::extension_of(path) == "json")
    };
    let (stored, named): (Vec<_>, Vec<_>) = args.subjects.iter().cloned().partition(is_stored);
    ensure!(
        stored.is_empty() || named.is_empty(),
        "name either holes to measure or files to merge, not both"
    );
    let named: Vec<String> = named
        .iter()
        .map(|name| name.to_string_lossy().into())
        .collect();
    let holes = match stored.is_empty() {
        true => project.holes(&named, None)?,
        false => Vec::new(),
    };
    let mut report = match stored.is_empty() {
        true => Report::measure(&project, &holes)?,
        false => Report::read(&stored)?,
    };
    let is_wanted = |name: &str| named.is_empty() || holes.iter().any(|hole| hole.name == name);
    if let Some(base) = &args.base {
        let mut before = Repository::of(&project)?.solutions_at(base, &report.results)?;
        before.retain(|old| is_wanted(&old.hole));
        report.compare(base, before);
    }
    ensure!(
        !report.results.is_empty() || !report.removed.is_empty(),
        "there are no solutions to report"
    );
    if let Some(path) = &args.chart {
        let history = Repository::of(&project)?.history(&report.results, &is_wanted)?;
        files::write(path, svg::chart(history, &report.results).as_bytes())?;
    }
    if let Some(folder) = &args.badges {
        (report.results.iter()).try_for_each(|row| svg::write_badge(folder, row))?;
    }
    publish(&report, args.format, &project)
}

/// Prints the report and, on GitHub Actions, annotates failures and adds to the job summary.
pub fn publish(report: &Report, format: Format, project: &Project) -> Result<Status> {
    let rendered = report.render(format)?;
    if format == Format::Text {
        output::print_styled(&rendered)?
    } else {
        output::print_bytes(github::defused(&rendered, format).as_bytes())?
    }
    // The shards' merged report gives both, once.
    if github::is_here() && report.shard.is_none() {
        let root = github::root_in_workspace(project).unwrap_or_default();
        // The runner reads both streams, and this one leaves JSON and XML whole.
        output::say_verbatim(&github::annotations(report, &root));
        github::add_to_summary(report).unwrap_or_else(|error| output::warn(format!("{error:#}")));
    }
    Ok(if report.failures().next().is_some() {
        Status::Failed
    } else {
        Status::Good
    })
}
