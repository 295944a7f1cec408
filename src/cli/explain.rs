//! What `gen` and `min` tell about a result, on standard error.

use std::fmt::Write;

use super::args::Search;
use super::output;
use crate::core::search::{Polished, Winner};
use crate::core::source::Score;
use crate::core::text::counted;
use crate::host::languages::Pack;
use crate::host::minimise::Evidence;

const CHOICE_SHOWN: usize = 60;

/// `12 bytes`, and the characters too where they differ.
pub fn sizes(code: &[u8]) -> String {
    let (bytes, chars) = (code.len(), Score::Chars.of(code));
    if bytes == chars {
        counted(bytes, "byte")
    } else {
        format!(
            "{}, {}",
            counted(bytes, "byte"),
            counted(chars, "character")
        )
    }
}

/// The end of a summary.
pub fn evidence(evidence: &Evidence) -> String {
    let known = counted(evidence.cases, "case");
    let verified = match *evidence {
        Evidence { unseen: 1.., .. } => {
            format!(", verified on {known} and {} unseen", evidence.unseen)
        }
        Evidence { cases: 1.., .. } => format!(", verified on {known}"),
        Evidence { tested: true, .. } => ", verified".to_owned(),
        _ => String::new(),
    };
    match evidence.candidates {
        0 => verified,
        count => format!(
            "{verified}, after a search of {}",
            counted(count, "candidate")
        ),
    }
}

pub fn choices(winner: &Winner) -> String {
    let template = &winner.entrant.template;
    let mut text = format!("choices in {}:", winner.entrant.path.display());
    for index in template.reached(&winner.picks) {
        let choice = &template.choices()[index];
        let taken = template.taken(&winner.picks, index);
        let code = taken
            .lines()
            .map(str::trim)
            .filter(|line| !line.starts_with("# ") && !line.starts_with("//"));
        let code = code.collect::<Vec<_>>().join(" ");
        let shown: String = code.trim().chars().take(CHOICE_SHOWN).collect();
        let cut = if shown.len() < code.trim().len() {
            "…"
        } else {
            ""
        };
        let name = choice
            .name
            .as_ref()
            .map(|name| format!(" ({name})"))
            .unwrap_or_default();
        let _ = write!(
            text,
            "\n  line {}{name}: {} of {}: {shown}{cut}",
            choice.line,
            winner.picks[index] + 1,
            choice.alternatives
        );
    }
    if template.choices().is_empty() {
        text + " none"
    } else {
        text
    }
}

/// The bytes saved by each rewrite and by packing, from `source` down.
pub fn savings(source: &[u8], polished: &Polished) -> String {
    let line = |bytes: String, what: &str| format!("{bytes:>8}  {what}\n");
    let mut text = line(source.len().to_string(), "bytes of source");
    for (rewrite, saved) in polished
        .shrunk
        .savings
        .iter()
        .filter(|(_, saved)| *saved != 0)
    {
        text += &line(
            format!("{:+}", -saved),
            &format!(
                "{}{}",
                rewrite.name,
                if rewrite.bold { " (bold)" } else { "" }
            ),
        );
    }
    if let Some((packer, code)) = &polished.packed {
        text += &line(
            format!(
                "{:+}",
                code.len() as isize - polished.shrunk.code.len() as isize
            ),
            &format!("packing with {packer}"),
        );
    }
    text += &line(polished.code().len().to_string(), "bytes in the end");
    for (packer, size) in polished.packings.iter().filter(|(packer, _)| {
        polished
            .packed
            .as_ref()
            .is_none_or(|(used, _)| used != packer)
    }) {
        text += &line(
            String::new(),
            &format!("(not used: {packer} gives about {size})"),
        );
    }
    text.trim_end().to_owned()
}

/// What the user should know even without `--explain`.
pub fn remarks(name: &str, polished: &Polished, search: &Search) {
    let bold: Vec<&str> = polished
        .shrunk
        .savings
        .iter()
        .filter(|(rewrite, _)| rewrite.bold)
        .map(|(rewrite, _)| rewrite.name)
        .collect();
    if !bold.is_empty() && !search.search {
        output::say(format!("{name}: bold rewrites used: {}", bold.join(", ")));
    }
    let backed_out: Vec<&str> = polished
        .backed_out
        .iter()
        .filter(|rewrite| search.explain || !rewrite.bold)
        .map(|rewrite| rewrite.name)
        .collect();
    if !backed_out.is_empty() {
        output::say(format!(
            "{name}: backed out where they failed: {}",
            backed_out.join(", ")
        ));
    }
    if let (Pack::Only(packer), None) = (search.pack, &polished.packed) {
        output::say(format!(
            "{name}: not packed, since `{}` is not smaller or not allowed here",
            packer.name()
        ));
    }
}
