//! The cells of a report's table, which text and Markdown both lay out.

use super::{Report, Row};
use crate::core::text::visible;

pub struct Table {
    pub header: Vec<String>,
    /// Each row, and whether it has news: a change, a failure, or no base to be compared with.
    pub rows: Vec<(Vec<String>, bool)>,
    pub total: Vec<String>,
}

/// Whether a column holds numbers, which align right.
pub fn is_numeric(title: &str) -> bool {
    !matches!(title, "solution" | "verdict" | "template" | "choices")
}

pub fn signed(change: i64) -> String {
    if change == 0 {
        "0".to_owned()
    } else {
        format!("{change:+}")
    }
}

impl Table {
    pub fn of(report: &Report) -> Self {
        let any = |has: fn(&Row) -> bool| report.results.iter().any(has);
        let judged = any(|row| row.verdict.is_some());
        let columns = [
            ("solution", true),
            ("bytes", true),
            ("change", report.base.is_some()),
            ("chars", true),
            ("budget", true),
            ("headroom", true),
            ("score", any(|row| row.score.is_some())),
            ("cases", judged),
            ("verdict", judged),
        ];
        let shown = |cells: [String; 9]| {
            cells
                .into_iter()
                .zip(columns)
                .filter(|(_, (_, shown))| *shown)
                .map(|(cell, _)| cell)
                .collect()
        };
        let none = String::new;

        let present = report.results.iter().map(|row| {
            // A file from elsewhere does not tell its hole by its path.
            let names_hole = row.path.split(['/', '.']).any(|part| part == row.hole)
                || row.path.contains(&format!("/{}/", row.hole));
            let name = if names_hole {
                row.path.clone()
            } else {
                format!("{} ({})", row.path, row.hole)
            };
            let change = row
                .change
                .map_or_else(|| format!("added +{}", row.bytes), signed);
            let [bytes, chars] = [row.bytes, row.chars].map(|size| size.to_string());
            let cells = [
                visible(name),
                bytes,
                change,
                chars,
                cell(row.budget),
                cell(row.headroom),
                cell(row.score),
                cell(row.cases),
                cell(row.verdict),
            ];
            (
                shown(cells),
                row.change != Some(0) || row.failure().is_some(),
            )
        });
        let removed = report.removed.iter().map(|old| {
            let mut cells = std::array::from_fn(|_| none());
            (cells[0], cells[2]) = (visible(&old.path), format!("removed -{}", old.base_bytes));
            (shown(cells), true)
        });
        let totals = report.totals();
        let [bytes, chars] = [totals.bytes, totals.chars].map(|size| size.to_string());
        let total = [
            "total".into(),
            bytes,
            cell(totals.change.map(signed)),
            chars,
            none(),
            none(),
            cell(totals.score),
            none(),
            none(),
        ];
        Self {
            header: shown(columns.map(|(title, _)| title.to_owned())),
            rows: present.chain(removed).collect(),
            total: shown(total),
        }
    }
}

fn cell(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "-".to_owned(), |value| value.to_string())
}
