//! Cuts short every run of a solution, for a caller that no longer wants their verdicts.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

/// Holds a byte for as long as runs are cancelled, which wakes all that wait.
static PIPE: OnceLock<(PipeReader, PipeWriter)> = OnceLock::new();
static CANCELLED: AtomicBool = AtomicBool::new(false);

/// The right to cancel. Only runs that start after it was made can be cut short.
pub struct Cancellation(&'static (PipeReader, PipeWriter));

impl Cancellation {
    pub fn new() -> io::Result<Self> {
        let pipe = io::pipe()?;
        Ok(Self(PIPE.get_or_init(|| pipe)))
    }

    /// Until [`Self::resume`], every run of a solution ends at once, as if out of time.
    pub fn cancel(&self) -> io::Result<()> {
        if CANCELLED.swap(true, Ordering::SeqCst) {
            return Ok(());
        }
        (&self.0.1).write_all(b"x")
    }

    pub fn resume(&self) -> io::Result<()> {
        if !CANCELLED.swap(false, Ordering::SeqCst) {
            return Ok(());
        }
        (&self.0.0).read_exact(&mut [0])
    }
}

pub fn is_cancelled() -> bool {
    CANCELLED.load(Ordering::SeqCst)
}

pub(super) fn signal() -> Option<BorrowedFd<'static>> {
    PIPE.get().map(|(reader, _)| reader.as_fd())
}
