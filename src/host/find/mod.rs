//! Runs the search for an expression, and has the real interpreter or compiler confirm its answers.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::process::{Command, Streams};
use super::toolchain::Toolchains;
use crate::core::find::{Dialect, Finder, Limits, Problem, Table};
use crate::lang::python::find as python;
use crate::lang::rust::Edition;
use crate::lang::rust::find::Integer;

/// A search that ends sooner is confirmed only once.
const FIRST_CONFIRMATION: Duration = Duration::from_millis(500);
const TIME_TO_CONFIRM: Duration = Duration::from_secs(20);

#[derive(Clone, Copy)]
pub enum Target {
    Python,
    Rust(Integer),
}

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Findings {
    /// Confirmed, and all of one length.
    pub answers: Vec<String>,
    /// Every formula with small literals has been tried up to this length.
    pub exhausted: Option<usize>,
    pub lacks_memory: bool,
}

impl Target {
    pub fn dialect(&self) -> &dyn Dialect {
        match self {
            Self::Python => &python::Python,
            Self::Rust(integer) => integer,
        }
    }

    fn check(self, table: &Table) -> Result<()> {
        let (arithmetic, mut names) = (self.dialect().arithmetic(), table.variables.iter());
        let Self::Rust(integer) = self else {
            if let Some(keyword) = names.find(|variable| python::is_keyword(&variable.name)) {
                bail!("--var {}: that is a keyword of Python", keyword.name);
            }
            return Ok(());
        };
        let lists = names.map(|variable| (variable.name.as_str(), &variable.values));
        for (name, cells) in lists.chain([("the goal", &table.goal)]) {
            let mut values = cells.iter().filter_map(|cell| cell.as_int());
            if let Some(value) = values.find(|value| !arithmetic.holds((*value).into())) {
                bail!("{value} in {name} is out of range for {integer}; give another --type");
            }
        }
        Ok(())
    }

    /// Whether each answer is right in every row.
    fn verdicts(
        self,
        toolchains: &Toolchains,
        table: &Table,
        answers: &[&str],
    ) -> Result<Vec<bool>> {
        let (command, program) = match self {
            Self::Python => {
                let python = Command::trusted(toolchains.python()?.executable());
                (
                    python.args(["-I", "-S", "-W", "ignore", "-"]),
                    python::checker(table, answers),
                )
            }
            Self::Rust(integer) => {
                let rustc = toolchains.rustc(Edition::default(), false)?;
                match (
                    rustc.build(integer.checker(table, answers).as_bytes())?,
                    answers,
                ) {
                    (Ok(binary), _) => (Command::trusted(binary.0), String::new()),
                    (Err(message), []) => bail!("rustc refuses the variables:\n{message}"),
                    (Err(_), [_]) => {
                        return self.verdicts(toolchains, table, &[]).map(|_| vec![false]);
                    }
                    (Err(_), _) => {
                        let (first, second) = answers.split_at(answers.len() / 2);
                        let first = self.verdicts(toolchains, table, first)?;
                        return Ok([first, self.verdicts(toolchains, table, second)?].concat());
                    }
                }
            }
        };
        let streams = Streams {
            time: TIME_TO_CONFIRM,
            ..Streams::for_tool(program.as_bytes())
        };
        let lines = command.run(&streams)?.stdout_of("the check of an answer")?;
        let verdicts = lines.iter().filter(|byte| byte.is_ascii_digit());
        let verdicts: Vec<_> = verdicts.map(|digit| *digit == b'1').collect();
        if verdicts.len() != answers.len() {
            bail!("the check of an answer gave no verdict");
        }
        Ok(verdicts)
    }
}

/// `show` hears of each change, so that an interrupted search still has its best.
pub fn find(
    table: &Table,
    target: Target,
    limits: Limits,
    toolchains: &Toolchains,
    mut show: impl FnMut(&Findings),
) -> Result<Findings> {
    target.check(table)?;
    // So that a long search is not lost for want of a toolchain.
    match target {
        Target::Python => drop(toolchains.python()?),
        Target::Rust(_) => drop(toolchains.rustc(Edition::default(), false)?),
    }
    let problem = Problem::new(table, target.dialect());
    let wanted = if limits.wants_all { usize::MAX } else { 1 };
    let mut finder = Finder::new(&problem, limits);
    let (mut findings, mut confirmed) = (Findings::default(), BTreeSet::new());
    let mut next_confirmation = Instant::now() + FIRST_CONFIRMATION;
    loop {
        let is_done = !finder.step();
        let (before, started) = (findings.clone(), Instant::now());
        (findings.exhausted, findings.lacks_memory) = (finder.exhausted(), finder.lacks_memory());
        let mut is_settled = false;
        if is_done || started >= next_confirmation {
            let best: Vec<String> = finder.answers().take(wanted).map(Into::into).collect();
            let new = best.iter().filter(|answer| !confirmed.contains(*answer));
            let new: Vec<_> = new.map(String::as_str).collect();
            if !new.is_empty() {
                for (answer, is_right) in new.iter().zip(target.verdicts(toolchains, table, &new)?)
                {
                    if is_right {
                        confirmed.insert(answer.to_string());
                    } else {
                        finder.reject(answer);
                    }
                }
                next_confirmation = Instant::now() + 4 * started.elapsed();
            }
            is_settled = best.iter().all(|answer| confirmed.contains(answer));
            if is_settled {
                findings.answers = best;
            }
        }
        if is_done && is_settled {
            return Ok(findings);
        }
        if findings != before {
            show(&findings);
        }
    }
}

#[cfg(test)]
mod tests;
