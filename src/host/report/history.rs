//! The sizes that solutions had in git, read from its objects with no checkout.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::{Removed, path_text};
use crate::host::hole::Project;
use crate::host::process::{Command, Outcome, Streams};

const FOLDERS: [&str; 2] = ["golf", "solutions"];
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

    pub fn solutions_at(&self, revision: &str) -> Result<Vec<Removed>> {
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
        // Each entry is `mode type id size<TAB>path`.
        let solution = |entry: &[u8]| {
            let (facts, path) = entry.split_at(entry.iter().position(|&byte| byte == b'\t')?);
            let path = Path::new(OsStr::from_bytes(&path[1..]));
            let (hole, lang) = self.project.solution_at(path)?;
            Some(Removed {
                hole,
                lang,
                path: path_text(path),
                base_bytes: str::from_utf8(facts)
                    .ok()?
                    .rsplit(' ')
                    .next()?
                    .parse()
                    .ok()?,
            })
        };
        Ok(listing
            .split(|&byte| byte == 0)
            .filter_map(solution)
            .collect())
    }

    /// Oldest first, along the first parents of `HEAD`.
    pub fn history(&self) -> Result<Vec<Revision>> {
        ensure!(
            !self.is_shallow,
            "a shallow clone has no history to chart; {DEEPEN}"
        );
        let log = "log --first-parent -m --root --reverse --raw --no-abbrev --no-renames --no-show-signature --relative -z --format=%cs --";
        let log = self
            .git(&log.split(' ').chain(FOLDERS).collect::<Vec<_>>(), b"")?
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
            if let (Some(_), Some((_, files))) =
                (self.project.solution_at(path), commits.last_mut())
            {
                files.push((path_text(path), blob.to_owned()));
            }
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
