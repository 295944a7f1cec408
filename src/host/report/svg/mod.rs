//! Pictures of sizes: a badge for a solution, and a chart of the history.

mod chart;

use std::path::{Component, Path, PathBuf};

use unicode_width::UnicodeWidthChar;

pub use chart::chart;

use super::Row;
use crate::core::text::visible;
use crate::host::files;
use crate::host::judge::Verdict;

const FONT: &str = r#"font-family="Verdana,DejaVu Sans,sans-serif" font-size="11""#;

/// As `HOLE/FILE.svg` in `folder`.
pub fn write_badge(folder: &Path, row: &Row) -> anyhow::Result<()> {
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
    files::write(&folder.join(inside), badge(row, &label).as_bytes())
}

pub fn badge(row: &Row, label: &str) -> String {
    let size = format!("{} {}s", row.size(), row.unit.unit());
    let (value, colour) = match row.failure() {
        None => (size, "#2e7d32"),
        Some((Verdict::OverBudget, _)) => (format!("{size}, over budget"), "#b45309"),
        Some((verdict, _)) => (format!("{size}, {verdict}"), "#c62828"),
    };
    let (left, right) = (text_width(label) + 12, text_width(&value) + 12);
    let (label, width) = (escape(label), left + right);
    // `textLength` holds the text to its box in whatever font the reader has.
    let text = |x: usize, room: usize, text: &str| {
        format!(
            r#"<text x="{}" y="14" textLength="{}">{text}</text>"#,
            x + 6,
            room - 12
        )
    };
    let (label_text, value_text) = (text(0, left, &label), text(left, right, &value));
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="20" role="img">
<title>{label}: {value}</title>
<clipPath id="corners"><rect width="{width}" height="20" rx="3"/></clipPath>
<g clip-path="url(#corners)"><rect width="{left}" height="20" fill="#555"/><rect x="{left}" width="{right}" height="20" fill="{colour}"/></g>
<g fill="#fff" {FONT}>{label_text}{value_text}</g>
</svg>
"##
    )
}

/// About how many pixels `text` takes in `FONT`.
fn text_width(text: &str) -> usize {
    let width = |character: char| match character {
        'i' | 'j' | 'l' | '\'' => 3,
        ' ' | '.' | ',' | 'f' | 't' | 'I' => 4,
        '-' | '/' | 'r' | '(' | ')' | ':' | '|' => 5,
        'm' | 'w' | 'M' | 'W' | '%' | '@' => 10,
        _ => 7 * character.width().unwrap_or(1),
    };
    visible(text).chars().map(width).sum()
}

fn escape(text: &str) -> String {
    visible(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
