//! `golf find`.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, bail};

use super::args::Find;
use super::progress::Progress;
use super::{Status, output};
use crate::core::find::{Limits, SMALL_LITERALS, Table, parse_goal, parse_variable};
use crate::core::problem::{Best, Watcher};
use crate::core::source::{Lang, Score};
use crate::core::text::counted;
use crate::host::find::{Findings, Target, find};
use crate::host::process::MIB;
use crate::host::toolchain::Toolchains;

/// What the program itself takes of `--memory`.
const OWN_MEMORY: usize = 12 * MIB;

pub fn run(args: &Find, toolchains: &Toolchains) -> Result<Status> {
    let target = match (args.lang, args.integer) {
        (Lang::Py, None) => Target::Python,
        (Lang::Py, Some(_)) => {
            bail!("--type is for --lang rs; Python's integers have no limit")
        }
        (Lang::Rs, integer) => Target::Rust(integer.unwrap_or_default()),
        (other, _) => bail!("--lang {other}: expressions are found only in `py` and `rs`"),
    };
    let variables = args.variables.iter().map(|text| {
        let name = text.split('=').next().unwrap_or_default();
        parse_variable(text).map_err(|cause| anyhow!("--var {name}: {cause}"))
    });
    let variables: Vec<_> = variables.collect::<Result<_>>()?;
    let goal = parse_goal(&args.goal)
        .map_err(anyhow::Error::msg)
        .context("--goal")?;
    let table = Table::new(&variables, &goal, args.truthy).map_err(anyhow::Error::msg)?;
    let limits = Limits {
        deadline: Some(Instant::now() + args.time),
        work: usize::MAX,
        memory: args.memory as usize * MIB - OWN_MEMORY,
        longest: args.max_length.map_or(usize::MAX, |length| length as usize),
        largest_literal: args.max_literal,
        wants_all: args.all,
        is_parallel: true,
    };
    let literals = args.max_literal.unwrap_or(SMALL_LITERALS);
    let progress = Progress::start("find", 0);
    let findings = find(&table, target, limits, toolchains, |findings| {
        if let Some(length) = findings.exhausted {
            progress.stage(&format!("length {}", length + 1), 0);
        }
        if let Some(answer) = findings.answers.first() {
            let findings = findings.clone();
            let outlet = Arc::new(move |_: &Best| report(&findings, literals));
            progress.follow(Score::Bytes, outlet, false);
            progress.best(Some(&Best {
                code: answer.clone().into(),
                is_confirmed: true,
            }));
        }
    })?;
    drop(progress);
    report(&findings, literals)?;
    Ok(if findings.answers.is_empty() {
        Status::Failed
    } else {
        Status::Good
    })
}

fn report(findings: &Findings, literals: i32) -> Result<()> {
    let best = findings.answers.first().map(String::len);
    let mut summary = best.map_or("found nothing".into(), |best| counted(best, "byte"));
    if let Some(length) = findings.exhausted {
        let is_complete = best.is_some_and(|best| length + 1 >= best);
        summary += &format!("; with literals up to {literals}, there is no ");
        summary += &match is_complete {
            true => "shorter formula".into(),
            false => format!("formula up to length {length}"),
        };
        if findings.lacks_memory && !is_complete {
            summary += "; a longer search needs more --memory";
        }
    }
    if findings.answers.concat().contains(char::is_control) {
        summary +=
            "\nthe answer holds control characters, so send it to a file rather than copy it";
    }
    let lines: String = findings
        .answers
        .iter()
        .map(|answer| format!("{answer}\n"))
        .collect();
    output::print_bytes(lines.as_bytes())?;
    output::say(summary);
    Ok(())
}
