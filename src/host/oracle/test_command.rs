//! Judges candidates by a user's command.

use std::fs;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use crate::core::problem::Oracle;
use crate::core::text::shell_word;
use crate::host::files;
use crate::host::hole::SourceFile;
use crate::host::process::{Command, MIB, Outcome, Scratch, Streams};

/// Neighbours are copied for each run up to this size in all, and beyond it are linked.
const COPIED_BYTES: u64 = 32 * MIB as u64;
/// What a file or a folder counts for, however small it is.
const ENTRY_BYTES: u64 = 16 << 10;

/// A user's command that the original is known to pass.
pub struct TestOracle<'a> {
    command: &'a str,
    original: &'a SourceFile,
    time: Duration,
}

impl<'a> TestOracle<'a> {
    pub fn record(command: &'a str, original: &'a SourceFile) -> Result<Self> {
        ensure!(
            command.contains("{}"),
            "--test needs `{{}}` where the candidate's path goes"
        );
        let mut oracle = Self {
            command,
            original,
            time: Streams::for_tool(b"").time,
        };
        let (outcome, time) = oracle.run(&original.code)?;
        if !outcome.succeeded() {
            let printed = Outcome {
                stderr: [&outcome.stdout[..], &outcome.stderr].concat(),
                ..outcome
            };
            let message = format!(
                "{}: the original fails --test, which {}\n{}",
                original.path.display(),
                printed.end,
                printed.last_words()
            );
            bail!("{}", message.trim_end());
        }
        // A candidate may loop for ever.
        oracle.time = time * 10 + Duration::from_secs(10);
        Ok(oracle)
    }

    fn run(&self, code: &[u8]) -> Result<(Outcome, Duration)> {
        // A test may copy the candidate to one fixed place.
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let SourceFile { path, lang, .. } = self.original;
        let name = if path == "-" {
            format!("main.{lang}").into()
        } else {
            path.file_name().unwrap_or_default().to_owned()
        };
        let folder = Scratch::new()?;
        let candidate = shell_word(folder.write(&name, code)?.as_os_str().as_encoded_bytes());
        let home = std::path::absolute(path)?;
        copy_neighbours(home.parent().unwrap_or(path), folder.path())?;
        let line = self
            .command
            .replace("'{}'", "{}")
            .replace("\"{}\"", "{}")
            .replace("{}", &candidate);
        let _turn = ONE_AT_A_TIME.lock().expect("no holder panics");
        let started = Instant::now();
        // Bytecode cached for one candidate could pass for the next of the same size.
        let command = Command::shell(&line).env("PYTHONDONTWRITEBYTECODE", "1");
        let outcome = command
            .run(&Streams {
                time: self.time,
                ..Streams::for_tool(b"")
            })
            .context("cannot run --test")?;
        Ok((outcome, started.elapsed()))
    }
}

impl Oracle for TestOracle<'_> {
    fn screen(&self, code: &[u8]) -> Result<bool> {
        Ok(self.run(code)?.0.succeeded())
    }
}

/// Lets the candidate find its modules and data. They are copies, since a script that is reached
/// through a link imports from its real folder, where the original lies.
fn copy_neighbours(from: &Path, to: &Path) -> Result<()> {
    let mut room = COPIED_BYTES;
    let mut folders = std::collections::VecDeque::from([(from.to_owned(), to.to_owned())]);
    while let Some((from, folder)) = folders.pop_front() {
        // What cannot be read is of no use to the test either.
        let mut entries = files::entries(&from).unwrap_or_default();
        entries.sort_by_cached_key(|entry| entry.metadata().map_or(0, |it| it.len()));
        for entry in entries {
            let copy = folder.join(entry.file_name().unwrap_or_default());
            let Ok(facts) = entry.metadata() else {
                continue;
            };
            if copy.exists() || entry.ends_with("__pycache__") || to.starts_with(&entry) {
                continue;
            }
            let cost = facts.len().max(ENTRY_BYTES);
            if cost <= room && facts.is_dir() && !entry.is_symlink() {
                fs::create_dir(&copy)?;
                folders.push_back((entry, copy));
            } else if cost > room || !facts.is_file() || fs::copy(&entry, &copy).is_err() {
                std::os::unix::fs::symlink(&entry, &copy)
                    .with_context(|| format!("cannot write {}", copy.display()))?;
                continue;
            }
            room -= cost;
        }
    }
    Ok(())
}
