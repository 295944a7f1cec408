//! A process that answers one request after another. It talks on descriptor 3, a line each way.

use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use super::Command;
use super::child::{Child, halt_if_interrupted};
use super::pump::Pipes;

pub struct Conversation {
    control: BufReader<UnixStream>,
    _process: Child,
}

impl Conversation {
    pub fn start(command: &Command) -> io::Result<Self> {
        let (control, far_control) = UnixStream::pair()?;
        let (_, far_ends) = Pipes::new()?;
        Ok(Self {
            control: BufReader::new(control),
            _process: Child::spawn(command, far_ends, Some(far_control.as_fd()))?,
        })
    }

    /// The process must bound its own time.
    pub fn ask(&mut self, request: &serde_json::Value) -> io::Result<serde_json::Value> {
        let mut line = serde_json::to_vec(request)?;
        line.push(b'\n');
        let sent = self.control.get_mut().write_all(&line);
        line.clear();
        let received = sent.and_then(|()| self.control.read_until(b'\n', &mut line));
        halt_if_interrupted();
        received?;
        Ok(serde_json::from_slice(&line)?)
    }
}
