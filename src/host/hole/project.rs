//! Finds the holes that a command works on.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::{Hole, Home, MANIFEST, embedded, stable_hash};
use crate::core::source::Lang;
use crate::core::text::suggestion;
use crate::host::files;

const DEFAULT_HOLE: &str = "2048";

pub struct Project {
    /// The folder that holds `golf/`, from the current one. `None` for the built-in holes.
    pub root: Option<PathBuf>,
    homes: BTreeMap<String, Home>,
}

impl Project {
    /// The nearest holes from the current folder upward, or else the built-in ones.
    pub fn find() -> Result<Self> {
        let here = std::env::current_dir().context("cannot find the current folder")?;
        let mut root = PathBuf::new();
        for _ in here.ancestors() {
            for homes in [folders_in(&root), arc_tasks_in(&root)] {
                if !homes.is_empty() {
                    return Ok(Self {
                        root: Some(root),
                        homes,
                    });
                }
            }
            root.push(Component::ParentDir);
        }
        Ok(Self::built_in())
    }

    fn built_in() -> Self {
        Self {
            root: None,
            homes: embedded::HOLES
                .iter()
                .map(|&(name, files)| (name.to_owned(), Home::Embedded(files)))
                .collect(),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.homes.keys().map(String::as_str)
    }

    /// The hole of this name or at this path. The built-in holes are always there to be named.
    pub fn hole(&self, name: &str) -> Result<Hole> {
        let path = Path::new(name);
        let last = match path.file_name() {
            Some(_) => files::name_of(path),
            None => self.owner_of(path).unwrap_or(name).to_owned(),
        };
        let built_in = Self::built_in();
        match self.homes.get(&last).or_else(|| built_in.homes.get(name)) {
            Some(home) => Hole::open(&last, home.clone()),
            None => bail!(
                "there is no hole `{name}` (there {}){}",
                self.summary(),
                suggestion(name, self.names())
            ),
        }
    }

    /// The named hole, or else the current folder's, or else the only one, or else `2048`.
    pub fn hole_or_default(&self, name: Option<&str>) -> Result<Hole> {
        let only = self.names().next().filter(|_| self.homes.len() == 1);
        let here = || self.owner_of(Path::new("."));
        self.hole(name.or_else(here).or(only).unwrap_or(DEFAULT_HOLE))
    }

    /// The named holes, or else all; of those, only the shard's.
    pub fn holes(&self, names: &[String], shard: Option<Shard>) -> Result<Vec<Hole>> {
        let names: Vec<&str> = if names.is_empty() {
            self.names().collect()
        } else {
            names.iter().map(String::as_str).collect()
        };
        let mut holes: Vec<Hole> = Vec::new();
        for name in names {
            let hole = self.hole(name)?;
            if shard.is_none_or(|shard| shard.holds(&hole.name))
                && holes.iter().all(|known| known.name != hole.name)
            {
                holes.push(hole);
            }
        }
        Ok(holes)
    }

    /// The hole that a file belongs to by its place or, for an `arc` task, by its name.
    pub fn owner_of(&self, file: &Path) -> Option<&str> {
        let file = file.canonicalize().ok()?;
        let owns = |name: &str, home: &Home| match home {
            Home::Folder(folder) => folder
                .canonicalize()
                .is_ok_and(|folder| file.starts_with(folder)),
            Home::ArcTask { .. } => file.file_stem().is_some_and(|stem| stem == name),
            Home::Embedded(_) => false,
        };
        self.homes
            .iter()
            .find(|(name, home)| owns(name, home))
            .map(|(name, _)| name.as_str())
    }

    /// A solution's path as reports give it: from the project's root, wherever `golf` runs.
    pub fn reported_path<'a>(&self, path: &'a Path) -> &'a Path {
        self.root
            .as_ref()
            .and_then(|root| path.strip_prefix(root).ok())
            .unwrap_or(path)
    }

    /// The hole and language of a reported path, if a solution would lie there.
    pub fn solution_at(&self, path: &Path) -> Option<(String, Lang)> {
        let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
        let parts: Vec<&str> = parts.iter().map(AsRef::as_ref).collect();
        let is_arc = self
            .homes
            .values()
            .any(|home| matches!(home, Home::ArcTask { .. }));
        match parts[..] {
            _ if parts.iter().any(|part| part.starts_with('.')) => None,
            ["golf", hole, "solutions", _, ..] if !is_arc => {
                Some((hole.to_owned(), Lang::of(path)?))
            }
            ["solutions", _] if is_arc => Some((arc_task_name(path)?, Lang::Py)),
            _ => None,
        }
    }

    /// What follows "there", such as `are a, b`.
    pub fn summary(&self) -> String {
        let names: Vec<&str> = self.names().collect();
        match names[..] {
            [only] => format!("is {only}"),
            [first, _, _, _, _, _, _, _, .., last] => {
                format!("are {}, from {first} to {last}", names.len())
            }
            _ => format!("are {}", names.join(", ")),
        }
    }
}

/// Folders that lost their manifest are kept beside real holes, to fail when they are opened.
fn folders_in(root: &Path) -> BTreeMap<String, Home> {
    let mut folders = files::entries(&root.join("golf")).unwrap_or_default();
    if !folders.iter().any(|folder| folder.join(MANIFEST).is_file()) {
        return BTreeMap::new();
    }
    folders.retain(|folder| {
        [MANIFEST, "solutions", "templates"]
            .iter()
            .any(|part| folder.join(part).exists())
    });
    folders
        .into_iter()
        .map(|folder| (files::name_of(&folder), Home::Folder(folder)))
        .collect()
}

fn arc_tasks_in(root: &Path) -> BTreeMap<String, Home> {
    let tasks = root.join("tasks");
    let solutions = if tasks.is_dir() {
        files::entries(&root.join("solutions")).unwrap_or_default()
    } else {
        Vec::new()
    };
    let home = |solution: PathBuf| {
        let name = arc_task_name(&solution)?;
        let task = tasks.join(format!("{name}.json"));
        Some((name, Home::ArcTask { task, solution }))
    };
    solutions.into_iter().filter_map(home).collect()
}

fn arc_task_name(solution: &Path) -> Option<String> {
    let name = solution.file_stem()?.to_str()?;
    let numbered = name.strip_prefix("task")?.parse::<u32>().is_ok();
    (numbered && Lang::of(solution)? == Lang::Py).then(|| name.to_owned())
}

/// One of `count` parts of the holes, counted from 1. A hole's part depends on its name alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

impl Shard {
    fn holds(self, hole: &str) -> bool {
        stable_hash(hole.as_bytes()) % u64::from(self.count) + 1 == u64::from(self.index)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(index, count): (&str, &str)| {
            Some(Self {
                index: index.parse().ok()?,
                count: count.parse().ok()?,
            })
        };
        let shard = text
            .split_once('/')
            .and_then(parse)
            .filter(|shard| (1..=shard.count).contains(&shard.index));
        shard.ok_or("expected K/N with K from 1 to N, such as 2/4")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_split_holes_about_evenly_and_the_same_in_every_release() {
        let names: Vec<String> = (1..=400).map(|number| format!("task{number:03}")).collect();
        let sizes = [1, 2, 3, 4].map(|index| {
            names
                .iter()
                .filter(|name| Shard { index, count: 4 }.holds(name))
                .count()
        });
        assert_eq!(sizes.iter().sum::<usize>(), 400);
        assert_eq!(sizes, [118, 99, 89, 94]);
    }

    #[test]
    fn a_shard_is_counted_from_one() {
        assert_eq!("2/4".parse(), Ok(Shard { index: 2, count: 4 }));
        assert!(
            ["0/4", "5/4", "1/0", "2", "a/b"]
                .iter()
                .all(|text| text.parse::<Shard>().is_err())
        );
    }
}
