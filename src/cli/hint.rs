//! `golf hint`.

use std::fmt::Write;
use std::ops::Range;

use anstyle::{AnsiColor, Style};
use anyhow::{Result, ensure};
use serde_json::json;

use super::args::{Hint as Arguments, HintFormat};
use super::progress::Warnings;
use super::{Status, output};
use crate::core::golfer::Budget;
use crate::core::shrink::Options;
use crate::core::source::SourceError;
use crate::core::text::{counted, visible};
use crate::host::hint::{Hint, Hints, hints};
use crate::host::languages::{Pack, Wishes, all_rules};
use crate::host::minimise::{Flags, Grounds, Request};
use crate::host::toolchain::Toolchains;

/// How many characters of a long line are shown on each side of an edit.
const CONTEXT: usize = 30;

pub fn run(args: &Arguments, toolchains: &Toolchains) -> Result<Status> {
    let file = output::read_source(&args.file, args.lang)?;
    let flags = Flags {
        judge: args.judge,
        adjust: &|rules| args.running.adjust(rules),
        cold: args.running.cold,
        cases: args.cases.as_deref(),
        test: None,
        generator: args.generator.as_deref(),
        needs_evidence: args.bold || args.search,
        assumes_no_input: args.search,
    };
    let grounds = Grounds::find(flags, &file, toolchains, &Warnings)?;
    ensure!(
        grounds.has_cases() || !args.bold,
        "--bold needs --cases or a hole around the file, since nothing else can vouch for its hints"
    );
    ensure!(
        grounds.has_cases() || !args.search,
        "--search needs --cases, --generator or a hole around the file, since it may take input"
    );
    if grounds.has_cases() {
        output::warn_once_if_unconfined();
    }
    let score = grounds.score();
    let request = Request {
        admits: &|_| Ok(true),
        wishes: Wishes {
            pack: Pack::None,
            score,
            python: None,
        },
        options: Options {
            effort: 1,
            score,
            ..Options::default()
        },
        bold: args.bold || args.search,
        skipped: &[],
        search: args.search.then(Budget::default),
    };
    let found = hints(&request, &grounds, &Warnings)?;
    let name = file.path.display().to_string();
    match args.format {
        HintFormat::Json => output::print_bytes(format!("{:#}\n", as_json(&found)).as_bytes())?,
        HintFormat::Text => {
            let mut rules = all_rules();
            rules.retain(|it| ["any", file.lang.extension()].contains(&it.language));
            let mut explained = Vec::new();
            for hint in &found.hints {
                let listed = rules.iter().find(|it| it.rule.id == hint.edit.rule);
                let is_new = !explained.contains(&hint.edit.rule);
                explained.push(hint.edit.rule);
                let saving = counted(hint.saves, score.unit());
                output::print_styled(&as_text(
                    hint,
                    &found.text,
                    &name,
                    &saving,
                    listed.map_or("safe", |it| it.trust),
                    listed.filter(|_| is_new).map(|it| it.rule.summary),
                ))?;
            }
        }
    }
    let verified = match found.cases {
        1.. if !found.hints.is_empty() => {
            format!(", each verified on {}", counted(found.cases, "case"))
        }
        _ => String::new(),
    };
    output::say(format!(
        "{name}: {}{verified}",
        counted(found.hints.len(), "hint")
    ));
    Ok(Status::Good)
}

fn position(text: &str, offset: usize) -> (usize, usize) {
    let SourceError { line, column, .. } = SourceError::at(text.as_bytes(), offset, "");
    (line, column)
}

fn as_json(Hints { text, hints, .. }: &Hints) -> serde_json::Value {
    let record = |hint: &Hint| {
        let (line, column) = position(text, hint.span().start);
        json!({
            "line": line,
            "column": column,
            "rule": hint.edit.rule.name,
            "before": text[hint.span()],
            "after": hint.replacement(text),
            "saves": hint.saves,
        })
    };
    json!({"schema": 1, "hints": hints.iter().map(record).collect::<Vec<_>>()})
}

fn as_text(
    hint: &Hint,
    text: &str,
    name: &str,
    saving: &str,
    trust: &str,
    summary: Option<&str>,
) -> String {
    let (bold, rule) = (Style::new().bold(), hint.edit.rule);
    let (line, column) = position(text, hint.span().start);
    let trust = if rule.bold {
        format!(", {trust}")
    } else {
        String::new()
    };
    let mut shown = format!(
        "{bold}hint: saves {saving}{bold:#} [{}{trust}]\n    --> {}:{line}:{column}\n",
        rule.name,
        visible(name)
    );
    // Edits that are near each other are shown as one.
    let is_near = |first: &(Range<usize>, String), second: &(Range<usize>, String)| {
        let between = &text[first.0.end..second.0.start];
        between.len() <= 2 * CONTEXT && !between.contains('\n')
    };
    for edits in hint.edit.edits.chunk_by(is_near) {
        let mut part = Hint {
            edit: hint.edit.clone(),
            saves: 0,
        };
        part.edit.edits = edits.to_vec();
        let (span, new) = (part.span(), part.replacement(text));
        shown += &excerpt(text, &span, &text[span.clone()], '-', AnsiColor::Red);
        shown += &excerpt(text, &span, &new, '+', AnsiColor::Green);
    }
    if let Some(summary) = summary {
        let _ = writeln!(shown, "     = {summary}");
    }
    shown + "\n"
}

/// The lines around `span`, with `middle` in its place. Within one line, that is underlined.
fn excerpt(text: &str, span: &Range<usize>, middle: &str, sign: char, colour: AnsiColor) -> String {
    let plain = |code: &str| visible(code.replace('\t', "    "));
    let before = text[..span.start].rsplit('\n').next().unwrap_or_default();
    let after = text[span.end..].split('\n').next().unwrap_or_default();
    let before = match before.char_indices().nth_back(CONTEXT) {
        Some((at, _)) if at > 0 => format!("…{}", plain(&before[at..])),
        _ => plain(before),
    };
    let after = match after.char_indices().nth(CONTEXT) {
        Some((at, _)) => format!("{}…", plain(&after[..at])),
        None => plain(after),
    };
    let (style, first) = (colour.on_default(), position(text, span.start).0);
    let lines: Vec<String> = middle.split('\n').map(plain).collect();
    let mut shown = String::new();
    for (index, line) in lines.iter().enumerate() {
        let start = if index == 0 { &before[..] } else { "" };
        let end = if index + 1 == lines.len() {
            &after[..]
        } else {
            ""
        };
        let _ = writeln!(
            shown,
            "{:>4} {style}{sign}{style:#} {start}{style}{line}{style:#}{end}",
            first + index
        );
    }
    if let ([line], '-') = (&lines[..], sign) {
        let (margin, marks) = (
            before.chars().count(),
            "^".repeat(line.chars().count().max(1)),
        );
        let _ = writeln!(shown, "     | {:margin$}{style}{marks}{style:#}", "");
    }
    shown
}
