//! Holes from a Kattis problem package, in the legacy format or the one of 2023.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use yaml_rust2::{Yaml, YamlLoader};

use super::{copy_case, quoted, read_text};
use crate::core::text::shell_word;
use crate::host::hole::{JudgeName, NewHole, checked_limit};
use crate::host::{files, notice};

pub const METADATA: &str = "problem.yaml";
const VALIDATOR_SOURCES: [&str; 4] = ["py", "c", "cc", "cpp"];

pub fn import(name: &str, package: &Path) -> Result<NewHole> {
    let metadata = read_yaml(&package.join(METADATA))?;
    let kinds = [words(&metadata["type"]), words(&metadata["validation"])].concat();
    if let Some(kind) = kinds
        .iter()
        .find(|kind| matches!(&***kind, "interactive" | "multi-pass" | "submit-answer"))
    {
        bail!(
            "{}: the problem is {kind}, and a hole is one run on a given input",
            package.display()
        );
    }
    let data = package.join("data");
    let paths = [
        files::walk(&data.join("sample"))?,
        files::walk(&data.join("secret"))?,
    ]
    .concat();
    let flags = validator_flags(&metadata, &data, &paths)?;
    let validator = validator_of(package, &kinds)?;
    let mut keys = match validator {
        Some(_) => {
            let flags: String = flags
                .iter()
                .map(|flag| format!(" {}", shell_word(flag)))
                .collect();
            format!("checker = {}\n", quoted(&format!("sh check.sh{flags}")))
        }
        None => keys_for(&flags).with_context(|| format!("{}", package.display()))?,
    };
    keys += &limits(&metadata["limits"], package);

    let mut hole = NewHole::with_manifest(JudgeName::Tokens, &keys);
    hole.add("README.md", readme(name, &metadata, package)?);
    let mut has_cases = false;
    for path in &paths {
        // A sample's .out is only what the statement shows.
        if matches!(&*files::extension_of(path), "in" | "ans") {
            has_cases |= copy_case(&mut hole, &data, path)?;
        }
    }
    ensure!(
        has_cases,
        "{} has no NAME.in and NAME.ans in sample/ or secret/",
        data.display()
    );
    if let Some((folder, sources)) = validator {
        for path in sources {
            hole.add(
                Path::new("validator").join(path.strip_prefix(&folder)?),
                files::read(&path)?,
            );
        }
        hole.add("check.sh", include_str!("validate.sh"));
        hole.add(".gitignore", "/.validator*\n");
        notice::warn(
            "the problem's own validator, in validator/, will run with your rights when the hole is checked",
        );
    }
    Ok(hole)
}

fn read_yaml(path: &Path) -> Result<Yaml> {
    let documents = YamlLoader::load_from_str(&read_text(path)?);
    let documents = documents.map_err(|error| anyhow!("{}: {error}", path.display()))?;
    Ok(documents.into_iter().next().unwrap_or(Yaml::Null))
}

/// The words of a string, or of a list.
fn words(value: &Yaml) -> Vec<String> {
    match value {
        Yaml::String(text) | Yaml::Real(text) => {
            text.split_whitespace().map(str::to_owned).collect()
        }
        Yaml::Integer(number) => vec![number.to_string()],
        Yaml::Array(items) => items.iter().flat_map(words).collect(),
        _ => Vec::new(),
    }
}

/// A hole has one set of flags, where a package may have one for each group of cases.
fn validator_flags(metadata: &Yaml, data: &Path, paths: &[PathBuf]) -> Result<Vec<String>> {
    let mut of_groups = BTreeSet::new();
    for path in files::entries(data)?.iter().chain(paths) {
        if matches!(&*files::name_of(path), "testdata.yaml" | "test_group.yaml") {
            let group = read_yaml(path)?;
            let flags =
                ["output_validator_flags", "output_validator_args"].map(|key| words(&group[key]));
            of_groups.extend(Some(flags.concat()).filter(|flags| !flags.is_empty()));
        }
    }
    let first = of_groups.pop_first().unwrap_or_default();
    if !of_groups.is_empty() {
        notice::warn(format!(
            "the groups of cases differ in their validator flags; all get `{}`",
            first.join(" ")
        ));
    }
    Ok([words(&metadata["validator_flags"]), first].concat())
}

/// What stands for the default validator's flags in `hole.toml`.
fn keys_for(flags: &[String]) -> Result<String> {
    let (mut flags, mut tolerances, mut keys) = (flags.iter(), Vec::new(), BTreeSet::new());
    while let Some(flag) = flags.next() {
        match flag.as_str() {
            "case_sensitive" => _ = keys.insert("ignore_case = false\n".to_owned()),
            "float_tolerance" | "float_absolute_tolerance" | "float_relative_tolerance" => {
                let number = flags.next().and_then(|number| number.parse::<f64>().ok());
                let number = number.filter(|number| number.is_finite() && *number >= 0.0);
                tolerances.push((
                    flag,
                    number
                        .with_context(|| format!("the validator flag `{flag}` needs a number"))?,
                ));
            }
            _ => notice::warn(format!(
                "the validator flag `{flag}` has no key in hole.toml, so Kattis is stricter"
            )),
        }
    }
    if let Some(least) = tolerances
        .iter()
        .map(|(_, number)| *number)
        .reduce(f64::min)
    {
        if let [(flag, _)] = tolerances[..]
            && flag != "float_tolerance"
        {
            notice::warn(format!(
                "`{flag}` becomes `float_tolerance`, which allows an absolute or a relative error"
            ));
        }
        keys.insert(format!("float_tolerance = {least:e}\n"));
    }
    Ok(keys.into_iter().collect())
}

/// The folder and the files of the problem's own output validator, if it has one.
fn validator_of(package: &Path, kinds: &[String]) -> Result<Option<(PathBuf, Vec<PathBuf>)>> {
    let is_custom = kinds.iter().any(|kind| kind == "custom");
    let folder = package.join(if is_custom {
        "output_validators"
    } else {
        "output_validator"
    });
    let paths = files::walk(&folder)?;
    if paths.is_empty() && !is_custom {
        return Ok(None);
    }
    ensure!(
        paths
            .iter()
            .any(|path| VALIDATOR_SOURCES.contains(&&*files::extension_of(path))),
        "{} has no validator in Python, C or C++; import data/ as samples, and give the hole a `checker`",
        folder.display()
    );
    Ok(Some((folder, paths)))
}

fn limits(limits: &Yaml, package: &Path) -> String {
    let number = |text: &str| checked_limit(text.trim().parse().ok()?).ok();
    let given = |key: &str| number(words(&limits[key]).first()?);
    let measured = || number(&read_text(&package.join(".timelimit")).ok()?);
    let keys = [
        ("seconds", given("time_limit").or_else(measured)),
        ("memory_mib", given("memory")),
        ("output_mib", given("output")),
    ];
    let line = |(key, limit): (&str, Option<f64>)| Some(format!("limits.{key} = {}\n", limit?));
    keys.into_iter().filter_map(line).collect()
}

/// The statement, in English and in Markdown where there is a choice.
fn readme(name: &str, metadata: &Yaml, package: &Path) -> Result<String> {
    let title = (metadata["name"].as_str())
        .or(metadata["name"]["en"].as_str())
        .unwrap_or(name);
    let mut statements = [
        files::entries(&package.join("statement"))?,
        files::entries(&package.join("problem_statement"))?,
    ]
    .concat();
    statements.retain(|path| {
        files::name_of(path).starts_with("problem.")
            && matches!(&*files::extension_of(path), "md" | "tex")
    });
    let is_english = |path: &Path| {
        path.file_stem()
            .is_some_and(|stem| stem == "problem" || stem == "problem.en")
    };
    let Some(path) = statements.iter().min_by_key(|path| !is_english(path)) else {
        return Ok(format!("# {title}\n\nThe package has no statement.\n"));
    };
    let text = read_text(path)?;
    Ok(match &*files::extension_of(path) {
        "md" => format!("# {title}\n\n{}\n", text.trim()),
        _ => format!("# {title}\n\n````tex\n{}\n````\n", text.trim()),
    })
}
