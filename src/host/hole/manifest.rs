//! `hole.toml`.

use std::collections::BTreeMap;
use std::time::Duration;

use regex::bytes::Regex;
use serde::Deserialize;
use toml::Spanned;

use super::budget::{Budgets, nearest_language};
use super::command::OwnCommand;
use super::judge_name::JudgeName;
use super::recipe::Recipe;
use super::rules::Rules;
use crate::core::source::{Lang, Score, SourceError};
use crate::core::text::suggestion;
use crate::host::game::Game;
use crate::host::process::MIB;
use crate::lang::python::Version;
use crate::lang::rust::Edition;

#[derive(Clone, Debug)]
pub struct Manifest {
    pub rules: Rules,
    pub reference: Option<Provider>,
    pub generator: Option<Provider>,
    /// The newest Python that generated code may need.
    pub python: Option<Version>,
    pub budgets: Budgets,
    /// What budgets and bests count.
    pub score: Score,
}

/// Where answers or inputs come from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Provider {
    Command(String),
    Builtin(Game),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    #[serde(default)]
    judge: JudgeName,
    reference: Option<Spanned<toml::Value>>,
    generator: Option<Spanned<toml::Value>>,
    float_tolerance: Option<Spanned<f64>>,
    ignore_case: Option<Spanned<bool>>,
    any_order: Option<Spanned<String>>,
    quine: Option<Spanned<bool>>,
    checker: Option<Spanned<String>>,
    #[serde(default)]
    score: Score,
    edition: Option<Edition>,
    python: Option<Spanned<String>>,
    #[serde(default)]
    forbid: BTreeMap<Spanned<Lang>, Vec<Spanned<String>>>,
    #[serde(default)]
    languages: BTreeMap<Spanned<Lang>, Commands>,
    #[serde(default)]
    limits: Limits,
    #[serde(default)]
    budget: BTreeMap<Spanned<String>, toml::Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Commands {
    build: Option<Spanned<String>>,
    run: Spanned<String>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Limits {
    seconds: Option<Spanned<f64>>,
    memory_mib: Option<Spanned<f64>>,
    output_mib: Option<Spanned<f64>>,
}

impl Manifest {
    pub fn of(judge: JudgeName) -> Self {
        Self {
            rules: Rules::of(judge),
            reference: None,
            generator: None,
            python: None,
            budgets: Budgets::default(),
            score: Score::Bytes,
        }
    }

    pub fn parse(text: &str) -> Result<Self, SourceError> {
        let keys: Keys = toml::from_str(text).map_err(|error| {
            SourceError::at(
                text.as_bytes(),
                error.span().map_or(0, |span| span.start),
                with_suggestion(error.message()),
            )
        })?;
        let mut manifest = Self::of(keys.judge);
        manifest.score = keys.score;
        let rules = &mut manifest.rules;
        rules.edition = keys.edition.unwrap_or(rules.edition);
        rules.float_tolerance =
            optional(text, keys.float_tolerance.clone(), |tolerance| {
                match keys.judge {
                    JudgeName::Tokens if tolerance >= 0.0 => Ok(tolerance),
                    JudgeName::Tokens => Err("a tolerance cannot be negative".to_owned()),
                    _ => Err("`float_tolerance` needs `judge = \"tokens\"`".to_owned()),
                }
            })?;
        let bytes = |mib| checked_limit(mib).map(|mib| (mib * MIB as f64) as usize);
        rules.time = optional(text, keys.limits.seconds.clone(), checked_limit)?
            .map_or(rules.time, Duration::from_secs_f64);
        rules.memory =
            optional(text, keys.limits.memory_mib.clone(), bytes)?.unwrap_or(rules.memory);
        rules.output =
            optional(text, keys.limits.output_mib.clone(), bytes)?.unwrap_or(rules.output);
        keys.set_comparison(text, rules)?;
        for (lang, commands) in keys.languages {
            let recipe = Recipe {
                build: optional(text, commands.build, command)?,
                run: checked(text, commands.run, command)?,
                ..Recipe::default()
            };
            let lang = checked(text, lang, |lang| match lang.is_parsed() {
                true => Err(format!(
                    "`{lang}` has a toolchain of its own, which --python or --rustc chooses"
                )),
                false if recipe.build.is_none() && !recipe.run.contains("{}") => {
                    Err("with no `build`, `run` needs `{}` where the source's path goes".to_owned())
                }
                false => Ok(lang),
            })?;
            rules.recipes.insert(lang, recipe);
        }
        for (lang, patterns) in keys.forbid {
            let lang = checked(text, lang, |lang| {
                if rules.languages().any(|known| known == lang.extension()) {
                    return Ok(lang);
                }
                let advice = nearest_language(lang.extension(), rules);
                Err(format!("unknown language `{lang}`{advice}"))
            })?;
            for pattern in patterns {
                rules.forbid.push((
                    lang,
                    checked(text, pattern, |pattern| {
                        Regex::new(&pattern).map_err(|error| error.to_string())
                    })?,
                ));
            }
        }

        manifest.reference = optional(text, keys.reference, provider)?;
        let builtin = manifest
            .reference
            .clone()
            .filter(|reference| matches!(reference, Provider::Builtin(_)));
        manifest.generator = optional(text, keys.generator, provider)?.or(builtin);
        manifest.python = optional(text, keys.python, |version| {
            let minor = version
                .strip_prefix("3.")
                .and_then(|minor| minor.parse().ok());
            minor
                .map(Version)
                .ok_or_else(|| "expected a version such as \"3.11\"".to_owned())
        })?;
        for (key, value) in keys.budget {
            checked(text, key, |key| {
                misplaced(&key)
                    .map_or_else(|| manifest.budgets.add(key, value, &manifest.rules), Err)
            })?;
        }
        Ok(manifest)
    }
}

impl Keys {
    /// Sets the keys that say which outputs are right, and refuses one that another would undo.
    fn set_comparison(&self, text: &str, rules: &mut Rules) -> Result<(), SourceError> {
        let on = |key: &Option<Spanned<bool>>| {
            key.as_ref().filter(|on| *on.get_ref()).map(Spanned::span)
        };
        let given = [
            ("quine", on(&self.quine)),
            ("checker", self.checker.as_ref().map(Spanned::span)),
            ("any_order", self.any_order.as_ref().map(Spanned::span)),
            (
                "float_tolerance",
                self.float_tolerance.as_ref().map(Spanned::span),
            ),
            ("ignore_case", on(&self.ignore_case)),
        ];
        let mut earlier = (self.judge == JudgeName::Arc).then_some("judge = \"arc\"");
        for (key, span) in given
            .into_iter()
            .filter_map(|(key, span)| Some((key, span?)))
        {
            let agree =
                key == "ignore_case" && matches!(earlier, Some("any_order" | "float_tolerance"));
            if let Some(earlier) = earlier.filter(|_| !agree) {
                let message = format!("`{key}` cannot go with `{earlier}`");
                return Err(SourceError::at(text.as_bytes(), span.start, message));
            }
            earlier = Some(key);
        }
        rules.quine = on(&self.quine).is_some();
        rules.ignore_case =
            (self.ignore_case.as_ref()).map_or(rules.ignore_case, |on| *on.get_ref());
        rules.any_order = optional(
            text,
            self.any_order.clone(),
            |separator| match &*separator {
                "" => Err("expected what separates the items, such as \"\\n\"".to_owned()),
                _ if separator.contains("\\n") => {
                    Err("a line end is \"\\n\" in double quotes".to_owned())
                }
                _ => Ok(separator),
            },
        )?;
        rules.checker = optional(text, self.checker.clone(), command)?.map(|line| OwnCommand {
            line,
            folder: ".".into(),
            time: rules.time,
        });
        Ok(())
    }
}

fn command(line: String) -> Result<String, String> {
    match line.trim() {
        "" => Err("expected a command".to_owned()),
        line => Ok(line.to_owned()),
    }
}

/// Converts a value, and puts a complaint about it at its place in the file.
fn checked<T, U>(
    text: &str,
    value: Spanned<T>,
    convert: impl FnOnce(T) -> Result<U, String>,
) -> Result<U, SourceError> {
    let offset = value.span().start;
    convert(value.into_inner()).map_err(|message| SourceError::at(text.as_bytes(), offset, message))
}

fn optional<T, U>(
    text: &str,
    value: Option<Spanned<T>>,
    convert: impl FnOnce(T) -> Result<U, String>,
) -> Result<Option<U>, SourceError> {
    value.map(|value| checked(text, value, convert)).transpose()
}

pub fn checked_limit(value: f64) -> Result<f64, String> {
    if value > 0.0 && value <= 1e6 {
        Ok(value)
    } else {
        Err("a limit is above 0 and at most 1000000".to_owned())
    }
}

fn provider(value: toml::Value) -> Result<Provider, String> {
    let expected = "expected a command, or { builtin = \"2048\" } or { builtin = \"2048-post\" }";
    match &value {
        toml::Value::String(line) if !line.trim().is_empty() => {
            Ok(Provider::Command(line.trim().to_owned()))
        }
        toml::Value::Table(table) => match table.keys().find(|key| *key != "builtin") {
            Some(key) => Err(format!(
                "unknown key `{key}`{}",
                suggestion(key, ["builtin"])
            )),
            None => table
                .get("builtin")
                .and_then(|name| Game::named(name.as_str()?))
                .map(Provider::Builtin)
                .ok_or(expected.to_owned()),
        },
        _ => Err(expected.to_owned()),
    }
}

/// A key that is added at the end of a file falls into its last table.
fn misplaced(key: &str) -> Option<String> {
    let outer = [
        "judge",
        "reference",
        "generator",
        "float_tolerance",
        "edition",
        "ignore_case",
        "any_order",
        "quine",
        "checker",
        "score",
    ];
    outer
        .contains(&key)
        .then(|| format!("`{key}` belongs above the first [table]"))
}

/// Adds the nearest known word to serde's ``unknown field `x`, expected one of `a`, `b` ``.
fn with_suggestion(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let unknown = quoted.next().filter(|_| message.starts_with("unknown "));
    if let Some(advice) = unknown.and_then(misplaced) {
        return advice;
    }
    let message = message
        .replacen("unknown field", "unknown key", 1)
        .replacen("unknown variant", "unknown name", 1);
    message
        + &unknown
            .map(|word| suggestion(word, quoted))
            .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_file_gives_the_defaults() {
        let rules = Manifest::parse("").unwrap().rules;
        assert_eq!(
            (
                rules.judge,
                rules.time.as_secs(),
                rules.memory,
                rules.output
            ),
            (JudgeName::Exact, 5, 1 << 30, 16 << 20)
        );
    }

    #[test]
    fn a_hole_changes_its_judges_rules() {
        let text = "judge='tokens'\nfloat_tolerance=1e-6\nedition='2024'\npython='3.8'\n[limits]\nseconds=2\noutput_mib=0.5";
        let Manifest { rules, python, .. } = Manifest::parse(text).unwrap();
        assert_eq!(
            (rules.float_tolerance, rules.edition, python),
            (Some(1e-6), Edition::E2024, Some(Version(8)))
        );
        assert_eq!((rules.time.as_secs(), rules.output), (2, 512 << 10));
    }

    #[test]
    fn mistakes_are_located_and_explained() {
        let mistakes = [
            "\njugde = 'exact'",
            "judge = 'codegolf'",
            "[limits]\nsecond = 1",
            "[limits]\nseconds = -1",
            "[budget]\npython = 1",
            "[budget]\npy = -1",
            "forbid = { pyy = [] }",
            "forbid = { py = ['('] }",
            "reference = { bultin = '2048' }",
            "reference = { builtin = '1024' }",
            "float_tolerance = 0.1",
            "python = '2.7'",
            "judge = exact",
            "[budget]\nreference = 'x'",
            "[limits]\ngenerator = 'x'",
            "any_order = ''",
            "any_order = '\\n'",
            "quine = true\nchecker = 'x'",
            "judge = 'arc'\nignore_case = true",
            "score = 'char'",
            "[languages.py]\nrun = 'pypy {}'",
            "[languages.lua]\nrun = 'lua'",
            "[languages.lua]\nrun = 'lua {}'\nquine = true",
            "[budget]\nlua = 1",
        ];
        let messages = mistakes.map(|text| Manifest::parse(text).unwrap_err().to_string());
        insta::assert_snapshot!(messages.join("\n"));
    }
}
