//! Reading and writing users' files, with errors that name them.

use std::collections::HashSet;
use std::fs;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Replaces a file in one step, making its folder if need be. A link is written through,
/// and a read-only file is refused.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let replace = || -> std::io::Result<()> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|file| !file.is_file()) {
            // A device or a pipe, such as /dev/stdout, cannot be replaced.
            return fs::write(path, bytes);
        }
        // A rename asks only for the folder's permission, and so would replace it.
        if is_read_only(path) {
            return Err(std::io::Error::other("it is read-only"));
        }
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().ok_or(ErrorKind::IsADirectory)?;
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::Builder::new()
            .permissions(fs::Permissions::from_mode(0o666))
            .tempfile_in(folder)?;
        if let Some(existing) = existing {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        draft.write_all(bytes)?;
        draft.as_file().sync_data()?;
        draft.persist(&target)?;
        Ok(())
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}

/// What a folder holds, sorted and without hidden entries. A missing folder holds nothing.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let list = || {
        fs::read_dir(folder)?
            .map(|entry| Ok(entry?.path()))
            .collect::<std::io::Result<Vec<_>>>()
    };
    let mut paths = match list() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Vec::new()
        }
        listed => listed.with_context(|| format!("cannot read {}", folder.display()))?,
    };
    paths.retain(|path| !name_of(path).starts_with('.'));
    paths.sort();
    Ok(paths)
}

/// Every file under a folder, sorted, following links but never in a circle.
pub fn walk(root: &Path) -> Result<Vec<PathBuf>> {
    let (mut files, mut folders, mut seen) = (Vec::new(), vec![root.to_owned()], HashSet::new());
    while let Some(folder) = folders.pop() {
        if seen.insert(folder.canonicalize().ok()) {
            let (inner, plain): (Vec<_>, Vec<_>) = entries(&folder)?
                .into_iter()
                .partition(|path| path.is_dir());
            folders.extend(inner);
            files.extend(plain);
        }
    }
    files.sort();
    Ok(files)
}

/// Also for root, whom the system would let write it.
pub fn is_read_only(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| {
        file.permissions().readonly()
            || rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_err()
    })
}

/// What an editor, a merge or an interpreter leaves beside a user's files.
pub fn is_leftover(path: &Path) -> bool {
    let name = name_of(path);
    name.ends_with('~')
        || name.starts_with('#') && name.ends_with('#')
        || matches!(&*extension_of(path), "bak" | "orig" | "swp" | "pyc")
}

/// Whether two paths lead to the same file.
pub fn are_one(a: &Path, b: &Path) -> bool {
    a.canonicalize()
        .is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// Whether writing it again replaces what was written, as it does not for a pipe.
pub fn is_replaceable(path: &Path) -> bool {
    path.is_file() || !path.exists()
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

pub fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// In lower case, and empty where there is none.
pub fn extension_of(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writing_keeps_links_and_permissions_and_leaves_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().join("new/real"), folder.path().join("link"));
        write(&real, b"old").unwrap();
        fs::set_permissions(&real, fs::Permissions::from_mode(0o750)).unwrap();
        std::os::unix::fs::symlink(&real, &link).unwrap();
        write(&link, b"new").unwrap();
        assert_eq!(read(&real).unwrap(), b"new");
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o750);
        assert_eq!(fs::read_dir(folder.path().join("new")).unwrap().count(), 1);
    }

    #[test]
    fn a_read_only_file_is_never_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("locked");
        write(&path, b"old").unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o444)).unwrap();
        let error = format!("{:#}", write(&path, b"new").unwrap_err());
        assert!(error.ends_with("locked: it is read-only"), "{error}");
        assert_eq!(read(&path).unwrap(), b"old");
    }

    #[test]
    fn walking_survives_a_circle_of_links() {
        let folder = tempfile::tempdir().unwrap();
        write(&folder.path().join("a/b"), b"").unwrap();
        std::os::unix::fs::symlink(folder.path(), folder.path().join("a/up")).unwrap();
        assert_eq!(walk(folder.path()).unwrap(), [folder.path().join("a/b")]);
    }
}
