//! The small working hole that `golf init` makes.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{JudgeName, MANIFEST};
use crate::host::files;

macro_rules! starter_files {
    ($kind:literal: $($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!("starter/", $kind, "/", $path)))),*]
    };
}

type StarterFiles = &'static [(&'static str, &'static str)];

const KEEP_BYTES: &str = "# Every byte counts, so git must not convert line ends.\n* -text\n";

const STDIN: StarterFiles = starter_files!("stdin":
    "README.md", "cases/1.in", "cases/1.out", "cases/2.in", "cases/2.out",
    "templates/main.py", "templates/main.rs", "solutions/generated.py",
);
const ARGUMENTS: StarterFiles = starter_files!("arguments":
    "README.md", "cases/1.args", "cases/1.out", "templates/main.py", "templates/main.rs", "solutions/generated.py",
);
const ARC: StarterFiles = starter_files!("arc": "README.md", "cases/task.json", "templates/main.py", "solutions/generated.py");

/// Makes the hole whole or not at all, and never touches one that is there.
pub fn create_starter(folder: &Path, judge: JudgeName) -> Result<()> {
    ensure!(
        fs::symlink_metadata(folder).is_err(),
        "{} is there already",
        folder.display()
    );
    let starter = match judge {
        JudgeName::Arc => ARC,
        _ if judge.takes_arguments() => ARGUMENTS,
        _ => STDIN,
    };
    let manifest =
        include_str!("starter/hole.toml").replacen("\"exact\"", &format!("\"{judge}\""), 1);
    let create = || -> Result<()> {
        let parent = folder.parent().unwrap_or(folder);
        fs::create_dir_all(parent)?;
        let workspace = tempfile::tempdir_in(parent)?;
        let draft = workspace.path().join("hole");
        for (path, text) in starter.iter().chain(&[
            (MANIFEST, manifest.as_str()),
            (".gitattributes", KEEP_BYTES),
        ]) {
            files::write(&draft.join(path), text.as_bytes())?;
        }
        Ok(fs::rename(draft, folder)?)
    };
    create().with_context(|| format!("cannot make {}", folder.display()))
}
