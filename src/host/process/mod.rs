//! Bounded child processes. Nothing else in the crate starts one, and none outlives its run.

mod cancel;
mod child;
mod confine;
mod conversation;
mod fork_server;
mod guardian;
mod interrupt;
mod pump;
mod scratch;

use std::ffi::OsString;
use std::fmt;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use cancel::{Cancellation, is_cancelled};
pub use confine::confinement_gap;
pub use conversation::Conversation;
pub use fork_server::ForkServer;
pub use interrupt::{on_interrupt, supervise};
pub use scratch::Scratch;

use child::Child;
use pump::Pipes;

pub const MIB: usize = 1 << 20;

/// How many workers with this much stack leave room under a limit on our address space. With no
/// need to hold back it is 0, which a pool takes for its default.
pub fn threads_that_fit(stack: usize) -> usize {
    let limit = rustix::process::getrlimit(rustix::process::Resource::As).current;
    let fitting = limit.map_or(usize::MAX, |limit| (limit as usize / 4 / stack).max(1));
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    if fitting < cores { fitting } else { 0 }
}

/// What to start, and how far to trust it.
#[derive(Clone, Debug)]
pub struct Command {
    program: OsString,
    args: Vec<OsString>,
    dir: Option<PathBuf>,
    inherits_env: bool,
    env: Vec<(OsString, OsString)>,
    /// May write only under `dir`, and may not use TCP.
    confined: bool,
    /// Its descendants are ended even if we are killed outright.
    guarded: bool,
    memory: Option<usize>,
    deep_stack: bool,
}

impl Command {
    /// A command of the user's own, with their environment and their rights.
    pub fn trusted(program: impl Into<OsString>) -> Self {
        Self {
            program: program.into(),
            args: Vec::new(),
            dir: None,
            inherits_env: true,
            env: Vec::new(),
            confined: false,
            guarded: false,
            memory: None,
            deep_stack: false,
        }
    }

    /// A trusted line for `sh`. Arguments added later are its `"$@"`.
    pub fn shell(line: &str) -> Self {
        let (name, value) = guardian::mark();
        let command = Self {
            guarded: true,
            ..Self::trusted("/bin/sh")
        };
        command.args(["-c", line, "sh"]).env(name, value)
    }

    /// A command that sees none of the user's environment and works in `scratch`.
    pub fn clean(program: impl Into<OsString>, scratch: &Path) -> Self {
        let command = Self {
            inherits_env: false,
            ..Self::trusted(program)
        };
        let locale = if cfg!(target_os = "macos") {
            "en_US.UTF-8"
        } else {
            "C.UTF-8"
        };
        command
            .dir(scratch)
            .env("HOME", scratch)
            .env("TMPDIR", scratch)
            .env("LANG", locale)
            .keep_env(["PATH", "LD_LIBRARY_PATH"])
    }

    /// A program that nobody has read: clean, confined to `scratch` and limited in memory.
    pub fn untrusted(program: impl Into<OsString>, scratch: &Path, memory: usize) -> Self {
        Self {
            confined: true,
            guarded: true,
            memory: Some(memory),
            ..Self::clean(program, scratch)
        }
    }

    /// Lets the stack of an untrusted program grow as large as its memory may.
    pub fn deep_stack(mut self, deep: bool) -> Self {
        self.deep_stack = deep;
        self
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    pub fn dir(mut self, dir: &Path) -> Self {
        self.dir = Some(dir.to_owned());
        self
    }

    pub fn env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    pub fn keep_env<'a>(mut self, names: impl IntoIterator<Item = &'a str>) -> Self {
        self.env.extend(
            names
                .into_iter()
                .filter_map(|name| Some((name.into(), std::env::var_os(name)?))),
        );
        self
    }

    /// Runs to the end or to a bound, then ends whatever the command started.
    pub fn run(&self, streams: &Streams) -> io::Result<Outcome> {
        let (mut pipes, far_ends) = Pipes::new()?;
        let mut child = Child::spawn(self, far_ends, None)?;
        let cut_short = pipes.pump(streams, child.watch_exit()?, self.confined)?;
        let end = child.finish()?;
        pipes.into_outcome(streams, cut_short, end)
    }
}

/// The input of a run, and the bounds on its time and output.
#[derive(Clone, Copy)]
pub struct Streams<'a> {
    pub stdin: &'a [u8],
    pub time: Duration,
    /// Each line of output restarts the clock, for a process that runs many cases.
    pub time_is_per_line: bool,
    pub output: usize,
    /// Stop at the first byte of output that departs from this.
    pub must_print: Option<&'a [u8]>,
}

impl<'a> Streams<'a> {
    /// Roomy bounds for a tool or a user's own command.
    pub fn for_tool(stdin: &'a [u8]) -> Self {
        Self {
            stdin,
            time: Duration::from_secs(600),
            time_is_per_line: false,
            output: 1024 * MIB,
            must_print: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Exited(i32),
    Signalled(i32),
    Timeout,
    OutputLimit,
    /// Stopped on departing from [`Streams::must_print`].
    Departed,
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Exited(status) => write!(f, "exited with status {status}"),
            Self::Signalled(signal) => match signal_hook::low_level::signal_name(*signal) {
                Some(name) => write!(f, "was killed by {name}"),
                None => write!(f, "was killed by signal {signal}"),
            },
            Self::Timeout => f.write_str("ran out of time"),
            Self::OutputLimit => f.write_str("printed too much"),
            Self::Departed => f.write_str("was stopped at its first wrong byte"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub end: End,
    pub stdout: Vec<u8>,
    /// Whole, unless it is so long that its middle was dropped.
    pub stderr: Vec<u8>,
}

impl Outcome {
    pub fn succeeded(&self) -> bool {
        self.end == End::Exited(0)
    }

    /// The last few lines of standard error, where a crash explains itself.
    pub fn last_words(&self) -> String {
        let tail = String::from_utf8_lossy(&self.stderr[self.stderr.len().saturating_sub(1000)..]);
        let lines: Vec<&str> = tail.trim().lines().collect();
        lines[lines.len().saturating_sub(8)..].join("\n")
    }

    /// Standard output, or an error that tells how `what` failed.
    pub fn stdout_of(self, what: impl fmt::Display) -> anyhow::Result<Vec<u8>> {
        anyhow::ensure!(
            self.succeeded(),
            "{}",
            format!("{what} {}\n{}", self.end, self.last_words()).trim_end()
        );
        Ok(self.stdout)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sh(line: &str, streams: Streams) -> Outcome {
        Command::shell(line).run(&streams).unwrap()
    }

    #[test]
    fn large_input_and_output_do_not_deadlock() {
        let input = vec![b'x'; 3 * MIB];
        assert_eq!(sh("cat", Streams::for_tool(&input)).stdout, input);
        assert_eq!(
            sh("echo hi; exit 3", Streams::for_tool(&input)).end,
            End::Exited(3)
        );
    }

    #[test]
    fn bounds_end_a_run() {
        let roomy = Streams::for_tool(b"");
        let brief = Streams {
            time: Duration::from_millis(50),
            ..roomy
        };
        assert_eq!(sh("trap '' TERM; sleep 600", brief).end, End::Timeout);
        assert_eq!(
            sh(
                "yes",
                Streams {
                    output: 1000,
                    ..roomy
                }
            )
            .end,
            End::OutputLimit
        );
        assert_eq!(
            sh(
                "echo no; sleep 600",
                Streams {
                    must_print: Some(b"yes\n"),
                    ..roomy
                }
            )
            .end,
            End::Departed
        );
    }

    #[test]
    fn a_child_that_keeps_the_output_open_is_not_awaited() {
        let outcome = sh("sleep 600 & echo done", Streams::for_tool(b""));
        assert_eq!(
            (outcome.end, outcome.stdout),
            (End::Exited(0), b"done\n".to_vec())
        );
    }
}
