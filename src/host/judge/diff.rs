//! A short diff around the first difference, however long the outputs are.

use similar::{Algorithm, ChangeTag, capture_diff_slices};

use super::compare::Mismatch;
use crate::core::text::visible;

const LINES_BEFORE: usize = 4;
const LINES_COMPARED: usize = 12;
const LINES_SHOWN: usize = 16;
const WIDTH: usize = 100;

/// Lines that start with `-` (expected), `+` (printed) or a space, with whitespace made visible.
pub fn diff(mismatch: &Mismatch) -> String {
    let (expected_start, actual_start) = (
        line_start(&mismatch.expected, mismatch.expected_at),
        line_start(&mismatch.actual, mismatch.actual_at),
    );
    let (before, expected) = mismatch.expected.split_at(expected_start);
    let expected: Vec<&[u8]> = lines(expected).take(LINES_COMPARED).collect();
    let actual: Vec<&[u8]> = lines(&mismatch.actual[actual_start..])
        .take(LINES_COMPARED)
        .collect();

    let mut shown: Vec<String> = lines(before)
        .rev()
        .take(LINES_BEFORE)
        .map(|line| show(' ', line, 0))
        .collect();
    shown.reverse();
    let operations = capture_diff_slices(Algorithm::Myers, &expected, &actual);
    for change in operations
        .iter()
        .flat_map(|operation| operation.iter_changes(&expected, &actual))
    {
        // Only the first line of each side has a known place of difference.
        let focus = |index, column| if index == Some(0) { column } else { 0 };
        shown.push(match change.tag() {
            ChangeTag::Equal => show(' ', change.value(), 0),
            ChangeTag::Delete => show(
                '-',
                change.value(),
                focus(change.old_index(), mismatch.expected_at - expected_start),
            ),
            ChangeTag::Insert => show(
                '+',
                change.value(),
                focus(change.new_index(), mismatch.actual_at - actual_start),
            ),
        });
    }
    // Past a few of each, more of the same sign would only push the other out of sight.
    let mut streak = (' ', 0);
    shown.retain(|line| {
        let sign = line.chars().next().unwrap_or(' ');
        streak = (sign, if sign == streak.0 { streak.1 + 1 } else { 1 });
        streak.1 <= LINES_BEFORE
    });
    shown.truncate(LINES_SHOWN);
    shown.join("\n")
}

pub fn line_number(text: &[u8], offset: usize) -> usize {
    text[..offset].iter().filter(|&&byte| byte == b'\n').count() + 1
}

fn lines(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}

fn line_start(text: &[u8], offset: usize) -> usize {
    text[..offset]
        .iter()
        .rposition(|&byte| byte == b'\n')
        .map_or(0, |newline| newline + 1)
}

/// The part of a line around the byte at `focus`.
fn show(sign: char, line: &[u8], focus: usize) -> String {
    let is_boundary = |at: &usize| line.get(*at).is_none_or(|byte| byte & 0xc0 != 0x80);
    let boundary = |at: usize| (at..at + 4).find(is_boundary).unwrap_or(at).min(line.len());
    let start = if focus < WIDTH * 3 / 4 {
        0
    } else {
        boundary(focus - WIDTH / 2)
    };
    let end = boundary(start + WIDTH);
    let piece = |piece: &[u8]| match piece.split_last() {
        Some((b' ', rest)) => visible(rest) + "·",
        Some((b'\t', rest)) => visible(rest) + "→",
        Some((b'\n', rest)) => visible(rest) + "↵",
        _ => visible(piece),
    };
    let text: String = line[start..end]
        .split_inclusive(|byte| b" \t\n".contains(byte))
        .map(piece)
        .collect();
    let cut = |is_cut| if is_cut { "…" } else { "" };
    format!("{sign}{}{text}{}", cut(start > 0), cut(end < line.len()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::hole::{JudgeName, Rules};
    use crate::host::judge::compare::mismatch;

    fn diff_of(expected: &[u8], actual: &[u8]) -> String {
        diff(&mismatch(&Rules::of(JudgeName::Exact), expected, actual).unwrap())
    }

    #[test]
    fn whitespace_and_stray_bytes_show() {
        assert_eq!(
            diff_of(b"a\nb c\n", b"a\nb\tc \xff\r"),
            " a↵\n-b·c↵\n+b→c·\\xff\\r"
        );
    }

    #[test]
    fn huge_outputs_give_a_short_diff_at_the_difference() {
        let long_line = "é".repeat(100_000);
        let diff = diff_of(
            format!("{long_line}x{long_line}").as_bytes(),
            format!("{long_line}y{}", "z\n".repeat(100_000)).as_bytes(),
        );
        assert!(
            diff.starts_with("-…éé")
                && diff.contains("éxé")
                && diff.contains("éyz↵")
                && diff.len() < 400,
            "{diff}"
        );
    }
}
