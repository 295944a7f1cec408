//! `golf report`, and the printing that `check` shares with it.

use std::env;
use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Status, args, output};
use crate::host::files;
use crate::host::hole::{Project, parse_json};
use crate::host::report::history::Repository;
use crate::host::report::{Format, Report, Row, github, svg};

pub fn run(args: &args::Report) -> Result<Status> {
    let project = Project::find()?;
    let mut report = if args.shards.is_empty() {
        measure(&project)?
    } else {
        merge(&args.shards)?
    };
    if let Some(base) = &args.base {
        report.compare(base, Repository::of(&project)?.solutions_at(base)?);
    }
    ensure!(
        !report.results.is_empty() || !report.removed.is_empty(),
        "there are no solutions to report"
    );
    if let Some(path) = &args.chart {
        files::write(
            path,
            svg::chart(Repository::of(&project)?.history()?, &report.results).as_bytes(),
        )?;
    }
    if let Some(folder) = &args.badges {
        report
            .results
            .iter()
            .try_for_each(|row| write_badge(folder, row))?;
    }
    publish(&report, args.format, &project)
}

fn measure(project: &Project) -> Result<Report> {
    let mut rows = Vec::new();
    for hole in project.holes(&[], None)? {
        rows.extend(
            hole.solutions()?
                .iter()
                .map(|file| Row::measure(&hole, file, project.reported_path(&file.path))),
        );
    }
    Ok(Report::new(rows, None))
}

fn merge(paths: &[PathBuf]) -> Result<Report> {
    let read = |path: &PathBuf| {
        let parsed = parse_json(&files::read(path)?).map_err(|error| error.in_file(path));
        parsed.context("expected the output of `golf check --format json`")
    };
    Report::merge(
        paths
            .iter()
            .map(|path| Ok((path.as_path(), read(path)?)))
            .collect::<Result<_>>()?,
    )
}

fn write_badge(folder: &Path, row: &Row) -> Result<()> {
    let name = row.path.split_once("solutions/").map_or_else(
        || files::name_of(Path::new(&row.path)),
        |(_, name)| name.to_owned(),
    );
    // A stored report may come from anywhere, and must not lead out of the folder.
    let inside: PathBuf = Path::new(&format!("{}/{name}.svg", row.hole))
        .components()
        .filter(|part| matches!(part, Component::Normal(_)))
        .collect();
    let label = format!(
        "{} {}",
        row.hole,
        name.strip_prefix("generated.").unwrap_or(&name)
    );
    files::write(&folder.join(inside), svg::badge(row, &label).as_bytes())
}

/// Prints the report and, on GitHub Actions, annotates failures and adds to the job summary.
pub fn publish(report: &Report, format: Format, project: &Project) -> Result<Status> {
    let rendered = report.render(format)?;
    if format == Format::Text {
        output::print_styled(&rendered)?
    } else {
        output::print_bytes(rendered.as_bytes())?
    }
    if env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
        // The runner reads both streams, and this one leaves JSON and XML whole.
        output::say_styled(&github::annotations(
            report,
            &root_in_workspace(project).unwrap_or_default(),
        ));
        // The shards' merged report makes the one summary.
        if let Some(path) = env::var_os("GITHUB_STEP_SUMMARY")
            .filter(|path| !path.is_empty() && report.shard.is_none())
        {
            let summary = report.render(Format::Markdown)? + "\n";
            let appended = OpenOptions::new()
                .create(true)
                .append(true)
                .open(&path)
                .and_then(|mut file| file.write_all(summary.as_bytes()));
            appended.unwrap_or_else(|error| {
                output::warn(format!(
                    "cannot add to the job summary {}: {error}",
                    path.display()
                ))
            });
        }
    }
    Ok(if report.failures().next().is_some() {
        Status::Failed
    } else {
        Status::Good
    })
}

fn root_in_workspace(project: &Project) -> Option<PathBuf> {
    let workspace = Path::new(&env::var_os("GITHUB_WORKSPACE")?)
        .canonicalize()
        .ok()?;
    Some(
        Path::new(".")
            .join(project.root.as_ref()?)
            .canonicalize()
            .ok()?
            .strip_prefix(workspace)
            .ok()?
            .to_owned(),
    )
}
