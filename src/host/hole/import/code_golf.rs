//! Holes from a checkout of code-golf/code-golf.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use yaml_rust2::{Yaml, YamlLoader};

use super::{go_template, quoted, read_text};
use crate::core::source::SourceError;
use crate::core::text::suggestion;
use crate::host::hole::{Input, JudgeName, NewHole};
use crate::host::notice;

const HOLES: &str = "config/data/holes.toml";
/// A hole of this ending swaps the arguments and the answers of the one without it.
const INVERSE: &str = "-inverse";

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Entry {
    name: String,
    aliases: Vec<String>,
    redirects: Vec<String>,
    synopsis: String,
    preamble: String,
    /// JSON, for the preamble's tables.
    data: String,
    case_fold: bool,
    multiset_item_delimiter: Option<String>,
    variants: Vec<Entry>,
}

/// An argument, and an answer to it.
type Test = (String, String);

pub fn checkout_around(path: &Path) -> Option<PathBuf> {
    let path = path.canonicalize().ok()?;
    let mut above = path.ancestors().take(4);
    let root = above.find(|root| root.join(HOLES).is_file())?;
    // A folder of samples may well lie in a checkout.
    let is_its_own = path == root
        || ["config", "hole"]
            .iter()
            .any(|part| path.starts_with(root.join(part)));
    is_its_own.then(|| root.to_owned())
}

pub fn import(name: &str, checkout: &Path) -> Result<NewHole> {
    let entries = entries(&checkout.join(HOLES))?;
    let entry = find(&entries, name)?;
    let id = id_of(&entry.name);
    let read = |path: String| {
        let path = checkout.join(path);
        path.is_file().then(|| read_text(&path)).transpose()
    };
    let answer = read(format!(
        "config/hole-answers/{}.txt",
        id.replace("√2", "root-2")
    ))?;
    let base = id.strip_suffix(INVERSE);
    let tests = read(format!("hole/fixed-tests/{}.txt", base.unwrap_or(&id)))?;
    let mut tests = parse_tests(&tests.unwrap_or_default());
    let mut ignore_case = entry.case_fold;
    if let Some(base) = base {
        tests = tests
            .into_iter()
            .map(|(argument, answer)| (answer, argument))
            .collect();
        ignore_case |= find(&entries, base).is_ok_and(|base| base.case_fold);
    }

    let mut answers: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (argument, answer) in &tests {
        let known = answers.entry(argument).or_default();
        known.extend(Some(answer.as_str()).filter(|answer| !known.contains(answer)));
    }
    let is_open = answers.values().any(|answers| answers.len() > 1);
    let is_multiline = tests.iter().any(|(_, answer)| answer.contains('\n'));
    let separator = if is_multiline { "\n\n" } else { "\n" };
    let keys = [
        (id == "quine").then(|| "quine = true\n".to_owned()),
        is_open.then(|| "checker = \"python3 check.py\"\n".to_owned()),
        (ignore_case && !is_open).then(|| "ignore_case = true\n".to_owned()),
        (entry.multiset_item_delimiter.as_ref())
            .map(|gap| format!("any_order = {}\n", quoted(gap))),
    ];
    let mut hole = NewHole::with_manifest(
        JudgeName::CodeGolf,
        &keys.into_iter().flatten().collect::<String>(),
    );
    hole.add(
        "README.md",
        readme(entry, answer.as_deref().unwrap_or_default()),
    );
    if is_open {
        let rules = serde_json::json!({"separator": separator, "ignore_case": ignore_case, "answers": answers});
        hole.add("answers.json", serde_json::to_vec_pretty(&rules)?);
        hole.add("check.py", include_str!("one_of.py"));
    }
    match answer {
        Some(answer) => hole.add("cases/1.out", answer),
        None if id == "quine" => {}
        None if tests.is_empty() => notice::warn(format!(
            "code.golf computes the cases of `{id}`, so the hole has its rules and no cases; \
             add some to cases/, or a `generator` and a `reference` to hole.toml"
        )),
        None => {
            let mut run: Vec<(&str, &str)> = match is_open {
                true => answers
                    .iter()
                    .map(|(argument, answers)| (*argument, answers[0]))
                    .collect(),
                false => tests
                    .iter()
                    .map(|(argument, answer)| (&**argument, &**answer))
                    .collect(),
            };
            // code.golf shuffles them, so no solution may count on one order.
            let mut random = fastrand::Rng::with_seed(1);
            for number in 1..=3 {
                add_run(&mut hole, number, &run, separator);
                random.shuffle(&mut run);
            }
            if checkout.join(format!("hole/{id}.go")).is_file() && !is_open {
                notice::warn(format!(
                    "code.golf adds cases of its own making to the fixed tests of `{id}`"
                ));
            }
        }
    }
    Ok(hole)
}

fn add_run(hole: &mut NewHole, number: usize, tests: &[(&str, &str)], separator: &str) {
    let input = Input {
        stdin: Vec::new(),
        args: tests.iter().map(|(argument, _)| argument.into()).collect(),
    };
    let answers: Vec<&str> = tests.iter().map(|(_, answer)| *answer).collect();
    hole.add(format!("cases/{number}.args"), input.args_file());
    hole.add(
        format!("cases/{number}.out"),
        answers.join(separator) + "\n",
    );
}

/// Every hole, with variants as holes of their own.
fn entries(path: &Path) -> Result<Vec<Entry>> {
    let text = read_text(path)?;
    let holes: BTreeMap<String, Entry> = toml::from_str(&text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        SourceError::at(text.as_bytes(), offset, error.message()).in_file(path)
    })?;
    let mut entries = Vec::new();
    for (name, hole) in holes {
        let or_inherited = |own: &String, inherited: &String| {
            if own.is_empty() {
                inherited.clone()
            } else {
                own.clone()
            }
        };
        entries.extend(hole.variants.iter().map(|variant| Entry {
            synopsis: or_inherited(&variant.synopsis, &hole.synopsis),
            preamble: or_inherited(&variant.preamble, &hole.preamble),
            data: or_inherited(&variant.data, &hole.data),
            ..variant.clone()
        }));
        entries.push(Entry { name, ..hole });
    }
    Ok(entries)
}

fn find<'a>(entries: &'a [Entry], name: &str) -> Result<&'a Entry> {
    let wanted = id_of(name).replace("root-2", "√2");
    let ids: Vec<String> = entries.iter().map(|entry| id_of(&entry.name)).collect();
    let is_named = |(entry, id): &(&Entry, &String)| {
        **id == wanted || entry.aliases.contains(&wanted) || entry.redirects.contains(&wanted)
    };
    match entries.iter().zip(&ids).find(is_named) {
        Some((entry, _)) => Ok(entry),
        None => bail!(
            "code.golf has no hole `{name}`{}",
            suggestion(&wanted, ids.iter().map(String::as_str))
        ),
    }
}

/// As in the hole's address.
fn id_of(name: &str) -> String {
    let kept = name
        .replace(['!', '(', ')', ',', '’', '?'], "")
        .replace(" -", "-");
    kept.replace([' ', ';', '–'], "-").to_lowercase()
}

/// Lines of an argument start with `<`, those of its answer with `>`, and any other ends the test.
/// One with no answer is left out, since code.golf computes that.
fn parse_tests(text: &str) -> Vec<Test> {
    let mut tests = vec![Test::default()];
    for line in text.lines() {
        let test = tests.last_mut().expect("there is always one");
        let (part, rest) = match line.split_at_checked(1) {
            Some(("<", rest)) => (&mut test.0, rest),
            Some((">", rest)) => (&mut test.1, rest),
            _ => {
                tests.push(Test::default());
                continue;
            }
        };
        part.extend((!part.is_empty()).then_some('\n'));
        part.push_str(rest.strip_prefix(' ').unwrap_or(rest));
    }
    tests.retain(|(_, answer)| !answer.is_empty());
    tests
}

fn readme(entry: &Entry, answer: &str) -> String {
    let address = format!("https://code.golf/{}", id_of(&entry.name));
    let rules = rules_in_markdown(entry, answer).unwrap_or_else(|error| {
        notice::warn(format!(
            "the rules of `{}` are copied as they are: {error:#}",
            entry.name
        ));
        entry.preamble.clone()
    });
    format!(
        "# {}\n\n{}\n\nThe rules and the cases are from <{address}>.\n",
        entry.name,
        rules.trim()
    )
}

fn rules_in_markdown(entry: &Entry, answer: &str) -> Result<String> {
    let data =
        YamlLoader::load_from_str(&entry.data).map_err(|error| anyhow!("its data, {error}"))?;
    let dot = go_template::fields([
        ("Name", Yaml::String(entry.name.clone())),
        (
            "Answer",
            Yaml::String(answer.trim_end_matches('\n').to_owned()),
        ),
        ("DataMap", data.into_iter().next().unwrap_or(Yaml::Null)),
    ]);
    let template = if entry.preamble.is_empty() {
        &entry.synopsis
    } else {
        &entry.preamble
    };
    // Markdown has no raised or lowered text, and a block is code only if it says so.
    let html = [
        ("<sup>", "^("),
        ("</sup>", ")"),
        ("<sub>", "("),
        ("</sub>", ")"),
        ("href=\"//", "href=\"https://"),
        ("<pre>\n", "<pre>"),
        ("<pre>", "<pre><code>"),
        ("</pre>", "</code></pre>"),
    ]
    .iter()
    .fold(go_template::render(template, &dot)?, |html, (from, to)| {
        html.replace(from, to)
    });
    let markdown = htmd::convert(&*html).context("its HTML")?;
    Ok(markdown.replace(" \n\n", "\n\n"))
}
