//! Puts a failure into words.

use serde::{Deserialize, Serialize};

use super::compare::{self, Mismatch};
use super::diff::{diff, line_number};
use super::verdict::{FailedRun, Failure, Verdict};
use crate::core::source::UTF8_BOM;
use crate::core::text::{shell_word, visible, visible_lines};
use crate::host::game::Game;
use crate::host::hole::{Input, JudgeName, Rules};
use crate::host::process::Outcome;

const INPUT_SHOWN: usize = 1500;
const CAUSE_SHOWN: usize = 4000;
const STREAM_SHOWN: usize = 1 << 20;

/// Why a solution failed. Every string is safe to print.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Detail {
    pub cause: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stderr: Option<String>,
    /// A shell command that shows the failure again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay: Option<String>,
}

impl Detail {
    /// For one that was read from a file, which anyone may have written.
    pub fn made_visible(mut self) -> Self {
        let optional = [
            &mut self.case,
            &mut self.input,
            &mut self.diff,
            &mut self.stderr,
            &mut self.replay,
        ];
        for text in optional.into_iter().flatten().chain([&mut self.cause]) {
            *text = visible_lines(&*text);
        }
        self
    }

    /// All of it as plain lines.
    pub fn plain(&self) -> String {
        self.parts()
            .fold(self.cause.clone(), |text, (label, part)| {
                format!("{text}\n{label}:\n{part}")
            })
    }

    /// The parts that are there, each with its label, in reading order.
    pub fn parts(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let parts = [
            ("case", &self.case),
            ("input", &self.input),
            ("diff", &self.diff),
            ("stderr", &self.stderr),
            ("replay", &self.replay),
        ];
        parts
            .into_iter()
            .filter_map(|(label, text)| Some((label, text.as_deref()?)))
    }
}

/// What one run printed, and how it ended. Every string is safe to print.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Printed {
    pub stdout: String,
    pub stderr: String,
    pub end: String,
}

impl Printed {
    pub fn of(outcome: &Outcome) -> Self {
        let shown = |stream: &[u8]| cut_at(stream, stream.len().min(STREAM_SHOWN));
        Self {
            stdout: shown(&outcome.stdout),
            stderr: shown(&outcome.stderr),
            end: outcome.end.to_string(),
        }
    }
}

impl Failure {
    pub fn detail(&self, rules: &Rules, game: Option<Game>) -> Detail {
        let mut detail = self.detail_of_one_run(rules, game);
        if self.is_intermittent {
            detail.cause +=
                "\nit passed when the same case was run again, so it is not right every time";
        }
        detail
    }

    fn detail_of_one_run(&self, rules: &Rules, game: Option<Game>) -> Detail {
        let mut detail = Detail {
            cause: shortened(self.cause.as_bytes(), CAUSE_SHOWN),
            ..Detail::default()
        };
        let Some(FailedRun { case, outcome, .. }) = &self.run else {
            return detail;
        };
        detail.case = Some(visible(&case.name));
        detail.input = shown_input(&case.input, game);
        detail.stderr = Some(visible_lines(outcome.last_words()))
            .filter(|words| !words.is_empty() && !outcome.succeeded());
        // What a checker refuses need not be like the answer.
        let mismatch = compare::mismatch(rules, &case.answer, &outcome.stdout);
        let Some(mismatch) = mismatch.filter(|_| rules.checker.is_none()) else {
            return detail;
        };
        let line = line_number(&mismatch.expected, mismatch.expected_at);
        if rules.judge == JudgeName::Arc {
            detail.cause += &format!(", on example {line} of the task");
            detail.input = case
                .input
                .stdin
                .split(|&byte| byte == b'\n')
                .nth(line - 1)
                .map(|grid| shortened(&rows(grid), INPUT_SHOWN));
            detail.diff = (!mismatch.is_cut_short())
                .then(|| grid_diff(&mismatch))
                .flatten();
            return detail;
        }
        if !matches!(self.verdict, Verdict::WrongOutput | Verdict::Crash) {
            return detail;
        }
        detail.diff = Some(diff(&mismatch));
        detail.cause += &format!("; it first differs on line {line}");
        match game.map(|game| game.move_at(&case.input.stdin, mismatch.expected_at)) {
            Some(Some((number, key))) => detail.cause += &format!(", at move {number} (`{key}`)"),
            Some(None) => detail.cause += ", before the first move",
            None => {}
        }
        if let Some(index) = argument_at(rules, &case.input, &mismatch) {
            let (count, argument) = (
                case.input.args.len(),
                case.input.args[index].as_encoded_bytes(),
            );
            detail.cause += &format!(", which is for argument {} of {count}", index + 1);
            detail.input = Some(shortened(argument, INPUT_SHOWN));
        }
        let notes = [
            compare::subtle_difference(&mismatch.expected, &mismatch.actual),
            odd_input(&case.input),
        ];
        detail
            .cause
            .extend(notes.into_iter().flatten().map(|note| format!("\n{note}")));
        detail
    }
}

/// The argument that a wrong line answers, where the answer has a like part for each of several.
fn argument_at(rules: &Rules, input: &Input, mismatch: &Mismatch) -> Option<usize> {
    let count = input.args.len();
    if count < 2 || rules.any_order.is_some() || rules.quine {
        return None;
    }
    let lines: Vec<&[u8]> = mismatch
        .expected
        .trim_ascii_end()
        .split(|&byte| byte == b'\n')
        .collect();
    let line = line_number(&mismatch.expected, mismatch.expected_at) - 1;
    let blanks = |lines: &[&[u8]]| lines.iter().filter(|line| line.is_empty()).count();
    let index = match lines.len() {
        length if length == count => line,
        length if blanks(&lines) + 1 == count => blanks(&lines[..line.min(length)]),
        length if length % count == 0 => line / (length / count),
        _ => return None,
    };
    (line < lines.len()).then_some(index)
}

fn odd_input(Input { stdin, args }: &Input) -> Option<String> {
    let oddity = match stdin[..] {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "is UTF-16",
        _ if stdin.starts_with(UTF8_BOM) => "starts with a byte order mark (BOM)",
        _ if stdin.contains(&b'\r') => "has CR or CRLF line ends",
        _ if args
            .iter()
            .any(|arg| arg.as_encoded_bytes().ends_with(b" ")) =>
        {
            "has an argument with trailing space"
        }
        _ => return None,
    };
    Some(format!(
        "the input {oddity}, and the solution gets it as it is"
    ))
}

fn shown_input(input: &Input, game: Option<Game>) -> Option<String> {
    let args: Vec<String> = input
        .args
        .iter()
        .map(|arg| shell_word(arg.as_encoded_bytes()))
        .collect();
    let args = if args.is_empty() {
        String::new()
    } else {
        format!("arguments: {}\n", args.join(" "))
    };
    let stdin = game.map_or_else(
        || input.stdin.clone(),
        |game| compact_script(game, &input.stdin),
    );
    Some(shortened(
        [args.as_bytes(), &stdin].concat().trim_ascii_end(),
        INPUT_SHOWN,
    ))
    .filter(|text| !text.is_empty())
}

/// The same script with all its moves on one line.
pub fn compact_script(game: Game, script: &[u8]) -> Vec<u8> {
    let mut lines = script.split_inclusive(|&byte| byte == b'\n');
    let mut compact: Vec<u8> = lines
        .by_ref()
        .take(game.header_lines())
        .flatten()
        .copied()
        .collect();
    compact.extend(lines.flat_map(<[u8]>::trim_ascii));
    compact
}

fn shortened(text: &[u8], limit: usize) -> String {
    let kept = text
        .split_inclusive(|&byte| byte == b'\n')
        .take(40)
        .map(<[u8]>::len)
        .sum::<usize>()
        .min(limit);
    cut_at(text, kept)
}

fn cut_at(text: &[u8], kept: usize) -> String {
    let rest = if kept < text.len() {
        format!("… ({} more bytes)", text.len() - kept)
    } else {
        String::new()
    };
    visible_lines(&text[..kept]) + &rest
}

/// A JSON grid with each row on its own line.
fn rows(grid: &[u8]) -> Vec<u8> {
    String::from_utf8_lossy(grid)
        .replace("],[", "],\n[")
        .replace("true", "1")
        .replace("false", "0")
        .into()
}

fn grid_diff(mismatch: &Mismatch) -> Option<String> {
    let grid = |text: &[u8]| rows(text.split(|&byte| byte == b'\n').next().unwrap_or_default());
    let (expected, actual) = (
        grid(&mismatch.expected[mismatch.expected_at..]),
        grid(&mismatch.actual[mismatch.actual_at..]),
    );
    compare::mismatch(&Rules::of(JudgeName::Exact), &expected, &actual)
        .as_ref()
        .map(diff)
}
