//! Keeps built programs between runs, in the user's cache folder.

use std::env;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use sha2::{Digest, Sha256};

use crate::host::files;
use crate::host::process::{MIB, Scratch};

const CHECKSUM: &str = "sha256";
const CAPACITY: u64 = 256 * MIB as u64;
/// A build used this lately may belong to another `golf` that is still running.
const IN_USE: Duration = Duration::from_secs(3600);

pub struct BuildCache {
    /// `None` where the user has no cache folder that we can write.
    lasting: Option<PathBuf>,
    /// For this run only. It is inside `lasting`, so that a build moves there by a rename.
    passing: Scratch,
}

impl BuildCache {
    pub fn open() -> io::Result<Self> {
        let usable = location().and_then(|folder| {
            fs::create_dir_all(&folder).ok()?;
            let passing = Scratch::new_in(&folder).ok()?;
            let folder = passing.path().parent()?.to_owned();
            prune(&folder, CAPACITY);
            Some(Self {
                lasting: Some(folder),
                passing,
            })
        });
        usable.map_or_else(
            || {
                Ok(Self {
                    lasting: None,
                    passing: Scratch::new()?,
                })
            },
            Ok,
        )
    }

    pub fn workspace(&self) -> io::Result<Scratch> {
        Scratch::new_in(self.passing.path())
    }

    /// A build that no longer has its checksum is damaged, and is not given.
    pub fn get(&self, key: &str, lasting: bool) -> Option<PathBuf> {
        let path = self.path(key, lasting);
        let sum = path.with_extension(CHECKSUM);
        if !files::is_executable(&path) || fs::read(&sum).ok()? != checksum(&path).ok()? {
            return None;
        }
        for used in [&path, &sum] {
            let _ = fs::File::open(used).ok()?.set_modified(SystemTime::now());
        }
        Some(path)
    }

    pub fn insert(&self, key: &str, lasting: bool, built: &Path) -> io::Result<PathBuf> {
        let path = self.path(key, lasting);
        let store = || {
            let sum = built.with_extension(CHECKSUM);
            fs::write(&sum, checksum(built)?)?;
            for (from, to) in [(built, &path), (&sum, &path.with_extension(CHECKSUM))] {
                if to.is_dir() {
                    fs::remove_dir_all(to)?;
                }
                fs::rename(from, to)?;
            }
            Ok(())
        };
        store().map_err(|error: io::Error| {
            io::Error::other(format!("cannot write {}: {error}", path.display()))
        })?;
        Ok(path)
    }

    fn path(&self, key: &str, lasting: bool) -> PathBuf {
        self.lasting
            .as_deref()
            .filter(|_| lasting)
            .unwrap_or(self.passing.path())
            .join(key)
    }
}

fn checksum(path: &Path) -> io::Result<Vec<u8>> {
    Ok(Sha256::digest(fs::read(path)?).to_vec())
}

fn location() -> Option<PathBuf> {
    let set = |name| {
        env::var_os(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    let shared = || set("XDG_CACHE_HOME").or_else(|| Some(set("HOME")?.join(".cache")));
    Some(
        set("GOLF_CACHE_DIR")
            .or_else(|| Some(shared()?.join("golf")))?
            .join("rust-builds"),
    )
}

/// Removes the builds that were used longest ago until the rest fit.
fn prune(folder: &Path, capacity: u64) {
    let describe = |entry: fs::DirEntry| {
        let file = entry.metadata().ok().filter(fs::Metadata::is_file)?;
        Some((
            file.modified().ok()?.elapsed().unwrap_or_default(),
            file.len(),
            entry.path(),
        ))
    };
    let mut builds: Vec<_> = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(describe)
        .collect();
    builds.sort();
    let mut total = 0;
    for (age, size, path) in builds {
        total += size;
        if total > capacity && age > IN_USE {
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pruning_removes_the_oldest_and_spares_what_may_be_in_use() {
        let folder = Scratch::new().unwrap();
        for (name, hours) in [("new", 0), ("newish", 0), ("old", 2), ("older", 3)] {
            let file = fs::File::open(folder.write(name, b"12345").unwrap()).unwrap();
            file.set_modified(SystemTime::now() - IN_USE * hours)
                .unwrap();
        }
        let left =
            || ["new", "newish", "old", "older"].map(|name| folder.path().join(name).exists());
        prune(folder.path(), 15);
        assert_eq!(left(), [true, true, true, false]);
        prune(folder.path(), 0);
        assert_eq!(left(), [true, true, false, false]);
    }
}
