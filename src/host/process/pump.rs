//! Feeds a process its input and collects its output on one thread, within bounds.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Instant;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio};

use super::{End, MIB, Outcome, Streams, cancel};

/// How much of each end of an overlong standard error is kept.
const STDERR_KEPT: usize = 2 * MIB;
const CHUNK: usize = 64 << 10;

/// Our ends of a process's three standard streams.
pub struct Pipes {
    stdin: Option<PipeWriter>,
    stdout: Collector,
    stderr: Collector,
}

struct Collector {
    pipe: Option<PipeReader>,
    bytes: Vec<u8>,
}

impl Collector {
    /// Takes one chunk without blocking, and returns it.
    fn read(&mut self) -> io::Result<&[u8]> {
        let before = self.bytes.len();
        if let Some(pipe) = &self.pipe {
            match pipe.take(CHUNK as u64).read_to_end(&mut self.bytes) {
                Ok(count) if count < CHUNK => self.pipe = None,
                Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(error),
                _ => {}
            }
        }
        Ok(&self.bytes[before..])
    }

    fn drain(&mut self, limit: usize) -> io::Result<()> {
        while self.bytes.len() <= limit && !self.read()?.is_empty() {}
        Ok(())
    }
}

impl Pipes {
    /// Our ends, and the process's.
    pub fn new() -> io::Result<(Self, [OwnedFd; 3])> {
        let ((far_in, stdin), (stdout, far_out), (stderr, far_err)) =
            (io::pipe()?, io::pipe()?, io::pipe()?);
        for ours in [stdin.as_fd(), stdout.as_fd(), stderr.as_fd()] {
            ioctl_fionbio(ours, true)?;
        }
        let collector = |pipe| Collector {
            pipe: Some(pipe),
            bytes: Vec::new(),
        };
        let pipes = Self {
            stdin: Some(stdin),
            stdout: collector(stdout),
            stderr: collector(stderr),
        };
        Ok((pipes, [far_in.into(), far_out.into(), far_err.into()]))
    }

    /// Works until `exit` is readable, or returns the bound that was passed first.
    pub fn pump(
        &mut self,
        streams: &Streams,
        exit: BorrowedFd,
        is_solution: bool,
    ) -> io::Result<Option<End>> {
        let cancelled = cancel::signal().filter(|_| is_solution);
        let mut clock = Instant::now();
        let mut unsent = streams.stdin;
        loop {
            self.feed(&mut unsent);
            let time_left = streams.time.saturating_sub(clock.elapsed());
            let exited = self.wait(
                exit,
                cancelled,
                Timespec::try_from(time_left).map_err(io::Error::other)?,
            )?;
            if exited {
                return Ok(None);
            }
            if time_left.is_zero() || is_solution && cancel::is_cancelled() {
                return Ok(Some(End::Timeout));
            }

            let offset = self.stdout.bytes.len();
            let chunk = self.stdout.read()?;
            if streams
                .must_print
                .is_some_and(|expected| !expected[offset..].starts_with(chunk))
            {
                return Ok(Some(End::Departed));
            }
            if offset + chunk.len() > streams.output {
                return Ok(Some(End::OutputLimit));
            }
            if streams.time_is_per_line && chunk.contains(&b'\n') {
                clock = Instant::now();
            }

            self.stderr.read()?;
            if self.stderr.bytes.len() > 3 * STDERR_KEPT {
                self.stderr.bytes.drain(STDERR_KEPT..2 * STDERR_KEPT);
            }
        }
    }

    fn feed(&mut self, unsent: &mut &[u8]) {
        let Some(stdin) = &mut self.stdin else { return };
        match stdin.write(unsent) {
            Ok(count) => *unsent = &unsent[count..],
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            // The process closed its input, as it may.
            Err(_) => *unsent = &[],
        }
        if unsent.is_empty() {
            self.stdin = None;
        }
    }

    /// Sleeps until there is something to do, and tells whether the process has exited.
    fn wait(
        &self,
        exit: BorrowedFd,
        cancelled: Option<BorrowedFd>,
        timeout: Timespec,
    ) -> io::Result<bool> {
        let mut watched = vec![PollFd::new(&exit, PollFlags::IN)];
        watched.extend(
            cancelled
                .iter()
                .map(|pipe| PollFd::new(pipe, PollFlags::IN)),
        );
        watched.extend(
            self.stdin
                .iter()
                .map(|pipe| PollFd::new(pipe, PollFlags::OUT)),
        );
        watched.extend(
            self.stdout
                .pipe
                .iter()
                .chain(&self.stderr.pipe)
                .map(|pipe| PollFd::new(pipe, PollFlags::IN)),
        );
        match poll(&mut watched, Some(&timeout)) {
            Ok(_) | Err(Errno::INTR) => Ok(!watched[0].revents().is_empty()),
            Err(error) => Err(error.into()),
        }
    }

    /// Adds what the dead process left in the pipes.
    pub fn into_outcome(
        mut self,
        streams: &Streams,
        cut_short: Option<End>,
        end: End,
    ) -> io::Result<Outcome> {
        self.stdout.drain(streams.output)?;
        self.stderr.drain(4 * STDERR_KEPT)?;
        let overflowed = (self.stdout.bytes.len() > streams.output).then_some(End::OutputLimit);
        Ok(Outcome {
            end: cut_short.or(overflowed).unwrap_or(end),
            stdout: self.stdout.bytes,
            stderr: self.stderr.bytes,
        })
    }
}
