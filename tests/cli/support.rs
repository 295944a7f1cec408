//! A folder to run `golf` in.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

pub const GOLF: &str = env!("CARGO_BIN_EXE_golf");
pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

pub struct Sandbox(TempDir);

pub struct Run {
    pub status: i32,
    pub bytes: Vec<u8>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        for folder in [sandbox.path(""), sandbox.temporary_files()] {
            fs::create_dir(folder).unwrap();
        }
        sandbox
    }

    /// With one hole, `h`, whose only case turns `2` into `4`.
    pub fn with_hole(manifest: &str) -> Self {
        let sandbox = Self::new();
        sandbox
            .write("golf/h/hole.toml", manifest)
            .write("golf/h/cases/1.in", "2\n")
            .write("golf/h/cases/1.out", "4\n");
        sandbox
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join("work").join(path)
    }

    /// `golf`'s `TMPDIR`.
    pub fn temporary_files(&self) -> PathBuf {
        self.0.path().join("tmp")
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// A shell that has `golf` on its `PATH`, and none of the settings of whatever runs the tests.
    pub fn shell(&self, line: &str) -> Command {
        let path = format!(
            "{}:{}",
            Path::new(GOLF).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        let mut command = Command::new("/bin/sh");
        command
            .args(["-c", line])
            .current_dir(self.path(""))
            .env("PATH", path)
            .env("TMPDIR", self.temporary_files());
        command
            .env("GOLF_CACHE_DIR", env!("CARGO_TARGET_TMPDIR"))
            .env("NO_COLOR", "1")
            .env("GIT_CONFIG_GLOBAL", "/dev/null");
        for name in [
            "GITHUB_ACTIONS",
            "GITHUB_STEP_SUMMARY",
            "GITHUB_WORKSPACE",
            "GOLF_PYTHON",
            "GOLF_RUSTC",
            "GIT_DIR",
            "GIT_INDEX_FILE",
        ] {
            command.env_remove(name);
        }
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn run(&self, line: &str) -> Run {
        self.feed(line, b"")
    }

    pub fn feed(&self, line: &str, stdin: &[u8]) -> Run {
        let mut child = self.shell(line).spawn().unwrap();
        child.stdin.take().unwrap().write_all(stdin).unwrap();
        Run::of(child.wait_with_output().unwrap())
    }

    /// Sends Ctrl-C when a solution has made a file `started` in its folder.
    pub fn interrupt_once_started(&self, line: &str) -> Run {
        self.signal_once_started(line, Signal::INT)
    }

    pub fn signal_once_started(&self, line: &str, signal: Signal) -> Run {
        let mut golf = self.shell(&format!("exec {line}")).spawn().unwrap();
        let started = || {
            fs::read_dir(self.temporary_files())
                .unwrap()
                .any(|folder| folder.unwrap().path().join("started").exists())
        };
        while !started() {
            assert_eq!(golf.try_wait().unwrap(), None, "it ended by itself");
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        kill_process(Pid::from_child(&golf), signal).unwrap();
        Run::of(golf.wait_with_output().unwrap())
    }

    /// The one result of `golf check` on `code`, saved as `name`.
    pub fn result(&self, name: &str, code: impl AsRef<[u8]>) -> Value {
        let run = self
            .write(name, code)
            .run(&format!("golf check --file {name} --format json"));
        let result = run.json()["results"][0].clone();
        assert_eq!(
            run.status,
            i32::from(result["verdict"] != "pass"),
            "{}",
            run.stderr
        );
        result
    }

    /// Asserts the verdict on each Python program.
    #[track_caller]
    pub fn verdicts(&self, programs: &[(&str, &str)]) {
        for (code, verdict) in programs {
            let result = self.result("try.py", code);
            assert_eq!(result["verdict"], *verdict, "{code}\n{result:#}");
        }
    }
}

impl Run {
    pub fn of(output: std::process::Output) -> Self {
        // Whether Landlock is there depends on the machine.
        let stderr = String::from_utf8_lossy(&output.stderr)
            .split_inclusive('\n')
            .filter(|line| !line.contains("Landlock"))
            .collect();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            bytes: output.stdout,
            stderr,
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that either stream has `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// Asserts exit status 2, no product, and `cause` on standard error.
    #[track_caller]
    pub fn refuses(self, cause: &str) {
        assert_eq!(self.exits(2).says(cause).stdout, "");
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("not JSON:\n{}{}", self.stdout, self.stderr))
    }
}
