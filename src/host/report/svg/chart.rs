//! A step chart of sizes, with one step along for each commit that changed one.

use std::collections::BTreeMap;

use super::{FONT, escape, text_width};
use crate::host::report::Row;
use crate::host::report::history::Revision;

/// Told apart also by readers who see few colours. More solutions than this are charted as one total.
const COLOURS: [&str; 10] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#882255",
    "#999933", "#555555",
];
const LEFT: f64 = 64.0;
const TOP: f64 = 44.0;
const WIDTH: f64 = 560.0;
const HEIGHT: f64 = 260.0;
const DATES_SHOWN: usize = 6;

/// A name, and its size at each revision where it exists.
type Series = (String, Vec<Option<usize>>);

/// `rows` are today's solutions, which end the chart if they differ from the last commit.
pub fn chart(mut history: Vec<Revision>, rows: &[Row]) -> String {
    let mut committed = BTreeMap::new();
    committed.extend(history.iter().flat_map(|revision| revision.changes.clone()));
    let mut today: BTreeMap<String, Option<usize>> =
        committed.keys().map(|path| (path.clone(), None)).collect();
    today.extend(rows.iter().map(|row| (row.path.clone(), Some(row.bytes))));
    if today != committed {
        history.push(Revision {
            label: "uncommitted".to_owned(),
            changes: today,
        });
    }
    let series = series(&history, rows);

    let largest = series
        .iter()
        .flat_map(|(_, sizes)| sizes)
        .flatten()
        .copied()
        .max()
        .unwrap_or(0);
    let step = round_step(largest);
    let ceiling = largest.div_ceil(step).max(1) * step;
    let x = |index: usize| LEFT + WIDTH * index as f64 / history.len().max(1) as f64;
    let y = |size: usize| TOP + HEIGHT * (1.0 - size as f64 / ceiling as f64);

    let mut marks = String::new();
    for size in (0..=ceiling).step_by(step) {
        marks += &format!(
            r##"<path d="M{LEFT} {:.1}h{WIDTH}" stroke="#e0e0e0"/>"##,
            y(size)
        );
        marks += &format!(
            "<text x=\"{}\" y=\"{:.1}\" text-anchor=\"end\">{size}</text>\n",
            LEFT - 8.0,
            y(size) + 4.0
        );
    }
    for (index, revision) in history
        .iter()
        .enumerate()
        .step_by(history.len().div_ceil(DATES_SHOWN).max(1))
    {
        marks += &format!(r##"<path d="M{:.1} {}v5" stroke="#999"/>"##, x(index), y(0));
        marks += &format!(
            "<text x=\"{:.1}\" y=\"{}\" text-anchor=\"middle\">{}</text>\n",
            x(index),
            y(0) + 18.0,
            escape(&revision.label)
        );
    }
    let mut widest_label = 0;
    for (number, ((name, sizes), colour)) in series.iter().zip(COLOURS).enumerate() {
        let mut path = String::new();
        for (index, size) in sizes
            .iter()
            .enumerate()
            .filter_map(|(index, size)| Some((index, (*size)?)))
        {
            let continues = index > 0 && sizes[index - 1].is_some();
            path += &format!(
                "{}{:.1} {:.1}H{:.1}",
                if continues { 'L' } else { 'M' },
                x(index),
                y(size),
                x(index + 1)
            );
        }
        let label = format!("{name}: {}", sizes.last().copied().flatten().unwrap_or(0));
        let (legend_x, legend_y) = (LEFT + WIDTH + 16.0, TOP + 20.0 * number as f64);
        marks += &format!(
            r#"<path d="{path}M{legend_x} {legend_y}h16" fill="none" stroke="{colour}" stroke-width="2"/>"#
        );
        marks += &format!(
            "<text x=\"{}\" y=\"{}\">{}</text>\n",
            legend_x + 22.0,
            legend_y + 4.0,
            escape(&label)
        );
        widest_label = widest_label.max(text_width(&label));
    }
    let (width, height) = (
        LEFT + WIDTH + 54.0 + widest_label as f64,
        TOP + HEIGHT + 32.0,
    );
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" role="img" {FONT} fill="#333">
<title>Bytes, by commit</title>
<rect width="{width}" height="{height}" fill="#fff"/>
<text x="{LEFT}" y="24" font-size="14" font-weight="bold">Bytes, by commit</text>
{marks}</svg>
"##
    )
}

/// Largest today first, so that the legend reads in the order of the lines.
fn series(history: &[Revision], rows: &[Row]) -> Vec<Series> {
    if rows.len() > COLOURS.len() {
        let mut sizes = BTreeMap::new();
        let total = |revision: &Revision| {
            sizes.extend(revision.changes.clone());
            Some(sizes.values().flatten().sum())
        };
        return vec![(
            format!("all {} solutions", rows.len()),
            history.iter().map(total).collect(),
        )];
    }
    let of_row = |row: &Row| {
        let mut size = None;
        let size_at = |revision: &Revision| {
            size = revision.changes.get(&row.path).copied().unwrap_or(size);
            size
        };
        (
            format!(
                "{} {}",
                row.hole,
                row.path.rsplit('/').next().unwrap_or_default()
            ),
            history.iter().map(size_at).collect(),
        )
    };
    let mut series: Vec<Series> = rows.iter().map(of_row).collect();
    series.sort_by_key(|(_, sizes)| std::cmp::Reverse(sizes.last().copied()));
    series
}

/// 1, 2 or 5 times a power of ten, for at most six grid lines.
fn round_step(largest: usize) -> usize {
    let steps = (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10usize.pow(power)));
    steps
        .into_iter()
        .find(|step| largest / step < 6)
        .unwrap_or(largest)
}
