//! Cases, and the files that hold them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::judge_name::JudgeName;
use crate::core::source::{SourceError, decode_text};
use crate::core::text::suggestion;
use crate::host::process::End;
use crate::host::{files, notice};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Input {
    pub stdin: Vec<u8>,
    pub args: Vec<OsString>,
}

/// An input whose answer may still have to be asked for.
#[derive(Clone, Debug, Default)]
pub struct Question {
    pub name: String,
    pub input: Input,
    pub answer: Option<Vec<u8>>,
}

#[derive(Clone, Debug)]
pub struct Case {
    pub name: String,
    pub input: Input,
    pub answer: Vec<u8>,
    /// How the program must end, where that is part of the answer.
    pub end: Option<End>,
    /// The generator's seed, for a fresh case.
    pub seed: Option<u64>,
}

impl Case {
    pub fn new(name: String, input: Input, answer: Vec<u8>) -> Self {
        Self {
            name,
            input,
            answer,
            end: None,
            seed: None,
        }
    }
}

impl From<Case> for Question {
    fn from(case: Case) -> Self {
        Self {
            name: case.name,
            input: case.input,
            answer: Some(case.answer),
        }
    }
}

impl Input {
    /// Reads one input as a generator prints it, for a judge that takes input its own way.
    pub fn parse(judge: JudgeName, bytes: Vec<u8>) -> Result<Self, SourceError> {
        Ok(match judge {
            _ if judge.takes_arguments() => Self {
                stdin: Vec::new(),
                args: parse_args(&bytes)?,
            },
            JudgeName::Arc => Self::from(json_line(&parse_json::<serde_json::Value>(&bytes)?)),
            _ => Self::from(bytes),
        })
    }

    /// What [`Self::parse`] would read it from.
    pub fn as_file(&self, judge: JudgeName) -> Vec<u8> {
        if judge.takes_arguments() {
            self.args_file()
        } else {
            self.stdin.clone()
        }
    }

    /// The arguments as an `.args` file holds them.
    pub fn args_file(&self) -> Vec<u8> {
        let args: Vec<_> = self.args.iter().map(|arg| arg.to_string_lossy()).collect();
        let lines: String = args.iter().map(|arg| format!("{arg}\n")).collect();
        if parse_args(lines.as_bytes()).is_ok_and(|read| read == self.args) {
            lines.into()
        } else {
            json_line(&args)
        }
    }
}

impl From<Vec<u8>> for Input {
    fn from(stdin: Vec<u8>) -> Self {
        Self {
            stdin,
            args: Vec::new(),
        }
    }
}

/// One argument a line, or a JSON list of strings for arguments that are empty or span lines.
fn parse_args(bytes: &[u8]) -> Result<Vec<OsString>, SourceError> {
    let text = decode_text(bytes)?;
    let lines = || {
        text.trim_end_matches('\n')
            .lines()
            .map(str::to_owned)
            .collect()
    };
    let args: Vec<String> = serde_json::from_str(&text).unwrap_or_else(|_| lines());
    if args.iter().any(|arg| arg.contains('\0')) {
        return Err(SourceError::at(
            text.as_bytes(),
            text.find('\0').unwrap_or(0),
            "an argument cannot hold a NUL",
        ));
    }
    Ok(args.into_iter().map(OsString::from).collect())
}

pub fn parse_json<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<T, SourceError> {
    serde_json::from_str(&decode_text(bytes)?).map_err(|error| {
        let message = error.to_string();
        let cause = message
            .rsplit_once(" at line ")
            .map_or(&*message, |(cause, _)| cause);
        SourceError {
            line: error.line(),
            column: error.column().max(1),
            message: cause.to_owned(),
        }
    })
}

fn json_line(value: &impl serde::Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(value).expect("plain data");
    line.push(b'\n');
    line
}

/// The cases under `path`, nested folders too. For `arc` it may be one task's file.
pub fn read_questions(path: &Path, judge: JudgeName) -> Result<Vec<Question>> {
    let paths = if path.is_file() {
        vec![path.to_owned()]
    } else {
        files::walk(path)?
    };
    let mut questions = Vec::new();
    let mut by_name: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    for path in paths {
        match files::extension_of(&path).as_str() {
            "json" if judge == JudgeName::Arc => questions.push(read_arc_task(&path)?),
            "in" | "args" | "out" | "ans" => by_name
                .entry(path.with_extension(""))
                .or_default()
                .push(path),
            _ => skip(
                &path,
                match judge {
                    JudgeName::Arc => "a task's name ends in .json",
                    _ => "a case's files end in .in, .args, .out or .ans",
                },
            ),
        }
    }
    for (name, paths) in by_name {
        questions.push(read_question(&name, &paths, judge)?);
    }
    Ok(questions)
}

/// Says that a file is not used, unless nobody would expect it to be.
pub(super) fn skip(path: &Path, reason: &str) {
    if !files::is_leftover(path) {
        notice::warn(format!("{} is skipped: {reason}", path.display()));
    }
}

fn read_question(name: &Path, paths: &[PathBuf], judge: JudgeName) -> Result<Question> {
    let mut question = Question {
        name: paths[0].display().to_string(),
        ..Question::default()
    };
    // Of two files in one role, the later counts, and `.args` counts before `.in`.
    let mut paths = paths.to_vec();
    paths.sort_by_key(|path| files::extension_of(path) == "args");
    let mut args = None;
    let mut given = BTreeMap::new();
    for path in &paths {
        let bytes = files::read(path)?;
        let extension = files::extension_of(path);
        let role = match extension.as_str() {
            "in" if !judge.takes_arguments() => Some("input"),
            "in" | "args" if !bytes.is_empty() => Some("arguments"),
            _ => None,
        };
        if let Some((role, other)) = role.and_then(|role| Some((role, given.insert(role, path)?))) {
            skip(
                other,
                &format!("{} gives the case's {role} too", path.display()),
            );
        }
        match extension.as_str() {
            "in" => {
                question.name = path.display().to_string();
                question.input = Input::parse(judge, bytes).map_err(|error| error.in_file(path))?;
            }
            "args" => args = Some(parse_args(&bytes).map_err(|error| error.in_file(path))?),
            _ if question
                .answer
                .as_ref()
                .is_some_and(|answer| *answer != bytes) =>
            {
                bail!(
                    "{0}.out and {0}.ans differ; keep the one that is right",
                    name.display()
                )
            }
            _ => question.answer = Some(bytes),
        }
    }
    question.input.args = args.unwrap_or(question.input.args);
    Ok(question)
}

#[derive(Deserialize)]
struct ArcTask {
    #[serde(default)]
    train: Vec<ArcExample>,
    #[serde(default)]
    test: Vec<ArcExample>,
    #[serde(default, rename = "arc-gen")]
    arc_gen: Vec<ArcExample>,
    #[serde(flatten)]
    unknown: BTreeMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
struct ArcExample {
    input: Vec<Vec<i64>>,
    output: Vec<Vec<i64>>,
    #[serde(flatten)]
    unknown: BTreeMap<String, IgnoredAny>,
}

/// One run for the whole task, a grid a line, since the real judge loads a solution only once.
fn read_arc_task(path: &Path) -> Result<Question> {
    let task: ArcTask = parse_json(&files::read(path)?).map_err(|error| error.in_file(path))?;
    let examples: Vec<ArcExample> = [task.train, task.test, task.arc_gen]
        .into_iter()
        .flatten()
        .collect();
    let in_examples = examples.iter().flat_map(|example| example.unknown.keys());
    for key in task.unknown.keys().chain(in_examples) {
        let advice = suggestion(key, ["train", "test", "arc-gen"]);
        notice::warn(format!(
            "{}: the key `{key}` is skipped{advice}",
            path.display()
        ));
    }
    ensure!(
        !examples.is_empty(),
        "{}: no examples under `train`, `test` or `arc-gen`",
        path.display()
    );
    let stdin: Vec<u8> = examples
        .iter()
        .flat_map(|example| json_line(&example.input))
        .collect();
    let answer = examples
        .iter()
        .flat_map(|example| json_line(&example.output))
        .collect();
    Ok(Question {
        name: path.display().to_string(),
        input: stdin.into(),
        answer: Some(answer),
    })
}

/// Stores a case under a name made from its input, so that saving it twice keeps one.
pub fn save_case(folder: &Path, case: &Case) -> Result<PathBuf> {
    let args = case.input.args_file();
    let stem = folder.join(format!(
        "found-{:08x}",
        super::stable_hash(&[&case.input.stdin[..], &args].concat()) >> 32
    ));
    let save = || {
        files::write(&stem.with_extension("out"), &case.answer)?;
        let (extension, bytes) = if args.is_empty() {
            ("in", &case.input.stdin)
        } else {
            ("args", &args)
        };
        if !args.is_empty() && !case.input.stdin.is_empty() {
            files::write(&stem.with_extension("in"), &case.input.stdin)?;
        }
        files::write(&stem.with_extension(extension), bytes)
            .map(|()| stem.with_extension(extension))
    };
    save().context("cannot save the case")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_are_lines_or_a_json_list() {
        assert_eq!(
            parse_args(b"\xef\xbb\xbfa b\r\n\r\n'c'\r\n\r\n").unwrap(),
            ["a b", "", "'c'"]
        );
        assert_eq!(parse_args(br#"["a\nb", ""]"#).unwrap(), ["a\nb", ""]);
        assert_eq!(parse_args(b"[1, 2]").unwrap(), ["[1, 2]"]);
        assert!(parse_args(b"").unwrap().is_empty());
    }

    #[test]
    fn any_arguments_survive_being_saved() {
        for args in [&["a", "b c"][..], &["a\nb"], &["a", ""], &["[\"x\"]"], &[]] {
            let input = Input {
                stdin: Vec::new(),
                args: args.iter().map(OsString::from).collect(),
            };
            assert_eq!(parse_args(&input.args_file()).unwrap(), input.args);
        }
    }

    #[test]
    fn files_of_one_name_make_a_case() {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in [
            ("secret/g.1.IN", "i"),
            ("secret/g.1.ans", "a"),
            ("fixed.out", "o"),
            ("open.args", "x"),
            ("notes.md", ""),
        ] {
            files::write(&folder.path().join(name), text.as_bytes()).unwrap();
        }
        let questions = read_questions(folder.path(), JudgeName::Exact).unwrap();
        let seen: Vec<_> = questions
            .iter()
            .map(|q| (&q.input.stdin[..], q.input.args.len(), q.answer.as_deref()))
            .collect();
        assert_eq!(
            seen,
            [
                (&b""[..], 0, Some(&b"o"[..])),
                (b"", 1, None),
                (b"i", 0, Some(b"a"))
            ]
        );
    }
}
