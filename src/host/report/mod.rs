//! One result type for `check` and `report`, and the formats that it is printed in.

pub mod github;
pub mod history;
mod junit;
mod markdown;
pub mod svg;
mod table;
mod text;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::core::source::{Lang, Score};
use crate::core::text::{counted, visible};
use crate::host::files;
use crate::host::hole::{Hole, Project, Shard, SourceFile, parse_json};
use crate::host::judge::{Detail, Printed, Verdict};

pub use text::{describe_detail, describe_failure, describe_stream, render_table};

const SCHEMA: u32 = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Markdown,
    Junit,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Report {
    schema: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// The revision that sizes are compared with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    pub results: Vec<Row>,
    /// Solutions that the base has and the project no longer does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<Removed>,
}

/// One solution.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row {
    pub hole: String,
    pub lang: Lang,
    pub path: String,
    pub bytes: usize,
    pub chars: usize,
    pub budget: Option<usize>,
    pub headroom: Option<i64>,
    /// What the budget counts.
    #[serde(default, skip_serializing_if = "is_bytes")]
    pub unit: Score,
    /// With `verdict`, absent for a solution that was only measured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cases: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// Points, where the judge gives them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<usize>,
    /// With `change`, absent without a base, and for a solution added since.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base_bytes: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Detail>,
    /// For a run on one given input. It is not read back, since only a merge would use it.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub printed: Option<Printed>,
}

fn is_bytes(unit: &Score) -> bool {
    *unit == Score::Bytes
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Removed {
    pub hole: String,
    pub lang: Lang,
    pub path: String,
    pub base_bytes: usize,
}

#[derive(Serialize)]
struct Totals {
    solutions: usize,
    failed: usize,
    bytes: usize,
    chars: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    change: Option<i64>,
}

/// A path as reports hold it. Bytes that are not UTF-8 become escapes, so that no two paths merge.
pub fn path_text(path: &Path) -> String {
    path.to_str().map_or_else(
        || visible(path.as_os_str().as_encoded_bytes()),
        str::to_owned,
    )
}

impl Row {
    pub fn measure(hole: &Hole, file: &SourceFile, path: &Path) -> Self {
        let (bytes, budget) = (file.code.len(), hole.budget_for(&file.path, file.lang));
        let unit = hole.manifest.score;
        Self {
            hole: hole.name.clone(),
            lang: file.lang,
            path: path_text(path),
            bytes,
            chars: Score::Chars.of(&file.code),
            budget,
            headroom: budget.map(|budget| budget as i64 - unit.of(&file.code) as i64),
            unit,
            cases: None,
            verdict: None,
            score: hole.manifest.rules.judge.points(bytes),
            base_bytes: None,
            change: None,
            detail: None,
            printed: None,
        }
    }

    /// The same row after a run on `cases`, which ended in `failure` or in none.
    pub fn judged(self, cases: usize, failure: Option<(Verdict, Detail)>) -> Self {
        let score = self
            .score
            .map(|points| if failure.is_some() { 0 } else { points });
        let (verdict, detail) = failure.or_else(|| self.failure()).unzip();
        Self {
            cases: Some(cases),
            verdict: Some(verdict.unwrap_or(Verdict::Pass)),
            score,
            detail,
            ..self
        }
    }

    /// In the unit that its hole counts.
    pub fn size(&self) -> usize {
        match self.unit {
            Score::Bytes => self.bytes,
            Score::Chars => self.chars,
        }
    }

    pub fn failure(&self) -> Option<(Verdict, Detail)> {
        if let Some(verdict) = self.verdict {
            return (verdict != Verdict::Pass)
                .then(|| (verdict, self.detail.clone().unwrap_or_default()));
        }
        let budget = self.budget.filter(|&budget| self.size() > budget)?;
        let cause = format!(
            "it is {} over its budget of {budget}",
            counted(self.size() - budget, self.unit.unit())
        );
        Some((
            Verdict::OverBudget,
            Detail {
                cause,
                ..Detail::default()
            },
        ))
    }
}

impl Report {
    pub fn new(results: Vec<Row>, shard: Option<Shard>) -> Self {
        Self {
            schema: SCHEMA,
            shard,
            base: None,
            results,
            removed: Vec::new(),
        }
    }

    /// The sizes of the holes' solutions, none of which is run.
    pub fn measure(project: &Project, holes: &[Hole]) -> Result<Self> {
        let mut rows = Vec::new();
        for hole in holes {
            let row =
                |file: &SourceFile| Row::measure(hole, file, project.reported_path(&file.path));
            rows.extend(hole.solutions()?.iter().map(row));
        }
        Ok(Self::new(rows, None))
    }

    /// Joins the reports in these files.
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let mut parts = Vec::new();
        for path in paths {
            let parsed = parse_json(&files::read(path)?).map_err(|error| error.in_file(path));
            let parsed = parsed.context("expected the output of `golf check --format json`")?;
            parts.push((path.as_path(), parsed));
        }
        Self::merge(parts)
    }

    /// Joins stored reports, each with its file's path. Shards must all be there, once each.
    fn merge(parts: Vec<(&Path, Self)>) -> Result<Self> {
        let mut shards: BTreeMap<u32, &Path> = BTreeMap::new();
        let count = parts
            .iter()
            .find_map(|(_, part)| part.shard)
            .map(|shard| shard.count);
        let mut results = BTreeMap::new();
        for (path, part) in parts {
            let name = path.display();
            ensure!(
                part.schema <= SCHEMA,
                "{name}: schema {} is from a newer golf; upgrade to read it",
                part.schema
            );
            if let Some(count) = count {
                let Some(shard) = part.shard.filter(|shard| shard.count == count) else {
                    bail!("{name} is not one of {count} shards, as the others are")
                };
                if let Some(other) = shards.insert(shard.index, path) {
                    bail!("{name} and {} are both shard {shard}", other.display());
                }
            }
            for row in part.results {
                let row = Row {
                    base_bytes: None,
                    change: None,
                    detail: row.detail.map(Detail::made_visible),
                    ..row
                };
                if let Some(twin) = results.insert((row.hole.clone(), row.path.clone()), row) {
                    bail!("{name}: {} is in another report too", twin.path);
                }
            }
        }
        let count = count.unwrap_or(0);
        let missing: Vec<String> = (1..=count)
            .filter(|index| !shards.contains_key(index))
            .take(20)
            .map(|index| format!("{index}/{count}"))
            .collect();
        ensure!(
            missing.is_empty(),
            "missing shard {}; run `golf check --shard K/{count} --format json` for each",
            missing.join(", ")
        );
        Ok(Self::new(results.into_values().collect(), None))
    }

    /// `before` is every solution at the revision `base`.
    pub fn compare(&mut self, base: &str, before: Vec<Removed>) {
        let mut before: BTreeMap<String, Removed> = before
            .into_iter()
            .map(|old| (old.path.clone(), old))
            .collect();
        for row in &mut self.results {
            row.base_bytes = before.remove(&row.path).map(|old| old.base_bytes);
            row.change = row.base_bytes.map(|old| row.bytes as i64 - old as i64);
        }
        (self.base, self.removed) = (Some(base.to_owned()), before.into_values().collect());
    }

    pub fn failures(&self) -> impl Iterator<Item = (&Row, Verdict, Detail)> {
        self.results.iter().filter_map(|row| {
            row.failure()
                .map(|(verdict, detail)| (row, verdict, detail))
        })
    }

    /// Text has colours, for the stream that prints it to keep or strip.
    pub fn render(&self, format: Format) -> Result<String> {
        #[derive(Serialize)]
        struct WithTotals<'a> {
            #[serde(flatten)]
            report: &'a Report,
            totals: Totals,
        }
        Ok(match format {
            Format::Text => text::render(self),
            Format::Json => {
                serde_json::to_string_pretty(&WithTotals {
                    report: self,
                    totals: self.totals(),
                })? + "\n"
            }
            Format::Markdown => markdown::render(self),
            Format::Junit => junit::render(self)?,
        })
    }

    fn totals(&self) -> Totals {
        let rows = || self.results.iter();
        let bytes: usize = rows().map(|row| row.bytes).fold(0, usize::saturating_add);
        let base_bytes = rows()
            .filter_map(|row| row.base_bytes)
            .chain(self.removed.iter().map(|old| old.base_bytes));
        Totals {
            solutions: self.results.len(),
            failed: self.failures().count(),
            bytes,
            chars: rows().map(|row| row.chars).fold(0, usize::saturating_add),
            score: rows()
                .filter_map(|row| row.score)
                .reduce(usize::saturating_add),
            change: self
                .base
                .is_some()
                .then(|| bytes as i64 - base_bytes.sum::<usize>() as i64),
        }
    }

    /// One sentence on the whole.
    fn headline(&self) -> String {
        let totals = self.totals();
        let mut headline = format!(
            "{}, {}",
            counted(totals.solutions, "solution"),
            counted(totals.bytes, "byte")
        );
        if let Some((base, change)) = self.base.as_ref().zip(totals.change) {
            headline += &format!(" ({} against {})", table::signed(change), visible(base));
        }
        headline.extend(totals.score.map(|score| format!(", score {score}")));
        let judged = self.results.iter().any(|row| row.verdict.is_some());
        let all_judged = self.results.iter().all(|row| row.verdict.is_some());
        match totals.failed {
            0 if judged && all_judged => headline + ", all pass",
            0 if self.results.iter().any(|row| row.printed.is_some()) => {
                headline + ", not judged: nothing has the answer to this input"
            }
            0 => headline,
            failed => format!(
                "{headline}, {failed} {}",
                if judged { "failed" } else { "over budget" }
            ),
        }
    }
}

#[cfg(test)]
mod tests;
