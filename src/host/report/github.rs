//! GitHub Actions: annotations, the job summary, and a log that takes no command from a solution.

use std::borrow::Cow;
use std::env;
use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::Regex;

use super::{Format, Report, Row};
use crate::core::text::visible;
use crate::host::hole::Project;
use crate::host::judge::{Detail, Verdict};

/// A step shows no more errors than this.
const ANNOTATIONS_SHOWN: usize = 10;

pub fn is_here() -> bool {
    env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// The runner obeys `##[command]` anywhere in a line and `::command::` at the start of one, so
/// there one character of each is written as the format's escape for it.
pub fn defused(text: &str, format: Format) -> Cow<'_, str> {
    static AT_START: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^([^\S\n]*)::").expect("a valid pattern"));
    if !is_here() {
        return text.into();
    }
    let escape = |character: u8| match format {
        Format::Json => format!("\\u{character:04x}"),
        Format::Junit => format!("&#{character};"),
        Format::Text | Format::Markdown => format!("\\x{character:02x}"),
    };
    let text = text.replace("##[", &format!("##{}", escape(b'[')));
    let text = AT_START.replace_all(&text, format!("${{1}}{}:", escape(b':')));
    text.into_owned().into()
}

/// A workflow command for each failure. `root` is the project's folder within the repository.
pub fn annotations(report: &Report, root: &Path) -> String {
    let annotation = |(row, verdict, detail): &(&Row, Verdict, Detail)| {
        let file = property(&visible(
            root.join(&row.path).as_os_str().as_encoded_bytes(),
        ));
        format!(
            "::error file={file},title=golf {verdict}::{}\n",
            message(&defused(&detail.plain(), Format::Text))
        )
    };
    let failures: Vec<_> = report.failures().collect();
    if failures.len() <= ANNOTATIONS_SHOWN {
        return failures.iter().map(annotation).collect();
    }
    let (shown, rest) = failures.split_at(ANNOTATIONS_SHOWN - 1);
    let more = format!(
        "::error title=golf::{} more solutions fail; the job summary has them all\n",
        rest.len()
    );
    shown.iter().map(annotation).chain([more]).collect()
}

pub fn add_to_summary(report: &Report) -> Result<()> {
    let Some(path) = env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return Ok(());
    };
    let summary = report.render(Format::Markdown)? + "\n";
    let file = OpenOptions::new().create(true).append(true).open(&path);
    file.and_then(|mut file| file.write_all(summary.as_bytes()))
        .with_context(|| format!("cannot add to the job summary {}", path.display()))
}

/// The project's folder within the repository.
pub fn root_in_workspace(project: &Project) -> Option<PathBuf> {
    let workspace = Path::new(&env::var_os("GITHUB_WORKSPACE")?)
        .canonicalize()
        .ok()?;
    let root = Path::new(".")
        .join(project.root.as_ref()?)
        .canonicalize()
        .ok()?;
    Some(root.strip_prefix(workspace).ok()?.to_owned())
}

fn message(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn property(text: &str) -> String {
    message(text).replace(':', "%3A").replace(',', "%2C")
}
