//! A hole: its rules, cases, templates and solutions, on disk or built in.

mod bests;
mod budget;
mod cases;
mod command;
mod embedded;
mod import;
mod judge_name;
mod manifest;
mod project;
mod recipe;
mod rules;
mod starter;
mod suite;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, anyhow, ensure};
use sha2::{Digest, Sha256};

pub use bests::Bests;
pub use budget::Lowered;
pub use cases::{Case, Input, Question, parse_json, read_questions, save_case};
pub use command::OwnCommand;
pub use import::import;
pub use judge_name::JudgeName;
pub use manifest::checked_limit;
pub use project::{Project, Shard};
pub use recipe::Recipe;
pub use rules::Rules;
pub use starter::NewHole;
pub use suite::Suite;

use crate::core::source::{Lang, Score, decode_text};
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
            Home::Folder(folder) => {
                let path = folder.join(MANIFEST);
                ensure!(path.exists(), project::lacks_manifest(folder));
                let mut manifest = parse(&path, &files::read(&path)?)?;
                if let Some(checker) = &mut manifest.rules.checker {
                    checker.folder = folder.clone();
                }
                manifest
            }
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

    /// The hole that a file lies in, or the championship task that it solves, wherever `golf` runs.
    pub fn around(file: &Path) -> Result<Option<Self>> {
        project::home_around(file)
            .map(|(name, home)| Self::open(&name, home))
            .transpose()
    }

    /// The rules of the hole around a file, or else the plain ones.
    pub fn rules_around(file: &Path) -> Rules {
        let hole = Self::around(file).ok().flatten();
        hole.map_or_else(|| Rules::of(JudgeName::Exact), |it| it.manifest.rules)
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

    /// In the unit of the hole's `score`.
    pub fn budget_for(&self, path: &Path, lang: Lang) -> Option<usize> {
        let (budgets, name) = (&self.manifest.budgets, files::name_of(path));
        if self.is_best_by_other_score(&name, lang) {
            return budgets.own(&name);
        }
        budgets.of(&name, lang)
    }

    /// The name in `solutions/` of the shortest attempt by a score.
    pub fn best_name(&self, lang: Lang, score: Score) -> String {
        match score {
            _ if score == self.manifest.score => format!("best.{lang}"),
            Score::Bytes => format!("best.bytes.{lang}"),
            Score::Chars => format!("best.chars.{lang}"),
        }
    }

    /// Such a solution is short in another unit than the language's budget counts.
    fn is_best_by_other_score(&self, name: &str, lang: Lang) -> bool {
        [Score::Bytes, Score::Chars]
            .into_iter()
            .any(|score| score != self.manifest.score && self.best_name(lang, score) == name)
    }

    /// Lowers each budget to the largest solution that it governs.
    pub fn tighten_budgets(&self) -> Result<Vec<Lowered>> {
        let sizes: Vec<_> = self
            .solutions()?
            .iter()
            .filter(|file| self.budget_for(&file.path, file.lang).is_some())
            .map(|file| {
                (
                    files::name_of(&file.path),
                    file.lang,
                    self.manifest.score.of(&file.code),
                )
            })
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

    /// When each file that the cases come from was last changed. Sources that are judged are left out.
    pub fn stamps(&self, judged: &Path) -> Result<Vec<(PathBuf, Option<SystemTime>)>> {
        let mut paths = self.folder().map_or(Ok(Vec::new()), files::entries)?;
        paths.retain(|path| {
            path.is_file() && !files::is_leftover(path) && !files::are_one(path, judged)
        });
        if let Some(cases) = self.cases_path() {
            paths.extend(files::walk(&cases)?);
            paths.push(cases);
        }
        let changed = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
        Ok(paths
            .into_iter()
            .map(|path| (path.clone(), changed(&path)))
            .collect())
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
                let with_language = |path: PathBuf| {
                    let lang = self.manifest.rules.language_of(&path);
                    if lang.is_none() {
                        let reason = "its extension is that of no language here, and [languages] in hole.toml adds one";
                        cases::skip(&path, reason);
                    }
                    Some((lang?, path))
                };
                let sources = files::walk(&folder.join(kind))?
                    .into_iter()
                    .filter_map(with_language);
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
