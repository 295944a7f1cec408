//! What the shrinker must be told of a Python file, since it reads none and runs nothing.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::Python;
use crate::core::shrink::Options;
use crate::core::source::{SourceError, UTF8_BOM};
use crate::host::process::{Command, Streams};
use crate::host::toolchain::Toolchains;
use crate::lang::python::{legacy_encoding, pries};

impl Python {
    /// Fills in the options that depend on where the file lies and on how it was saved.
    pub fn describe_file(&self, path: &Path, source: &[u8], options: &mut Options) -> Result<()> {
        options.local_modules = modules_beside(path, source);
        let real = path.canonicalize().unwrap_or_default();
        let is_prying = |name: &&String| {
            let files =
                [".py", "/__init__.py"].map(|form| real.with_file_name(format!("{name}{form}")));
            let mut codes = files.iter().filter_map(|file| std::fs::read(file).ok());
            codes.any(|code| pries(&code, self.version))
        };
        options.prying_modules = options
            .local_modules
            .iter()
            .filter(is_prying)
            .cloned()
            .collect();
        options.decoded = self.decode_legacy(path, source)?;
        Ok(())
    }

    /// The names of the modules that no file can hide, and on a second line of the standard ones.
    pub fn standard_modules(&self) -> Result<String> {
        let script = include_str!("../standard.py");
        let command = Command::trusted(&self.executable).args(["-I", "-S", "-c", script]);
        let listed = command.run(&Streams::for_tool(b""))?;
        Ok(String::from_utf8(listed.stdout_of("Python")?)?)
    }

    fn decode_legacy(&self, path: &Path, source: &[u8]) -> Result<Option<String>> {
        let Some((offset, label)) = legacy_encoding(source) else {
            return Ok(None);
        };
        let script = include_str!("../decode.py");
        let command = Command::trusted(&self.executable).args(["-I", "-S", "-c", script, &label]);
        let answer = command.run(&Streams::for_tool(source))?;
        let answer = String::from_utf8(answer.stdout_of("Python's decoder")?)?;
        match answer.strip_prefix('+') {
            Some(text) => Ok(Some(text.to_owned())),
            None => {
                let message = format!("the encoding `{label}` {answer}; save the file as UTF-8");
                Err(SourceError::at(source, offset, message).in_file(path))
            }
        }
    }
}

impl Toolchains {
    /// A Python source that needs no interpreter to be read. Only a legacy encoding starts one.
    pub fn python_in_utf8(&self, path: &Path, source: &[u8]) -> Result<Vec<u8>> {
        let text = match legacy_encoding(source) {
            Some(_) => self.python()?.decode_legacy(path, source)?,
            None => None,
        };
        Ok(text.map_or_else(
            || source.to_vec(),
            |text| [UTF8_BOM, text.as_bytes()].concat(),
        ))
    }
}

/// Asks for each name that may be imported, since a folder may hold thousands of programs.
fn modules_beside(path: &Path, source: &[u8]) -> Vec<String> {
    // Python follows a link to the script before it takes the folder.
    let real = path.canonicalize().ok();
    let Some(folder) = real.as_deref().and_then(Path::parent) else {
        return Vec::new();
    };
    // The standard library's own modules lie beside one another.
    if folder.join("os.py").is_file() && folder.join("encodings").is_dir() {
        return Vec::new();
    }
    let text = String::from_utf8_lossy(source)
        .replace("\\\r\n", " ")
        .replace("\\\n", " ");
    let words = (text.lines().filter(|line| line.contains("import"))).flat_map(|line| {
        line.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
    });
    // The packers import these.
    let names: BTreeSet<&str> = words.chain(["zlib", "base64"]).collect();
    let is_there = |name: &&str| {
        let forms = [".py", ".pyc", ".so", "/__init__.py"];
        !name.is_empty()
            && forms
                .iter()
                .any(|form| folder.join(format!("{name}{form}")).is_file())
    };
    names
        .into_iter()
        .filter(is_there)
        .map(String::from)
        .collect()
}
