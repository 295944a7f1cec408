//! What the shrinker asks of a compiler.

use std::ops::Range;

use serde::Deserialize;

/// Checks candidates, without building them.
pub trait Compiler: Sync {
    /// The MIR of a program, as `rustc --emit=mir` writes it, or its errors.
    fn screen(&self, source: &str) -> Result<String, Vec<Diagnostic>>;
}

/// One error of the compiler's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostic {
    /// The message with all its labels and notes.
    pub text: String,
    /// The bytes of the source that it points at, the main place first.
    pub spans: Vec<Range<usize>>,
}

#[derive(Deserialize)]
struct Message {
    message: String,
    level: String,
    spans: Vec<Span>,
    children: Vec<Message>,
}

#[derive(Deserialize)]
struct Span {
    file_name: String,
    byte_start: usize,
    byte_end: usize,
    is_primary: bool,
    label: Option<String>,
    suggested_replacement: Option<String>,
    expansion: Option<Box<Expansion>>,
}

#[derive(Deserialize)]
struct Expansion {
    span: Span,
}

impl Diagnostic {
    /// The errors in `file`, from the output of `--error-format=json`.
    pub fn read_all(json: &str, file: &str) -> Vec<Self> {
        let messages = json
            .lines()
            .filter_map(|line| serde_json::from_str::<Message>(line).ok());
        let errors =
            messages.filter(|message| message.level == "error" && !message.spans.is_empty());
        errors.map(|message| Self::read(&message, file)).collect()
    }

    fn read(error: &Message, file: &str) -> Self {
        let mut diagnostic = Self::default();
        for message in std::iter::once(error).chain(&error.children) {
            let mut spans: Vec<&Span> = message.spans.iter().collect();
            spans.sort_by_key(|span| !span.is_primary);
            diagnostic.text += &format!("{}\n", message.message);
            for span in spans {
                for remark in [&span.label, &span.suggested_replacement]
                    .into_iter()
                    .flatten()
                {
                    diagnostic.text += &format!("{remark}\n");
                }
                let calls =
                    std::iter::successors(Some(span), |it| Some(&it.expansion.as_ref()?.span));
                let ours = calls.filter(|it| it.file_name == file);
                diagnostic
                    .spans
                    .extend(ours.map(|it| it.byte_start..it.byte_end));
            }
        }
        diagnostic
    }
}
