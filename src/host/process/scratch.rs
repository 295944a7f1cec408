//! Temporary folders that are removed on every way out, Ctrl-C included.

use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

static LIVE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn live() -> MutexGuard<'static, Vec<PathBuf>> {
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts the name of every scratch folder of this process, and of no other.
pub fn prefix() -> &'static str {
    static PREFIX: LazyLock<String> =
        LazyLock::new(|| format!("golf-{:x}-{:08x}", std::process::id(), fastrand::u32(..)));
    &PREFIX
}

#[derive(Debug)]
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> io::Result<Self> {
        Self::new_in(&std::env::temp_dir())
    }

    pub fn new_in(parent: &Path) -> io::Result<Self> {
        let mut live = live();
        let create = || {
            tempfile::Builder::new()
                .prefix(prefix())
                .permissions(owner_only())
                .tempdir_in(parent.canonicalize()?)
        };
        let explain = |error: io::Error| {
            io::Error::other(format!(
                "cannot make a folder in {}: {error}",
                parent.display()
            ))
        };
        let path = create().map_err(explain)?.keep();
        live.push(path.clone());
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: &[u8]) -> io::Result<PathBuf> {
        let path = self.0.join(name);
        fs::write(&path, bytes).map_err(|error| {
            let message = format!("cannot write {}: {error}", path.display());
            io::Error::new(error.kind(), message)
        })?;
        Ok(path)
    }

    /// Empties the folder for its next use.
    pub fn clear(&self) -> io::Result<()> {
        fs::read_dir(&self.0)?.try_for_each(|entry| {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                remove_tree(&entry.path())
            } else {
                fs::remove_file(entry.path())
            }
        })
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = remove_tree(&self.0);
        live().retain(|path| *path != self.0);
    }
}

/// Removes every scratch folder, and lets no other be made: for use just before exiting.
pub fn remove_all_for_good() {
    let live = live();
    for path in live.iter() {
        let _ = remove_tree(path);
    }
    std::mem::forget(live);
}

fn owner_only() -> fs::Permissions {
    fs::Permissions::from_mode(0o700)
}

/// Also removes folders that a solution made unreadable.
fn remove_tree(root: &Path) -> io::Result<()> {
    fs::remove_dir_all(root).or_else(|_| {
        let mut folders = vec![root.to_owned()];
        while let Some(folder) = folders.pop() {
            fs::set_permissions(&folder, owner_only())?;
            let entries = fs::read_dir(&folder)?.flatten();
            folders.extend(
                entries
                    .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
                    .map(|entry| entry.path()),
            );
        }
        fs::remove_dir_all(root)
    })
}
