//! Reads the files of a project, for `--bundle`.

mod cargo;
pub mod python;
pub mod rust;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use cargo::{MANIFEST, Package};

/// The file that a project starts from. Any other file is itself.
pub fn entry(input: &Path) -> Result<PathBuf> {
    let manifest = match input.ends_with(MANIFEST) {
        true => input.to_owned(),
        false => input.join(MANIFEST),
    };
    if manifest.is_file() {
        return Package::at(&manifest)?.entry();
    }
    if !input.is_dir() {
        return Ok(input.to_owned());
    }
    let starts = ["__main__.py", "__init__.py", "main.py", "main.rs"].map(|name| input.join(name));
    match starts.into_iter().find(|path| path.is_file()) {
        Some(path) => Ok(path),
        None => bail!(
            "{}: --bundle needs the file that the program starts from, or a folder with a \
             Cargo.toml, __main__.py, __init__.py or main.py",
            input.display()
        ),
    }
}
