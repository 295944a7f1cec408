//! Reads the choice points of a template: `{@ a @| b @}`, and `choose`, `or`, `end` lines.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Choice, Part};
use crate::core::source::SourceError;
use crate::core::text::{counted, suggestion};

const DEEPEST: usize = 64;

static MARK: LazyLock<Regex> = LazyLock::new(|| {
    let line = r"(?m:^[ \t]*(?<comment>\#|//)@[ \t]*(?<word>[A-Za-z]*)(?<rest>.*)$\n?)";
    Regex::new(&format!(
        r"{line}|(?<open>\{{@(?:(?<name>[A-Za-z0-9_-]+):\s*|\s+))|(?<next>@\|\s*)|(?<close>@\}})"
    ))
    .expect("a valid pattern")
});

/// A choice point whose end has not been read yet.
struct Open {
    inline: bool,
    offset: usize,
    choice: usize,
    /// What came before it in the enclosing alternative.
    before: Vec<Part>,
    alternatives: Vec<Vec<Part>>,
}

#[derive(Default)]
struct Parser<'a> {
    text: &'a str,
    /// Text before this offset is in `parts` already.
    consumed: usize,
    parts: Vec<Part>,
    open: Vec<Open>,
    choices: Vec<Choice>,
}

pub(super) fn parse(text: &str) -> Result<(Vec<Part>, Vec<Choice>), SourceError> {
    let mut parser = Parser {
        text,
        ..Parser::default()
    };
    for mark in MARK.captures_iter(text) {
        if mark.name("word").is_some() {
            parser.line_mark(&mark)?
        } else {
            parser.inline_mark(&mark)?
        }
    }
    if let Some(open) = parser.open.last() {
        return Err(parser.never_closed(open));
    }
    parser.parts.push(Part::Text(parser.consumed..text.len()));
    Ok((parser.parts, parser.choices))
}

impl Parser<'_> {
    fn inline_mark(&mut self, mark: &Captures) -> Result<(), SourceError> {
        if let Some(open) = mark.name("open") {
            self.take_text_before(mark, false);
            return self.begin(
                true,
                open.start(),
                mark.name("name").map(|name| name.as_str()),
            );
        }
        // Outside an inline choice, `@|` and `@}` are ordinary text.
        if !self.open.last().is_some_and(|open| open.inline) {
            return Ok(());
        }
        self.take_text_before(mark, true);
        self.end_alternative(mark.name("close").is_some())
    }

    fn line_mark(&mut self, mark: &Captures) -> Result<(), SourceError> {
        const WORDS: [&str; 3] = ["choose", "or", "end"];
        let offset = mark.name("comment").map_or(0, |comment| comment.start());
        let word = mark["word"].to_lowercase();
        if !WORDS.contains(&word.as_str()) {
            // Other tools have comments of this shape, but not inside our choices.
            let unknown = || {
                self.error(
                    offset,
                    format!(
                        "expected `choose`, `or` or `end`{}",
                        suggestion(&word, WORDS)
                    ),
                )
            };
            return if self.open.is_empty() {
                Ok(())
            } else {
                Err(unknown())
            };
        }
        let mut rest = mark["rest"]
            .split_whitespace()
            .take_while(|word| !word.starts_with(['#', '/']));
        let name = if word == "choose" { rest.next() } else { None };
        if let Some(extra) = rest.next() {
            return Err(self.error(
                offset,
                format!("unexpected `{extra}`; start a remark with `#` or `//`"),
            ));
        }
        self.take_text_before(mark, false);
        match self.open.last() {
            _ if word == "choose" => self.begin(false, offset, name),
            None => Err(self.error(offset, format!("`{word}` has no `choose` before it"))),
            Some(open) if open.inline => Err(self.never_closed(open)),
            Some(_) => self.end_alternative(word == "end"),
        }
    }

    fn take_text_before(&mut self, mark: &Captures, trim: bool) {
        let mark = mark.get_match();
        let text = &self.text[self.consumed..mark.start()];
        let length = if trim {
            text.trim_end().len()
        } else {
            text.len()
        };
        self.parts
            .push(Part::Text(self.consumed..self.consumed + length));
        self.consumed = mark.end();
    }

    fn begin(
        &mut self,
        inline: bool,
        offset: usize,
        name: Option<&str>,
    ) -> Result<(), SourceError> {
        if self.open.len() == DEEPEST {
            return Err(self.error(offset, format!("choices nest more than {DEEPEST} deep")));
        }
        let linked = self
            .choices
            .iter()
            .position(|choice| name.is_some() && choice.name.as_deref() == name);
        let choice = linked.unwrap_or_else(|| {
            let line = self.text[..offset].matches('\n').count() + 1;
            self.choices.push(Choice {
                name: name.map(str::to_owned),
                line,
                alternatives: 0,
            });
            self.choices.len() - 1
        });
        self.open.push(Open {
            inline,
            offset,
            choice,
            before: std::mem::take(&mut self.parts),
            alternatives: Vec::new(),
        });
        Ok(())
    }

    fn end_alternative(&mut self, is_last: bool) -> Result<(), SourceError> {
        let mut open = self.open.pop().expect("callers have looked");
        open.alternatives.push(std::mem::take(&mut self.parts));
        if !is_last {
            self.open.push(open);
            return Ok(());
        }
        let (choice, count) = (&mut self.choices[open.choice], open.alternatives.len());
        if ![0, count].contains(&choice.alternatives) {
            let (name, here) = (
                choice.name.as_deref().unwrap_or_default(),
                counted(count, "alternative"),
            );
            let message = format!(
                "`{name}` has {here} here, but {} on line {}",
                choice.alternatives, choice.line
            );
            return Err(self.error(open.offset, message));
        }
        choice.alternatives = count;
        self.parts = open.before;
        self.parts.push(Part::Point {
            choice: open.choice,
            alternatives: open.alternatives,
        });
        Ok(())
    }

    fn never_closed(&self, open: &Open) -> SourceError {
        self.error(
            open.offset,
            format!(
                "this choice is never closed with `{}`",
                if open.inline { "@}" } else { "end" }
            ),
        )
    }

    fn error(&self, offset: usize, message: String) -> SourceError {
        SourceError::at(self.text.as_bytes(), offset, message)
    }
}
