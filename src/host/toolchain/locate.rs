//! Finds a program on the `PATH`, and the real one behind a pyenv shim.

use std::env;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::host::files::is_executable;
use crate::lang::python::Version;

/// The absolute path that a shell would run for `program`.
pub fn on_path(program: &Path) -> Option<PathBuf> {
    let found = if program.components().count() > 1 {
        Some(program.to_owned()).filter(|path| is_executable(path))
    } else {
        env::split_paths(&env::var_os("PATH")?)
            .map(|folder| folder.join(program))
            .find(|path| is_executable(path))
    };
    std::path::absolute(found?).ok()
}

/// Follows pyenv's rules in the plain case of one installed version, since running the shim takes
/// longer than shrinking most programs. Any other case is left to the shim.
pub fn behind_pyenv_shim(shim: &Path) -> Option<PathBuf> {
    let root = shim
        .parent()
        .filter(|folder| folder.ends_with("shims"))?
        .parent()?;
    if env::var_os("PYENV_DIR").is_some() {
        return None;
    }
    let version = env::var("PYENV_VERSION")
        .ok()
        .filter(|version| !version.is_empty())
        .or_else(|| {
            let here = env::current_dir().ok()?;
            let mut files = here
                .ancestors()
                .map(|folder| folder.join(".python-version"))
                .chain([root.join("version")]);
            files.find_map(|file| fs::read_to_string(file).ok())
        })?;
    let version = version.trim();
    let real = root
        .join("versions")
        .join(version)
        .join("bin")
        .join(shim.file_name()?);
    // A checked-out `.python-version` must not point us at a program of its own.
    (!version.contains('/') && !version.starts_with('.') && is_executable(&real)).then_some(real)
}

/// The version of an interpreter that is a binary named `python3.N`, or a link to one.
pub fn python_version_in_name(program: &Path) -> Option<Version> {
    let real = program.canonicalize().ok()?;
    let minor = real.file_name()?.to_str()?.strip_prefix("python3.")?;
    let mut magic = [0; 4];
    fs::File::open(&real).ok()?.read_exact(&mut magic).ok()?;
    // A script of that name may start any interpreter.
    (&magic == b"\x7fELF").then_some(Version(minor.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_binary_is_taken_at_its_name() {
        let folder = tempfile::tempdir().unwrap();
        let version = |name: &str, content: &str| {
            let (real, link) = (folder.path().join(name), folder.path().join("python"));
            fs::write(&real, content).unwrap();
            let _ = fs::remove_file(&link);
            std::os::unix::fs::symlink(real, &link).unwrap();
            python_version_in_name(&link)
        };
        assert_eq!(version("python3.12", "\x7fELF"), Some(Version(12)));
        assert_eq!(version("python3.12", "#!/bin/sh"), None);
        assert_eq!(version("python3.13t", "\x7fELF"), None);
    }
}
