//! The interpreter and the compiler: found once, and only when first needed.

mod build_cache;
mod locate;
mod python;
mod rust_screen;
mod rustc;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow, ensure};

pub use locate::on_path;
pub use python::{Launch, Python, PythonRun};
pub use rustc::{Binary, Rustc};

use crate::host::process::Outcome;
use crate::lang::rust::Edition;

#[derive(Default)]
pub struct Toolchains {
    chosen_python: Option<PathBuf>,
    chosen_rustc: Option<PathBuf>,
    python: OnceLock<Result<Python>>,
    rustc: OnceLock<Result<Arc<rustc::Installation>>>,
}

impl Toolchains {
    /// `None` takes `python3` or `rustc` from the `PATH`.
    pub fn new(chosen_python: Option<PathBuf>, chosen_rustc: Option<PathBuf>) -> Self {
        Self {
            chosen_python,
            chosen_rustc,
            ..Self::default()
        }
    }

    /// The flags that would choose the same toolchains again.
    pub fn choices(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        [
            ("--python", &self.chosen_python),
            ("--rustc", &self.chosen_rustc),
        ]
        .into_iter()
        .filter_map(|(flag, chosen)| Some((flag, chosen.as_deref()?)))
    }

    pub fn python(&self) -> Result<&Python> {
        remembered(
            self.python
                .get_or_init(|| Python::find(self.chosen_python.as_deref())),
        )
    }

    /// What `python3` means in a hole's own commands, unless the user chose another for solutions.
    pub fn python_on_path(&self) -> Option<&Python> {
        self.chosen_python
            .is_none()
            .then(|| self.python().ok())
            .flatten()
    }

    pub fn rustc(&self, edition: Edition, optimised: bool) -> Result<Rustc> {
        let found = self
            .rustc
            .get_or_init(|| rustc::Installation::find(self.chosen_rustc.as_deref()).map(Arc::new));
        Ok(Rustc::new(remembered(found)?.clone(), edition, optimised))
    }
}

/// A build in `folder` that failed for want of space is an error, and no fault of its source.
pub fn blame_the_machine(build: &Outcome, folder: &Path) -> Result<()> {
    let said = String::from_utf8_lossy(&build.stderr);
    let cause = ["No space left on device", "Disk quota exceeded"]
        .into_iter()
        .find(|cause| !build.succeeded() && said.contains(cause));
    ensure!(
        cause.is_none(),
        "cannot build in {}: {}",
        folder.display(),
        cause.unwrap_or_default()
    );
    Ok(())
}

fn remembered<T>(result: &Result<T>) -> Result<&T> {
    result.as_ref().map_err(|error| anyhow!("{error:#}"))
}
