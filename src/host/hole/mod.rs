//! A hole: its rules, cases, templates and solutions, on disk or built in.

mod budget;
mod cases;
mod embedded;
mod manifest;
mod project;
mod rules;
mod starter;
mod suite;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use sha2::{Digest, Sha256};

pub use budget::Lowered;
pub use cases::{Case, Input, Question, parse_json, read_questions, save_case};
pub use manifest::checked_limit;
pub use project::{Project, Shard};
pub use rules::{JudgeName, Rules};
pub use starter::create_starter;
pub use suite::Suite;

use crate::core::source::{Lang, decode_text};
use crate::host::files;
use crate::host::game::Game;
use manifest::{Manifest, Provider};

const MANIFEST: &str = "hole.toml";
/// For one grid. Real entries take seconds on some, and have no manifest to raise the limit in.
const CHAMPIONSHIP_TIME: std::time::Duration = std::time::Duration::from_secs(30);

#[derive(Clone, Debug)]
pub struct Hole {
    pub name: String,
    pub manifest: Manifest,
    home: Home,
}

#[derive(Clone, Debug)]
enum Home {
    Folder(PathBuf),
    Embedded(embedded::Files),
    /// One task of a repository laid out for the Google Code Golf Championship.
    ArcTask {
        task: PathBuf,
        solution: PathBuf,
    },
}

/// A template or a solution.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// From the current folder.
    pub path: PathBuf,
    pub lang: Lang,
    pub code: Vec<u8>,
}

impl Hole {
    fn open(name: &str, home: Home) -> Result<Self> {
        let parse = |path: &Path, bytes: &[u8]| {
            decode_text(bytes)
                .and_then(|text| Manifest::parse(&text))
                .map_err(|error| error.in_file(path))
        };
        let manifest = match &home {
            Home::Folder(folder) => parse(
                &folder.join(MANIFEST),
                &files::read(&folder.join(MANIFEST))?,
            )?,
            Home::Embedded(files) => parse(
                Path::new(MANIFEST),
                files
                    .iter()
                    .find(|(path, _)| *path == MANIFEST)
                    .map_or(b"", |file| file.1),
            )?,
            Home::ArcTask { .. } => {
                let mut manifest = Manifest::of(JudgeName::Arc);
                manifest.rules.time = CHAMPIONSHIP_TIME;
                manifest
            }
        };
        Ok(Self {
            name: name.to_owned(),
            manifest,
            home,
        })
    }

    pub fn folder(&self) -> Option<&Path> {
        match &self.home {
            Home::Folder(folder) => Some(folder),
            _ => None,
        }
    }

    /// The folder, for a command that has to write to it.
    pub fn writable_folder(&self) -> Result<&Path> {
        let advice = "make a hole of your own with `golf init`";
        self.folder().ok_or_else(|| {
            anyhow!(
                "hole `{}` has no folder under golf/ to write to; {advice}",
                self.name
            )
        })
    }

    /// The built-in engine that answers for this hole.
    pub fn game(&self) -> Option<Game> {
        match self.manifest.reference {
            Some(Provider::Builtin(game)) => Some(game),
            _ => None,
        }
    }

    pub fn templates(&self) -> Result<Vec<SourceFile>> {
        self.sources("templates")
    }

    pub fn solutions(&self) -> Result<Vec<SourceFile>> {
        match &self.home {
            Home::ArcTask { solution, .. } => Ok(vec![SourceFile {
                path: solution.clone(),
                lang: Lang::Py,
                code: files::read(solution)?,
            }]),
            _ => self.sources("solutions"),
        }
    }

    pub fn budget_for(&self, path: &Path, lang: Lang) -> Option<usize> {
        self.manifest.budgets.of(&files::name_of(path), lang)
    }

    /// Lowers each budget to the largest solution that it governs.
    pub fn tighten_budgets(&self) -> Result<Vec<Lowered>> {
        let sizes: Vec<_> = self
            .solutions()?
            .iter()
            .map(|file| (files::name_of(&file.path), file.lang, file.code.len()))
            .collect();
        let lowered = self.manifest.budgets.slack(&sizes);
        if !lowered.is_empty() {
            let path = self.writable_folder()?.join(MANIFEST);
            let edited = budget::lower_in(&files::read(&path)?, &lowered);
            files::write(
                &path,
                &edited.ok_or_else(|| {
                    anyhow!("{}: cannot be edited; save it as UTF-8", path.display())
                })?,
            )?;
        }
        Ok(lowered)
    }

    fn cases_path(&self) -> Option<PathBuf> {
        match &self.home {
            Home::Folder(folder) => Some(folder.join("cases")),
            Home::ArcTask { task, .. } => Some(task.clone()),
            Home::Embedded(_) => None,
        }
    }

    fn sources(&self, kind: &str) -> Result<Vec<SourceFile>> {
        match &self.home {
            Home::Folder(folder) => {
                let sources = files::walk(&folder.join(kind))?
                    .into_iter()
                    .filter_map(|path| Some((Lang::of(&path)?, path)));
                sources
                    .map(|(lang, path)| {
                        Ok(SourceFile {
                            code: files::read(&path)?,
                            path,
                            lang,
                        })
                    })
                    .collect()
            }
            Home::Embedded(files) => {
                let source = |&(path, code): &(&str, &[u8])| {
                    let lang = Lang::of(Path::new(path).strip_prefix(kind).ok()?)?;
                    Some(SourceFile {
                        path: Path::new("golf").join(&self.name).join(path),
                        lang,
                        code: code.to_vec(),
                    })
                };
                Ok(files.iter().filter_map(source).collect())
            }
            Home::ArcTask { .. } => Ok(Vec::new()),
        }
    }
}

/// The same on every machine and in every release.
fn stable_hash(bytes: &[u8]) -> u64 {
    Sha256::digest(bytes)
        .iter()
        .take(8)
        .fold(0, |hash, &byte| hash << 8 | u64::from(byte))
}
