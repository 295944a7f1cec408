//! Finds the holes that a command works on.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::{Hole, Home, JudgeName, MANIFEST, Rules, cases, embedded, stable_hash};
use crate::core::source::Lang;
use crate::core::text::suggestion;
use crate::host::{files, notice};

const DEFAULT_HOLE: &str = "2048";

pub struct Project {
    /// The folder that holds `golf/`, from the current one. `None` for the built-in holes.
    pub root: Option<PathBuf>,
    homes: BTreeMap<String, Home>,
    /// Why what looks like the user's own holes is not taken for that.
    unrecognised: Option<String>,
}

impl Project {
    /// The nearest holes from the current folder upward, or else the built-in ones.
    pub fn find() -> Result<Self> {
        let here = std::env::current_dir().context("cannot find the current folder")?;
        let mut root = PathBuf::new();
        for _ in here.ancestors() {
            let mut homes = arc_tasks_in(&root);
            homes.extend(folders_in(&root));
            if !homes.is_empty() {
                return Ok(Self {
                    root: Some(root),
                    homes,
                    unrecognised: None,
                });
            }
            if let Some(cause) = near_miss_in(&root) {
                return Ok(Self {
                    unrecognised: Some(cause),
                    ..Self::built_in()
                });
            }
            root.push(Component::ParentDir);
        }
        Ok(Self {
            unrecognised: holes_out_of_place(),
            ..Self::built_in()
        })
    }

    fn built_in() -> Self {
        Self {
            root: None,
            unrecognised: None,
            homes: embedded::HOLES
                .iter()
                .map(|&(name, files)| (name.to_owned(), Home::Embedded(files)))
                .collect(),
        }
    }

    /// The built-in holes never stand in for those that the user meant.
    fn ensure_recognised(&self) -> Result<()> {
        match &self.unrecognised {
            Some(cause) => bail!("no hole was found: {cause}"),
            None => Ok(()),
        }
    }

    /// Where a new hole of this name goes.
    pub fn folder_for(&self, name: &str) -> Result<PathBuf> {
        let is_plain = !name.is_empty()
            && !name.starts_with(['.', '-'])
            && !name.contains(|c: char| c == '/' || c.is_control());
        ensure!(
            is_plain,
            "`{name}` cannot name a hole: it becomes a folder under golf/, so it has no `/` and starts with no `.` or `-`"
        );
        Ok(self
            .root
            .clone()
            .unwrap_or_default()
            .join("golf")
            .join(name))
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
            None => {
                self.ensure_recognised()?;
                bail!(
                    "there is no hole `{name}` (there {}){}",
                    self.summary(),
                    suggestion(name, self.names())
                )
            }
        }
    }

    /// The named hole, or else the current folder's, or else the only one, or else `2048`.
    pub fn hole_or_default(&self, name: Option<&str>) -> Result<Hole> {
        if name.is_none() {
            self.ensure_recognised()?;
        }
        let only = self.names().next().filter(|_| self.homes.len() == 1);
        let here = || self.owner_of(Path::new("."));
        self.hole(name.or_else(here).or(only).unwrap_or(DEFAULT_HOLE))
    }

    /// The hole that a file lies in, or else the default one.
    pub fn hole_for(&self, file: &Path) -> Result<Hole> {
        match (self.owner_of(file), Hole::around(file)?) {
            (None, Some(hole)) => Ok(hole),
            (owner, _) => {
                let hole = self.hole_or_default(owner)?;
                if !self.homes.contains_key(&hole.name) || self.root.is_none() {
                    notice::warn("no hole was named, so this is the built-in 2048");
                }
                Ok(hole)
            }
        }
    }

    /// The named holes, or else all; of those, only the shard's.
    pub fn holes(&self, names: &[String], shard: Option<Shard>) -> Result<Vec<Hole>> {
        let names: Vec<&str> = if names.is_empty() {
            self.ensure_recognised()?;
            self.warn_of_what_is_left_out();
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

    fn warn_of_what_is_left_out(&self) {
        let Some(root) = &self.root else {
            return notice::warn("there are no holes here, so these are the built-in ones");
        };
        if arc_tasks_in(root).is_empty() {
            return;
        }
        for path in files::entries(&root.join("solutions")).unwrap_or_default() {
            match arc_task_name(&path).and_then(|name| self.homes.get(&name)) {
                Some(Home::Folder(folder)) => {
                    cases::skip(&path, &format!("{} has the same name", folder.display()));
                }
                None if !matches!(&*files::name_of(&path), "__pycache__" | "best") => {
                    cases::skip(&path, "a solution is named taskNNN.py");
                }
                _ => {}
            }
        }
    }

    /// The hole that a file belongs to by its place or, for an `arc` task, by its name.
    pub fn owner_of(&self, file: &Path) -> Option<&str> {
        let file = place_of(file)?;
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
        let is_task = |home: &Home| matches!(home, Home::ArcTask { .. });
        match parts[..] {
            _ if parts.iter().any(|part| part.starts_with('.')) => None,
            ["golf", hole, "solutions", _, ..] => {
                // Only a hole itself can tell that it has a language of its own.
                let own = || self.hole(hole).ok()?.manifest.rules.language_of(path);
                let lang = Rules::of(JudgeName::Exact).language_of(path).or_else(own)?;
                Some((hole.to_owned(), lang))
            }
            ["solutions", _] if self.homes.values().any(is_task) => {
                Some((arc_task_name(path)?, Lang::Py))
            }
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
    folders.retain(|folder| looks_like_hole(folder));
    folders
        .into_iter()
        .map(|folder| (files::name_of(&folder), Home::Folder(folder)))
        .collect()
}

fn looks_like_hole(folder: &Path) -> bool {
    let has = |part: &&str| folder.join(part).exists();
    ["solutions", "templates", "cases"].iter().any(has) || like_manifest(folder).is_some()
}

/// A file that is named as the manifest is, but for its case or an added ending.
fn like_manifest(folder: &Path) -> Option<PathBuf> {
    let entries = files::entries(&Path::new(".").join(folder)).ok()?;
    let is_like = |name: &String| name.to_lowercase().starts_with(MANIFEST);
    let name = entries
        .iter()
        .map(|path| files::name_of(path))
        .find(is_like)?;
    Some(folder.join(name))
}

pub(super) fn lacks_manifest(folder: &Path) -> String {
    let path = folder.join(MANIFEST);
    match like_manifest(folder) {
        Some(like) => format!("{} is missing; rename {}", path.display(), like.display()),
        None => format!("{} is missing; an empty one will do", path.display()),
    }
}

/// What keeps a folder that was plainly meant to hold holes from doing so.
fn near_miss_in(root: &Path) -> Option<String> {
    let entries = |folder: &str| files::entries(&root.join(folder)).unwrap_or_default();
    // Any project that is called golf may have a folder of templates or cases somewhere in it.
    let is_hole =
        |folder: &PathBuf| like_manifest(folder).is_some() || folder.join("solutions").is_dir();
    if let Some(folder) = entries("golf").into_iter().find(is_hole) {
        return Some(lacks_manifest(&folder));
    }
    let task = entries("solutions")
        .iter()
        .find_map(|path| arc_task_name(path))?;
    let [solution, cases] =
        [format!("solutions/{task}.py"), format!("tasks/{task}.json")].map(|path| root.join(path));
    Some(format!("{} needs {}", solution.display(), cases.display()))
}

/// Signs of holes around the current folder, where no folder above it has any.
fn holes_out_of_place() -> Option<String> {
    const FOLDERS_SEARCHED: usize = 500;
    let advice = "a hole is a folder golf/NAME/ with a hole.toml, which `golf init` makes";
    let inside = |folder: &Path| {
        let entries = files::entries(folder).unwrap_or_default().into_iter();
        entries.filter(|path| path.is_dir())
    };
    let above = ["", "..", "../.."].map(PathBuf::from);
    let below = inside(Path::new(".")).flat_map(|child| inside(&child).chain([child]));
    let manifest = (above.into_iter().chain(below).take(FOLDERS_SEARCHED))
        .map(|folder| folder.join(MANIFEST))
        .find(|path| path.is_file());
    let misnamed = || inside(Path::new("golf")).find(|folder| looks_like_hole(folder));
    let parts = ["solutions", "golf/solutions", "cases"].map(PathBuf::from);
    let sign =
        (manifest.or_else(misnamed)).or_else(|| parts.into_iter().find(|part| part.is_dir()))?;
    Some(format!(
        "{} is not in one; {advice}",
        sign.strip_prefix(".").unwrap_or(&sign).display()
    ))
}

/// Where a file lies, which for a link is not where it leads.
fn place_of(file: &Path) -> Option<PathBuf> {
    if file.is_dir() {
        return file.canonicalize().ok();
    }
    let folder = std::path::absolute(file)
        .ok()?
        .parent()?
        .canonicalize()
        .ok()?;
    Some(folder.join(file.file_name()?))
}

pub(super) fn home_around(file: &Path) -> Option<(String, Home)> {
    let place = place_of(file).filter(|_| file != "-")?;
    let here = std::env::current_dir().unwrap_or_default();
    let nearby = |path: &Path| {
        Path::new(
            path.strip_prefix(&here)
                .ok()
                .filter(|inside| *inside != "")
                .unwrap_or(path),
        )
        .to_owned()
    };
    if let Some(folder) = place
        .ancestors()
        .find(|folder| folder.join(MANIFEST).is_file())
    {
        return Some((files::name_of(folder), Home::Folder(nearby(folder))));
    }
    let name = arc_task_name(&place)?;
    let tasks = place.ancestors().skip(1).take(2);
    let task = tasks
        .map(|root| root.join(format!("tasks/{name}.json")))
        .find(|task| task.is_file())?;
    let (task, solution) = (nearby(&task), file.to_owned());
    Some((name, Home::ArcTask { task, solution }))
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
