//! Builds Rust programs, each source once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use sha2::{Digest, Sha256};

use super::build_cache::BuildCache;
use super::{blame_the_machine, locate};
use crate::host::process::{Command, End, Scratch, Streams};
use crate::lang::rust::Edition;

pub(super) const SOURCE: &str = "main.rs";
const BUILD_TIME: Duration = Duration::from_secs(120);

pub(super) struct Installation {
    executable: PathBuf,
    /// All of `rustc -vV`.
    version: Vec<u8>,
    cache: BuildCache,
    /// What rustc said of each source that it only screened or that it refused, by key.
    answers: Mutex<HashMap<String, Result<(), String>>>,
    screens: Mutex<HashMap<String, Result<String, String>>>,
}

impl Installation {
    pub(super) fn find(chosen: Option<&Path>) -> Result<Self> {
        let name = chosen.unwrap_or(Path::new("rustc"));
        let advice = "install Rust (https://rustup.rs), or name a compiler with --rustc";
        let found = locate::on_path(name)
            .ok_or_else(|| anyhow!("`{}` was not found: {advice}", name.display()))?;
        let ask = |program: &Path, flag: &str| -> Result<Vec<u8>> {
            let outcome = Command::trusted(program)
                .args([flag])
                .run(&Streams::for_tool(b""));
            let answer = outcome
                .map_err(Into::into)
                .and_then(|outcome| outcome.stdout_of("it"));
            answer.with_context(|| format!("`{}` cannot be used; {advice}", name.display()))
        };
        let is_shim = found.with_file_name("rustup").exists()
            || found
                .parent()
                .is_some_and(|folder| folder.ends_with("shims"));
        let mut executable = found;
        if is_shim {
            let sysroot = String::from_utf8(ask(&executable, "--print=sysroot")?)?;
            executable = locate::on_path(&Path::new(sysroot.trim_end()).join("bin/rustc"))
                .unwrap_or(executable);
        }
        let version = ask(&executable, "-vV")?;
        anyhow::ensure!(
            version.starts_with(b"rustc "),
            "`{}` does not answer as rustc does; {advice}",
            name.display()
        );
        Ok(Self {
            executable,
            version,
            cache: BuildCache::open()?,
            answers: Mutex::default(),
            screens: Mutex::default(),
        })
    }
}

/// A compiler with a judge's flags.
#[derive(Clone)]
pub struct Rustc {
    installation: Arc<Installation>,
    pub edition: Edition,
    optimised: bool,
    /// Builds a crate that need have no `main`.
    library: bool,
}

/// A built program.
#[derive(Clone, Debug)]
pub struct Binary(pub PathBuf);

impl Rustc {
    pub(super) fn new(installation: Arc<Installation>, edition: Edition, optimised: bool) -> Self {
        Self {
            installation,
            edition,
            optimised,
            library: false,
        }
    }

    pub fn for_library(self) -> Self {
        Self {
            library: true,
            ..self
        }
    }

    /// A full build. The inner error is rustc's own message.
    pub fn build(&self, source: &[u8]) -> Result<Result<Binary, String>> {
        // Symbols are most of a small program's size and linking time.
        let flags = ["-Cstrip=symbols", "-o", "main"];
        let key = self.key(source, &flags);
        let cache = &self.installation.cache;
        // What such a program includes is not part of the key.
        let lasting = !source.windows(7).any(|word| word == b"include")
            && !source.windows(5).any(|word| word == b"#[pat");
        if let Some(binary) = cache.get(&key, lasting) {
            return Ok(Ok(Binary(binary)));
        }
        if let Some(Err(message)) = self.remembered(&key) {
            return Ok(Err(message));
        }
        let folder = cache.workspace()?;
        Ok(match self.compile(&key, source, &flags, &folder)? {
            Ok(()) => Ok(Binary(cache.insert(
                &key,
                lasting,
                &folder.path().join("main"),
            )?)),
            Err(message) => Err(message),
        })
    }

    /// Builds `main` in `folder`, never optimised, with the arithmetic that the judge would give.
    /// The inner error has a line for each of rustc's.
    pub fn build_hastily(&self, source: &[u8], folder: &Scratch) -> Result<Result<(), String>> {
        let checks = format!("-Cdebug-assertions={}", !self.optimised);
        let flags = [
            "-Awarnings",
            "--error-format=short",
            "-Cstrip=symbols",
            "-Ccodegen-units=1",
            &checks,
            "-o",
            "main",
        ];
        let plain = Self {
            optimised: false,
            ..self.clone()
        };
        plain.compile("", source, &flags, folder)
    }

    /// The MIR of the source as a library, never optimised. The inner error holds rustc's
    /// diagnostics as JSON lines.
    pub(super) fn mir(&self, source: &[u8]) -> Result<Result<String, String>> {
        let flags = [
            "-Awarnings",
            "--crate-type=lib",
            "--emit=mir",
            "--error-format=json",
        ];
        let plain = Self {
            optimised: false,
            ..self.clone()
        };
        let key = plain.key(source, &flags);
        let screens = || self.installation.screens.lock().expect("no holder panics");
        if let Some(answer) = screens().get(&key) {
            return Ok(answer.clone());
        }
        let folder = Scratch::new()?;
        let answer = match plain.compile(&key, source, &flags, &folder)? {
            Ok(()) => Ok(std::fs::read_to_string(folder.path().join("main.mir"))?),
            Err(diagnostics) => Err(diagnostics),
        };
        screens().insert(key, answer.clone());
        Ok(answer)
    }

    fn remembered(&self, key: &str) -> Option<Result<(), String>> {
        self.installation
            .answers
            .lock()
            .expect("no holder panics")
            .get(key)
            .cloned()
    }

    fn compile(
        &self,
        key: &str,
        source: &[u8],
        flags: &[&str],
        folder: &Scratch,
    ) -> Result<Result<(), String>> {
        folder.write(SOURCE, source)?;
        let executable = &self.installation.executable;
        // Clean, so that `env!` finds no secrets. A wrapper script may still need rustup.
        let command = Command::clean(executable, folder.path())
            .keep_env([
                "HOME",
                "RUSTUP_HOME",
                "RUSTUP_TOOLCHAIN",
                "SDKROOT",
                "DEVELOPER_DIR",
            ])
            .args(self.judge_flags())
            .args(flags)
            .args([SOURCE]);
        let streams = Streams {
            time: BUILD_TIME,
            ..Streams::for_tool(b"")
        };
        let outcome = command
            .run(&streams)
            .with_context(|| format!("cannot run {}", executable.display()))?;
        let message = String::from_utf8_lossy(&outcome.stderr)
            .trim_end()
            .to_owned();
        anyhow::ensure!(
            !message.contains("error: linker `"),
            "{message}\ninstall a C toolchain, which rustc links with"
        );
        blame_the_machine(&outcome, folder.path())?;
        // A complaint about the edition that points at no line is one about the flag.
        let is_too_old = message.contains("edition") && !message.contains(SOURCE);
        anyhow::ensure!(
            outcome.succeeded() || !is_too_old,
            "{} is too old for edition {}: {message}\nrun `rustup update`, or name a newer compiler with --rustc",
            executable.display(),
            self.edition
        );
        let answer = match outcome.end {
            End::Exited(0) => Ok(()),
            End::Exited(_) => Err(message),
            end => Err(format!("rustc {end}\n{message}")),
        };
        self.installation
            .answers
            .lock()
            .expect("no holder panics")
            .insert(key.to_owned(), answer.clone());
        Ok(answer)
    }

    fn judge_flags(&self) -> Vec<String> {
        let optimise = self.optimised.then(|| "-O".to_owned());
        [format!("--edition={}", self.edition)]
            .into_iter()
            .chain(optimise)
            .chain(self.library.then(|| "--crate-type=lib".to_owned()))
            .collect()
    }

    fn key(&self, source: &[u8], flags: &[&str]) -> String {
        let flags = format!("\0{:?}{flags:?}\0", self.judge_flags());
        let digest = Sha256::new()
            .chain_update(&self.installation.version)
            .chain_update(flags)
            .chain_update(source)
            .finalize();
        digest.iter().map(|byte| format!("{byte:02x}")).collect()
    }
}
