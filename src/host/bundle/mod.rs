//! Reads the files of a project, for `--bundle`.

pub mod python;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

/// The file that a project starts from. Any other file is itself.
pub fn entry(input: &Path, _: &crate::host::toolchain::Toolchains) -> Result<PathBuf> {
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
