//! A process that has already started up, and forks once for each run.
//!
//! It talks on descriptor 3, in little-endian 32-bit numbers. We send a length along with the run's
//! three standard streams, then that many bytes: the arguments, each ended by a NUL. It answers with
//! the fork's id, and later with the fork's wait status and whether that left processes behind.

use std::ffi::OsString;
use std::io::{self, IoSlice, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};
use rustix::process::{Pid, Signal, kill_process};

use super::child::{Child, end_of, halt_if_interrupted, kill_group};
use super::pump::Pipes;
use super::{Command, Outcome, Streams};

/// A server that is silent this long, when it owes an answer, is given up.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct ForkServer {
    control: UnixStream,
    _process: Child,
}

impl ForkServer {
    pub fn start(command: &Command) -> io::Result<Self> {
        let (control, far_control) = UnixStream::pair()?;
        control.set_read_timeout(Some(PATIENCE))?;
        control.set_write_timeout(Some(PATIENCE))?;
        // Pipes, so that the runtime sets its streams up as it would for a run of its own.
        let (_, far_ends) = Pipes::new()?;
        Ok(Self {
            control,
            _process: Child::spawn(command, far_ends, Some(far_control.as_fd()))?,
        })
    }

    /// Runs one fork, and hands the server back if it is as clean as before.
    pub fn run(
        mut self,
        args: &[OsString],
        streams: &Streams,
    ) -> io::Result<(Outcome, Option<Self>)> {
        let (mut pipes, far_ends) = Pipes::new()?;
        self.request(args, far_ends)?;
        let fork = Pid::from_raw(self.receive()?.max(0))
            .ok_or_else(|| io::Error::other("the server did not fork"))?;
        let cut_short = pipes.pump(streams, self.control.as_fd(), true);
        if !matches!(cut_short, Ok(None)) {
            let _ = kill_process(fork, Signal::KILL);
        }
        kill_group(fork);
        let end = end_of(ExitStatus::from_raw(self.receive()?));
        // Ending the server hands what the fork left behind to us, to be killed.
        let server = (self.receive()? == 0).then_some(self);
        halt_if_interrupted();
        Ok((pipes.into_outcome(streams, cut_short?, end)?, server))
    }

    fn request(&mut self, args: &[OsString], stdio: [OwnedFd; 3]) -> io::Result<()> {
        let body: Vec<u8> = args
            .iter()
            .flat_map(|arg| arg.as_bytes().iter().copied().chain([0]))
            .collect();
        let length = u32::try_from(body.len())
            .map_err(io::Error::other)?
            .to_le_bytes();
        let descriptors = stdio.each_ref().map(AsFd::as_fd);
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
        let mut attached = SendAncillaryBuffer::new(&mut space);
        attached.push(SendAncillaryMessage::ScmRights(&descriptors));
        sendmsg(
            &self.control,
            &[IoSlice::new(&length)],
            &mut attached,
            SendFlags::empty(),
        )?;
        self.control.write_all(&body)
    }

    fn receive(&mut self) -> io::Result<i32> {
        let mut number = [0; 4];
        self.control.read_exact(&mut number)?;
        Ok(i32::from_le_bytes(number))
    }
}
