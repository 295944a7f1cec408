//! `golf rules`, and the page of the docs that is made from the same records.

use std::fmt::Write;

use anyhow::{Result, bail};

use super::{Status, output};
use crate::core::text::suggestion;
use crate::host::languages::{Listed, all_rules};
use crate::host::report::render_table;

pub fn run(id: Option<&str>) -> Result<Status> {
    let rules = all_rules();
    let text = match id {
        Some(id) => {
            let id = known(id).map_err(anyhow::Error::msg)?;
            let named = rules.iter().filter(|it| it.rule.id.name == id);
            named.map(describe).collect::<Vec<_>>().join("\n")
        }
        None => {
            let row = |it: &Listed| {
                [it.rule.id.name, it.language, it.trust, it.rule.summary]
                    .map(String::from)
                    .to_vec()
            };
            let heading = ["rule", "language", "trust", "what it does"].map(String::from);
            render_table(&heading, &rules.iter().map(row).collect::<Vec<_>>())
        }
    };
    output::print_styled(&text)?;
    Ok(Status::Good)
}

/// An id as the records spell it.
pub fn known(id: &str) -> Result<String> {
    let ids: Vec<&str> = all_rules().iter().map(|it| it.rule.id.name).collect();
    let spelt = id.to_lowercase().replace([' ', '_'], "-");
    if !ids.contains(&spelt.as_str()) {
        bail!(
            "there is no rule `{id}`{}; `golf rules` lists them",
            suggestion(&spelt, ids)
        );
    }
    Ok(spelt)
}

fn describe(listed: &Listed) -> String {
    let (rule, indent) = (&listed.rule, |code: &str| {
        code.trim_end().replace('\n', "\n    ")
    });
    let mut text = format!(
        "{} ({}, {})\n\n{}\n",
        rule.id.name, listed.language, listed.trust, rule.summary
    );
    for (before, after) in rule.examples {
        let _ = write!(
            text,
            "\n    {}\n  becomes\n    {}\n",
            indent(before),
            indent(after)
        );
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    const INTRODUCTION: &str = "# Rules

Made from the rules' records; `UPDATE_DOCS=1 cargo test` writes it again. `golf rules` prints the same list,
`golf rules ID` adds examples, and `--skip ID` turns a rule off.

A safe rule keeps behaviour on every input. A bold one needs `--bold` and cases. A searched one is only a
guess, which [`--search`](search.md) runs.

In the examples of Python's idioms, `i` and `j` are integers, `n` is a natural number, `x` and `y` are floats,
`p` and `q` booleans, `s` and `t` strings, `a` is a list, `d` a dictionary, and `u` and `v` are anything.
";

    fn page() -> String {
        let mut page = INTRODUCTION.to_owned();
        for group in all_rules().chunk_by(|one, next| one.language == next.language) {
            let title = match group[0].language {
                "py" => "Python",
                "rs" => "Rust",
                _ => "Any language",
            };
            page +=
                &format!("\n## {title}\n\n| Rule | Trust | What it does |\n| --- | --- | --- |\n");
            for Listed { rule, trust, .. } in group {
                let summary = rule.summary.replace('|', r"\|");
                page += &format!("| `{}` | {trust} | {summary} |\n", rule.id.name);
            }
        }
        page
    }

    #[test]
    fn the_docs_list_todays_rules() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/rules.md");
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(path, page()).unwrap();
        }
        let is_fresh = std::fs::read_to_string(path).is_ok_and(|it| it == page());
        assert!(is_fresh, "run `UPDATE_DOCS=1 cargo test the_docs_list`");
    }

    #[test]
    fn ids_have_one_spelling_and_name_one_rule_in_a_language() {
        let mut seen = std::collections::HashSet::new();
        for Listed { rule, language, .. } in all_rules() {
            let id = rule.id.name;
            let is_plain = |it: u8| it.is_ascii_lowercase() || it.is_ascii_digit() || it == b'-';
            assert!(id.bytes().all(is_plain), "{id}");
            let clashes = seen.contains(&("any", id))
                || language == "any" && seen.iter().any(|(_, it)| *it == id);
            assert!(!clashes && seen.insert((language, id)), "{id}");
        }
    }
}
