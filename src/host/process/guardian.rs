//! A shell that outlives a `golf` that was killed outright, and ends what that left running.
//!
//! It waits for the end of a pipe that only we hold. A solution and its descendants have their
//! scratch folder in their environment, and a user's own commands have [`mark`], which is how it
//! finds them in any session.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use super::scratch;

const SCRIPT: &str = r#"
read -r _
for _ in 1 2 3 4 5 6 7 8 9; do
  left=$(grep -lsE "(TMPDIR|GOLF_RUN)=[^=]*/$2" /proc/[0-9]*/environ | cut -d/ -f3)
  [ -n "$left" ] || break
  kill -KILL $left
done
chmod -R u+rwx "$1/$2"*
rm -rf "$1/$2"*
"#;

/// A variable for the environment of a command that has no scratch folder.
pub fn mark() -> (&'static str, String) {
    ("GOLF_RUN", format!("/{}", scratch::prefix()))
}

pub struct Guardian(Child);

impl Guardian {
    pub fn start() -> io::Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell
            .args(["-c", SCRIPT, "sh"])
            .arg(std::path::absolute(std::env::temp_dir())?)
            .arg(scratch::prefix())
            .env("LC_ALL", "C")
            .current_dir("/")
            // Out of reach of a signal to our whole group.
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        shell.spawn().map(Self)
    }
}

impl Drop for Guardian {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
