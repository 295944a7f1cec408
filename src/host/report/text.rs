//! The report for a terminal.

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::table::{Table, is_numeric};
use super::{Report, Row};
use crate::core::text::visible;
use crate::host::judge::{Detail, Verdict};

const GOOD: Style = AnsiColor::Green.on_default();
const BAD: Style = AnsiColor::Red.on_default();
const STRONG: Style = Style::new().bold();

pub fn render(report: &Report) -> String {
    let failures = report
        .failures()
        .map(|(row, verdict, detail)| describe_failure(&row.path, verdict, &detail) + "\n");
    let Table {
        header,
        rows,
        total,
    } = Table::of(report);
    let rows: Vec<Vec<String>> = rows
        .into_iter()
        .map(|(cells, _)| cells)
        .chain([total])
        .collect();
    format!(
        "{}{}{}\n{}\n",
        report
            .results
            .iter()
            .filter_map(describe_run)
            .collect::<String>(),
        failures.collect::<String>(),
        render_table(&header, &rows),
        report.headline()
    )
}

fn describe_run(row: &Row) -> Option<String> {
    let printed = row.printed.as_ref()?;
    Some(format!(
        "{STRONG}{}{STRONG:#} {}\n{}{}\n",
        visible(&row.path),
        printed.end,
        describe_stream("stdout", &printed.stdout),
        describe_stream("stderr", &printed.stderr)
    ))
}

/// `text` is safe to print already.
pub fn describe_stream(label: &str, text: &str) -> String {
    let note = if text.is_empty() { " nothing" } else { "" };
    let lines = text.lines().map(|line| format!("  │ {line}\n"));
    format!(
        "  {STRONG}{label}:{STRONG:#}{note}\n{}",
        lines.collect::<String>()
    )
}

/// Cells in aligned columns, coloured by what their column means.
pub fn render_table(header: &[String], rows: &[Vec<String>]) -> String {
    let lines = || [header].into_iter().chain(rows.iter().map(Vec::as_slice));
    let widths: Vec<usize> = (0..header.len())
        .map(|column| {
            lines()
                .map(|cells| cells[column].width())
                .max()
                .unwrap_or(0)
        })
        .collect();
    let line = |(number, cells): (usize, &[String])| {
        let cell = |((cell, title), width): ((&String, &String), &usize)| {
            let style = if number == 0 {
                STRONG
            } else {
                style_of(title, cell)
            };
            let (text, padding) = (
                if cell.is_empty() {
                    String::new()
                } else {
                    format!("{style}{cell}{style:#}")
                },
                " ".repeat(width - cell.width()),
            );
            if is_numeric(title) {
                padding + &text
            } else {
                text + &padding
            }
        };
        cells
            .iter()
            .zip(header)
            .zip(&widths)
            .map(cell)
            .collect::<Vec<_>>()
            .join("  ")
            .trim_end()
            .to_owned()
            + "\n"
    };
    lines().enumerate().map(line).collect()
}

fn style_of(title: &str, cell: &str) -> Style {
    match title {
        _ if cell == "-" => Style::new(),
        "verdict" if cell == "pass" => GOOD,
        "verdict" => BAD,
        "change" if cell.starts_with('-') => GOOD,
        "change" if cell.starts_with('+') => BAD,
        "headroom" if cell.starts_with('-') => BAD,
        _ => Style::new(),
    }
}

pub fn describe_failure(name: &str, verdict: Verdict, detail: &Detail) -> String {
    let detail = describe_detail(detail);
    format!("{BAD}{STRONG}{verdict}{BAD:#}: {}\n{detail}", visible(name))
}

/// A bar starts every line of a solution's own text, so that none can pass for ours.
pub fn describe_detail(detail: &Detail) -> String {
    let mut text = String::new();
    text.extend(detail.cause.lines().map(|line| format!("  │ {line}\n")));
    for (label, part) in detail.parts() {
        let note = if label == "diff" {
            " (- expected, + printed)"
        } else {
            ""
        };
        if matches!(label, "case" | "replay") && !part.contains('\n') {
            text += &format!("  {STRONG}{label}:{STRONG:#} {part}\n");
            continue;
        }
        text += &format!("  {STRONG}{label}:{STRONG:#}{note}\n");
        for line in part.lines() {
            let style = match line.as_bytes() {
                [b'-', ..] if label == "diff" => BAD,
                [b'+', ..] if label == "diff" => GOOD,
                _ => Style::new(),
            };
            text += &format!("  │ {style}{line}{style:#}\n");
        }
    }
    text
}
