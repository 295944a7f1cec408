//! Makes a hole from a judge's own files. It reads them, and runs none.

mod code_golf;
mod go_template;
mod kattis;

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::cases::{read_questions, skip};
use super::{CHAMPIONSHIP_TIME, JudgeName, NewHole};
use crate::core::source::decode_text;
use crate::host::{files, notice};

/// Where a folder of samples may have its rules.
const STATEMENTS: [&str; 3] = ["readme.md", "problem.md", "statement.md"];

/// `judge` is for samples, which do not tell theirs.
pub fn import(name: &str, from: &Path, judge: Option<JudgeName>) -> Result<NewHole> {
    ensure!(
        from.exists(),
        "--from {}: there is no such file or folder",
        from.display()
    );
    let has_own_judge = |own: JudgeName| match judge.filter(|&judge| judge != own) {
        Some(judge) => bail!("{} is for the `{own}` judge, not `{judge}`", from.display()),
        None => Ok(()),
    };
    if let Some(checkout) = code_golf::checkout_around(from) {
        has_own_judge(JudgeName::CodeGolf)?;
        // One of the checkout's files of answers or tests names its hole.
        let stem = from
            .file_stem()
            .filter(|_| files::extension_of(from) == "txt");
        return code_golf::import(
            &stem.map_or(name.into(), |stem| stem.to_string_lossy()),
            &checkout,
        );
    }
    if from.join(kattis::METADATA).is_file() {
        has_own_judge(JudgeName::Tokens)?;
        return kattis::import(name, from);
    }
    let tasks = [
        from.to_owned(),
        from.join(format!("{name}.json")),
        from.join(format!("tasks/{name}.json")),
    ];
    if let Some(task) = tasks
        .iter()
        .find(|path| path.is_file() && files::extension_of(path) == "json")
    {
        has_own_judge(JudgeName::Arc)?;
        return championship_task(name, task);
    }
    samples(name, from, judge)
}

fn championship_task(name: &str, task: &Path) -> Result<NewHole> {
    read_questions(task, JudgeName::Arc)?;
    let keys = format!(
        "limits.seconds = {}  # for each grid\n",
        CHAMPIONSHIP_TIME.as_secs()
    );
    let mut hole = NewHole::with_manifest(JudgeName::Arc, &keys);
    hole.add("cases/task.json", files::read(task)?);
    hole.add(
        "README.md",
        format!(
            "# {name}\n\nDefine `p(grid)` in Python, so that it turns each `input` in `cases/task.json` into its `output`.\n\
             A grid is a list of rows, each a list of the numbers 0 to 9. Only the standard library may be used.\n\
             A right solution scores `max(1, 2500 - bytes)`.\n"
        ),
    );
    Ok(hole)
}

fn samples(name: &str, folder: &Path, judge: Option<JudgeName>) -> Result<NewHole> {
    let paths = files::walk(folder)?;
    let has = |extensions: &[&str]| {
        paths
            .iter()
            .any(|path| extensions.contains(&&*files::extension_of(path)))
    };
    if !has(&["out", "ans"]) {
        let advice = match () {
            () if files::extension_of(folder) == "zip" => "unpack it first".to_owned(),
            () if has(&["json"]) => format!("it has no {name}.json; name a task's own file"),
            () => "expected a checkout of code-golf/code-golf, a Kattis problem, a championship task's .json, \
                or a folder of NAME.in with NAME.out or NAME.ans".to_owned(),
        };
        bail!("--from {}: {advice}", folder.display());
    }
    // Only Kattis calls its answers that.
    let judge = judge.unwrap_or(if has(&["ans"]) {
        JudgeName::Tokens
    } else {
        JudgeName::Exact
    });
    let mut hole = NewHole::with_manifest(judge, "");
    let is_statement = |path: &&Path| STATEMENTS.contains(&&*files::name_of(path).to_lowercase());
    let statement = paths.iter().map(AsRef::as_ref).find(is_statement);
    let readme = statement.map(read_text).transpose()?;
    let readme = readme.unwrap_or_else(|| {
        format!("# {name}\n\nPrint what the files in `cases/` show for each input.\n")
    });
    hole.add("README.md", readme);
    for path in paths
        .iter()
        .filter(|path| Some(path.as_path()) != statement)
    {
        if !copy_case(&mut hole, folder, path)? {
            skip(path, "a case's files end in .in, .args, .out or .ans");
        }
    }
    Ok(hole)
}

/// Copies a file under `root` if it is part of a case, and tells whether it is.
fn copy_case(hole: &mut NewHole, root: &Path, path: &Path) -> Result<bool> {
    let extension = files::extension_of(path);
    if !["in", "args", "out", "ans"].contains(&&*extension) {
        return Ok(false);
    }
    let is_answered = ["out", "ans", "OUT", "ANS"]
        .iter()
        .any(|answer| path.with_extension(answer).is_file());
    if !is_answered {
        notice::warn(format!(
            "{} has no answer, so the hole needs a `reference`",
            path.display()
        ));
    }
    hole.add(
        Path::new("cases").join(path.strip_prefix(root)?),
        files::read(path)?,
    );
    Ok(true)
}

fn read_text(path: &Path) -> Result<String> {
    decode_text(&files::read(path)?).map_err(|error| error.in_file(path))
}

/// A string as TOML spells it on one line.
fn quoted(text: &str) -> String {
    serde_json::to_string(text).expect("plain data")
}
