//! The report for a pull request or a job summary.

use super::Report;
use super::table::{Table, is_numeric};
use crate::core::text::{counted, visible};

pub fn render(report: &Report) -> String {
    let Table {
        header,
        rows,
        total,
    } = Table::of(report);
    let with_news = |news: bool| {
        rows.iter()
            .filter(move |(_, has_news)| *has_news == news)
            .map(|(cells, _)| cells.as_slice())
    };
    let mut page = format!("### golf: {}\n\n", escape(&report.headline()));
    page += &table(&header, with_news(true).chain([total.as_slice()]));
    let unchanged = with_news(false).count();
    if unchanged > 0 {
        page += &folded(
            &counted(unchanged, "unchanged solution"),
            &table(&header, with_news(false)),
        );
    }
    for (row, printed) in
        (report.results.iter()).filter_map(|row| Some((row, row.printed.as_ref()?)))
    {
        page += &format!("\n#### {} {}\n", escape(&visible(&row.path)), printed.end);
        for (label, stream) in [("stdout", &printed.stdout), ("stderr", &printed.stderr)] {
            page += &format!(
                "\n{label}:\n\n{}",
                fenced("text", stream.trim_end_matches('\n'))
            );
        }
    }
    for (row, verdict, detail) in report.failures() {
        page += &format!(
            "\n#### {verdict}: {}\n\n{}",
            escape(&visible(&row.path)),
            fenced("text", &detail.cause)
        );
        for (label, part) in detail.parts() {
            page += &format!(
                "\n{label}:\n\n{}",
                fenced(if label == "diff" { "diff" } else { "text" }, part)
            );
        }
    }
    page
}

fn table<'a>(header: &[String], rows: impl Iterator<Item = &'a [String]>) -> String {
    let line = |cells: &[String]| {
        format!(
            "| {} |\n",
            cells
                .iter()
                .map(|cell| escape(cell))
                .collect::<Vec<_>>()
                .join(" | ")
        )
    };
    let rule: String = header
        .iter()
        .map(|title| {
            if is_numeric(title) {
                " ---: |"
            } else {
                " --- |"
            }
        })
        .collect();
    format!(
        "{}|{rule}\n{}",
        line(header),
        rows.map(line).collect::<String>()
    )
}

fn folded(summary: &str, body: &str) -> String {
    format!("\n<details><summary>{summary}</summary>\n\n{body}\n</details>\n")
}

fn fenced(language: &str, text: &str) -> String {
    let longest_run = text
        .split(|character| character != '`')
        .map(str::len)
        .max()
        .unwrap_or(0);
    let fence = "`".repeat((longest_run + 1).max(3));
    format!("{fence}{language}\n{text}\n{fence}\n")
}

fn escape(text: &str) -> String {
    let escaped = |character: char| match character {
        '&' => "&amp;".to_owned(),
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        // A backslash before `\|` is read in two ways, so it is spelt as a number.
        '\\' => "&#92;".to_owned(),
        '|' | '`' | '*' | '_' | '[' | ']' | '~' | '$' | '#' | '@' => format!("\\{character}"),
        _ => character.to_string(),
    };
    text.chars().map(escaped).collect()
}
