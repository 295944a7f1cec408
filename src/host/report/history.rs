//! The sizes that solutions had in git, read from its objects with no checkout.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{Removed, Row, path_text};
use crate::host::hole::Project;
use crate::host::notice;
use crate::host::process::{Command, Outcome, Streams};

const FOLDERS: [&str; 2] = ["golf", "solutions"];
const LINK_MODE: &str = "120000";
const DEEPEN: &str = "run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`";

pub struct Repository<'a> {
    project: &'a Project,
    root: &'a Path,
    is_shallow: bool,
}

/// A commit that changed some solution's size.
#[derive(Clone, Debug, Default)]
pub struct Revision {
    pub label: String,
    /// By path; `None` for one that was removed.
    pub changes: BTreeMap<String, Option<usize>>,
}

impl<'a> Repository<'a> {
    pub fn of(project: &'a Project) -> Result<Self> {
        let root = project.root.as_deref().context(
            "the built-in holes have no git history; run this where there is a golf/ folder",
        )?;
        let mut repository = Self {
            project,
            root: if root.as_os_str().is_empty() {
                Path::new(".")
            } else {
                root
            },
            is_shallow: false,
        };
        let answer = repository
            .git(&["rev-parse", "--is-shallow-repository"], b"")?
            .stdout_of("git");
        repository.is_shallow = answer
            .context("this needs a git repository; run `git init` and commit the solutions")?
            .starts_with(b"true");
        Ok(repository)
    }

    /// `today` tells which solutions may lie behind a link.
    pub fn solutions_at(&self, revision: &str, today: &[Row]) -> Result<Vec<Removed>> {
        let found = self.git(
            &[
                "rev-parse",
                "--verify",
                "--quiet",
                "--end-of-options",
                &format!("{revision}^{{commit}}"),
            ],
            b"",
        )?;
        if !found.succeeded() {
            ensure!(
                !self.is_shallow,
                "this shallow clone has no revision `{revision}`; {DEEPEN}"
            );
            ensure!(
                revision != "HEAD",
                "this branch has no commit to compare with; commit the solutions first"
            );
            bail!(
                "git knows no revision `{revision}`; check the name with `git log`, or run `git fetch` first"
            );
        }
        let commit = String::from_utf8(found.stdout)?;
        let listing = self
            .git(
                &[
                    &["ls-tree", "-r", "-l", "-z", commit.trim(), "--"],
                    &FOLDERS[..],
                ]
                .concat(),
                b"",
            )?
            .stdout_of("git ls-tree")?;
        // Each entry is `mode type id size<TAB>path`. A link's own size is that of a path.
        let entry = |entry: &[u8]| {
            let (facts, path) = entry.split_at(entry.iter().position(|&byte| byte == b'\t')?);
            let facts = str::from_utf8(facts).ok()?;
            let size = facts.rsplit(' ').next()?.parse().ok();
            let path = PathBuf::from(OsStr::from_bytes(&path[1..]));
            Some((path, size.filter(|_| !facts.starts_with(LINK_MODE))))
        };
        let mut sizes: BTreeMap<PathBuf, Option<usize>> =
            listing.split(|&byte| byte == 0).filter_map(entry).collect();
        for (row, _) in self.linked(today) {
            sizes.entry(row.path.clone().into()).or_default();
        }
        let mut solutions = Vec::new();
        for (path, size) in sizes {
            let Some((hole, lang)) = self.project.solution_at(&path) else {
                continue;
            };
            let size = size.map_or_else(
                || self.size_behind_link(commit.trim(), &path),
                |size| Ok(Some(size)),
            )?;
            solutions.extend(size.map(|base_bytes| Removed {
                hole,
                lang,
                path: path_text(&path),
                base_bytes,
            }));
        }
        Ok(solutions)
    }

    /// The rows whose path goes through a link, each with where that leads from the project's root.
    fn linked<'r>(&self, rows: &'r [Row]) -> Vec<(&'r Row, PathBuf)> {
        let root = self.root.canonicalize().unwrap_or_default();
        let linked = |row: &'r Row| {
            let real = root.join(&row.path).canonicalize().ok()?;
            let real = real.strip_prefix(&root).unwrap_or(&real).to_owned();
            (real != Path::new(&row.path)).then_some((row, real))
        };
        rows.iter().filter_map(linked).collect()
    }

    /// Git knows no size for a file outside the repository, so that is taken not to have changed.
    fn size_behind_link(&self, commit: &str, path: &Path) -> Result<Option<usize>> {
        let query = [
            commit.as_bytes(),
            b":./",
            path.as_os_str().as_bytes(),
            b"\n",
        ]
        .concat();
        let ask = [
            "cat-file",
            "--follow-symlinks",
            "--batch-check=%(objectsize)",
        ];
        let answer = self.git(&ask, &query)?.stdout_of("git cat-file")?;
        if answer.starts_with(b"symlink ") {
            notice::warn(format!(
                "{} leads out of the repository, so its change is not known",
                path.display()
            ));
            let today = self.root.join(path).metadata().ok();
            return Ok(today.map(|file| file.len() as usize));
        }
        Ok(String::from_utf8_lossy(&answer).trim().parse().ok())
    }

    /// Of the wanted holes: oldest first, along the first parents of `HEAD`.
    pub fn history(
        &self,
        today: &[Row],
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<Revision>> {
        ensure!(
            !self.is_shallow,
            "a shallow clone has no history to chart; {DEEPEN}"
        );
        let log = "log --first-parent -m --root --reverse --raw --no-abbrev --no-renames --no-show-signature --relative -z --format=%cs --";
        let linked = self.linked(today);
        let targets =
            (linked.iter()).filter_map(|(_, real)| real.to_str().filter(|_| real.is_relative()));
        let log = self
            .git(
                &log.split(' ')
                    .chain(FOLDERS)
                    .chain(targets)
                    .collect::<Vec<_>>(),
                b"",
            )?
            .stdout_of("git log")?;
        // The fields are a date, and then for each file `:mode mode old new status` and a path.
        let mut fields = log.split(|&byte| byte == 0);
        let mut commits: Vec<(String, Vec<(String, String)>)> = Vec::new();
        while let Some(field) = fields.next() {
            let field = String::from_utf8_lossy(field.trim_ascii());
            let Some(blob) = field.split(' ').nth(3) else {
                commits.push((field.into_owned(), Vec::new()));
                continue;
            };
            let path = Path::new(OsStr::from_bytes(fields.next().unwrap_or_default()));
            let Some((_, files)) = commits.last_mut() else {
                continue;
            };
            let is_link = field.split(' ').nth(1) == Some(LINK_MODE);
            let solution = self.project.solution_at(path);
            if solution.is_some_and(|(hole, _)| is_wanted(&hole)) && !is_link {
                files.push((path_text(path), blob.to_owned()));
            }
            let links = linked.iter().filter(|(_, real)| real == path);
            files.extend(links.map(|(row, _)| (row.path.clone(), blob.to_owned())));
        }
        let blobs: String = commits
            .iter()
            .flat_map(|(_, files)| files)
            .map(|(_, blob)| format!("{blob}\n"))
            .collect();
        let sizes = self
            .git(
                &["cat-file", "--batch-check=%(objectname) %(objectsize)"],
                blobs.as_bytes(),
            )?
            .stdout_of("git cat-file")?;
        let sizes = String::from_utf8(sizes)?;
        let sizes: HashMap<&str, usize> = sizes
            .lines()
            .filter_map(|line| line.split_once(' '))
            .filter_map(|(blob, size)| Some((blob, size.parse().ok()?)))
            .collect();
        let revision = |(label, files): (String, Vec<(String, String)>)| Revision {
            label,
            changes: files
                .into_iter()
                .map(|(path, blob)| (path, sizes.get(blob.as_str()).copied()))
                .collect(),
        };
        Ok(commits
            .into_iter()
            .map(revision)
            .filter(|revision| !revision.changes.is_empty())
            .collect())
    }

    fn git(&self, args: &[&str], stdin: &[u8]) -> Result<Outcome> {
        Command::trusted("git")
            .args(args)
            .dir(self.root)
            .run(&Streams::for_tool(stdin))
            .context("cannot run `git`; install it (https://git-scm.com)")
    }
}
