//! Runs Python programs, from cold or in forks of a warm interpreter.

mod file;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, OnceLock};

use anyhow::{Context, Result, anyhow, ensure};

use super::locate;
use crate::core::source::SourceError;
use crate::host::process::{Command, ForkServer, MIB, Outcome, Scratch, Streams};
use crate::lang::python::Version;

const OLDEST: Version = Version(6);
const SCRIPT: &str = "solution.py";
/// After this many broken servers in a row, the interpreter is taken not to support them.
const SERVER_FAILURES_ALLOWED: u32 = 3;
/// Idle servers beyond this many for each thread are ended, oldest first.
const IDLE_SERVERS_PER_THREAD: usize = 12;

pub struct Python {
    executable: PathBuf,
    pub version: Version,
    idle: Mutex<Vec<Warm>>,
    server_failures: AtomicU32,
    /// Holds `startup.py`.
    startup: OnceLock<std::io::Result<Scratch>>,
}

/// All that is fixed once an interpreter has started.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Launch {
    pub hash_seed: u32,
    pub memory: usize,
    /// Run as `python -u -`, with the program in place of the input.
    pub from_stdin: bool,
    pub hidden_modules: &'static [&'static str],
}

pub struct PythonRun<'a> {
    pub launch: Launch,
    pub program: &'a [u8],
    /// Files beside the program, by name.
    pub beside: &'a [(&'a str, &'a [u8])],
    pub args: &'a [OsString],
    pub streams: Streams<'a>,
}

struct Warm {
    launch: Launch,
    server: ForkServer,
    folder: Scratch,
}

impl Python {
    pub(super) fn find(chosen: Option<&Path>) -> Result<Self> {
        let name = chosen.unwrap_or(Path::new("python3"));
        let advice = "install Python 3 (https://www.python.org/downloads/), or name an interpreter with --python";
        let found = locate::on_path(name)
            .ok_or_else(|| anyhow!("`{}` was not found: {advice}", name.display()))?;
        let program = locate::behind_pyenv_shim(&found).unwrap_or(found);
        let (executable, version) = match locate::python_version_in_name(&program) {
            Some(version) if version >= OLDEST => (program, version),
            _ => introduce(&program)
                .with_context(|| format!("`{}` cannot be used; {advice}", name.display()))?,
        };
        Ok(Self {
            executable,
            version,
            idle: Mutex::default(),
            server_failures: 0.into(),
            startup: OnceLock::new(),
        })
    }

    pub fn executable(&self) -> &Path {
        &self.executable
    }

    /// Why CPython will not compile `source`, which it does not run.
    pub fn syntax_error(&self, source: &[u8]) -> Result<Option<SourceError>> {
        self.compile(source, "ignore")
    }

    /// The first warning or fault that compiling `source` gives.
    pub fn warning(&self, source: &[u8]) -> Result<Option<SourceError>> {
        self.compile(source, "error")
    }

    fn compile(&self, source: &[u8], warnings: &str) -> Result<Option<SourceError>> {
        let command = Command::trusted(&self.executable).args([
            "-I",
            "-S",
            "-W",
            warnings,
            "-c",
            include_str!("compile.py"),
        ]);
        let report = command
            .run(&Streams::for_tool(source))?
            .stdout_of("Python's compiler")?;
        let report = String::from_utf8_lossy(&report);
        let parse = || {
            let mut parts = report.trim_end().splitn(3, ' ');
            let (line, column) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
            Some(SourceError {
                line,
                column,
                message: parts.next()?.to_owned(),
            })
        };
        match parse() {
            None if self.version < Version(10) && !source.is_ascii() => self.reading_error(source),
            error => Ok(error),
        }
    }

    /// Old interpreters refuse some text in a file that they compile from memory.
    fn reading_error(&self, source: &[u8]) -> Result<Option<SourceError>> {
        // The stray bracket is met only if all the rest was read, and keeps that from running.
        let folder = Scratch::new()?;
        folder.write(SCRIPT, &[source, b"\n)\n"].concat())?;
        let command = Command::trusted(&self.executable).args(["-I", "-S"]);
        let outcome = command
            .args([folder.path().join(SCRIPT)])
            .run(&Streams::for_tool(b""))?;
        let is_refused =
            String::from_utf8_lossy(&outcome.stderr).contains("SyntaxError: Non-UTF-8");
        let message = "before 3.10, Python refuses very long lines that are not ASCII; \
            put `#coding:u8` on the first line";
        Ok(is_refused.then(|| SourceError::at(source, 0, message)))
    }

    /// Whether a packed program hands exactly `payload` to `exec`. The payload does not run.
    pub fn hands_to_exec(&self, packed: &[u8], payload: &[u8]) -> Result<bool> {
        let launch = Launch {
            hash_seed: 0,
            memory: 1024 * MIB,
            from_stdin: false,
            hidden_modules: &[],
        };
        let streams = Streams::for_tool(b"");
        let run = PythonRun {
            launch,
            program: include_bytes!("payload.py"),
            beside: &[("packed.py", packed)],
            args: &[],
            streams,
        };
        let outcome = self.run_cold(&run)?;
        Ok(outcome.succeeded() && outcome.stdout == payload)
    }

    pub fn run_cold(&self, run: &PythonRun) -> Result<Outcome> {
        let folder = Scratch::new()?;
        let streams = run.lay_out(&folder)?;
        let command = self.command(run.launch, &folder, false)?.args(run.args);
        command
            .run(&streams)
            .with_context(|| format!("cannot run {}", self.executable.display()))
    }

    /// Falls back to a cold run whenever the server fails.
    pub fn run_warm(&self, run: &PythonRun) -> Result<Outcome> {
        if self.server_failures.load(Ordering::Relaxed) < SERVER_FAILURES_ALLOWED {
            if let Ok(outcome) = self.run_in_fork(run) {
                self.server_failures.store(0, Ordering::Relaxed);
                return Ok(outcome);
            }
            self.server_failures.fetch_add(1, Ordering::Relaxed);
        }
        self.run_cold(run)
    }

    fn run_in_fork(&self, run: &PythonRun) -> Result<Outcome> {
        let Warm {
            launch,
            server,
            folder,
        } = self.take_warm(run.launch)?;
        let (outcome, server) = server.run(run.args, &run.lay_out(&folder)?)?;
        if let (Some(server), Ok(())) = (server, folder.clear()) {
            let mut idle = self.idle.lock().expect("no holder panics");
            idle.push(Warm {
                launch,
                server,
                folder,
            });
            if idle.len() > IDLE_SERVERS_PER_THREAD * rayon::current_num_threads() {
                idle.remove(0);
            }
        }
        Ok(outcome)
    }

    fn take_warm(&self, launch: Launch) -> Result<Warm> {
        let mut idle = self.idle.lock().expect("no holder panics");
        if let Some(index) = idle.iter().rposition(|warm| warm.launch == launch) {
            return Ok(idle.remove(index));
        }
        drop(idle);
        let folder = Scratch::new()?;
        Ok(Warm {
            launch,
            server: ForkServer::start(&self.command(launch, &folder, true)?)?,
            folder,
        })
    }

    fn command(&self, launch: Launch, folder: &Scratch, warm: bool) -> Result<Command> {
        let mut command = Command::untrusted(&self.executable, folder.path(), launch.memory)
            .args(if launch.from_stdin {
                &["-u", "-"][..]
            } else {
                &[SCRIPT]
            })
            .env("PYTHONHASHSEED", launch.hash_seed.to_string())
            .env("PYTHONNOUSERSITE", "1");
        if warm || !launch.hidden_modules.is_empty() {
            command = command
                .env("PYTHONPATH", self.startup_folder()?)
                .env("GOLF_HIDDEN_MODULES", launch.hidden_modules.join(" "));
        }
        Ok(if warm {
            command.env("GOLF_WARM", "1")
        } else {
            command
        })
    }

    fn startup_folder(&self) -> Result<&Path> {
        let folder = self.startup.get_or_init(|| {
            let folder = Scratch::new()?;
            folder.write("sitecustomize.py", include_bytes!("startup.py"))?;
            Ok(folder)
        });
        folder
            .as_ref()
            .map(Scratch::path)
            .map_err(|error| anyhow!("{error}"))
    }
}

/// Asks a program for the interpreter that it starts, and for that one's version.
fn introduce(program: &Path) -> Result<(PathBuf, Version)> {
    let probe = "import sys;sys.stdout.write('%d %d '%sys.version_info[:2]+sys.executable)";
    let command = Command::trusted(program).args(["-E", "-S", "-c", probe]);
    let answer = command.run(&Streams::for_tool(b""))?.stdout_of("it")?;
    let words: Vec<&[u8]> = answer.splitn(3, |&byte| byte == b' ').collect();
    let [major, minor, executable] = words[..] else {
        return Err(anyhow!("it does not answer as Python does"));
    };
    let version = Version(std::str::from_utf8(minor)?.parse()?);
    ensure!(
        major == b"3" && version >= OLDEST,
        "it is older than Python 3.{}",
        OLDEST.0
    );
    Ok((OsStr::from_bytes(executable).into(), version))
}

impl<'a> PythonRun<'a> {
    /// Puts the program where the interpreter will look for it.
    fn lay_out(&self, folder: &Scratch) -> std::io::Result<Streams<'a>> {
        for (name, bytes) in self.beside {
            folder.write(name, bytes)?;
        }
        if self.launch.from_stdin {
            return Ok(Streams {
                stdin: self.program,
                ..self.streams
            });
        }
        folder.write(SCRIPT, self.program)?;
        Ok(self.streams)
    }
}

#[cfg(test)]
mod tests;
