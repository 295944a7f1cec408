//! What happens on Ctrl-C: children are killed, scratch folders go, and a search gives its best.

use std::io;
use std::sync::{Mutex, PoisonError};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

use super::{child, scratch};

type LastAct = Box<dyn FnOnce() + Send>;

static LAST_ACT: Mutex<Option<LastAct>> = Mutex::new(None);

/// Dropped when the work is done and every child has ended.
pub struct Supervision;

impl Drop for Supervision {
    fn drop(&mut self) {
        child::dismiss_guardian();
    }
}

/// Makes this process answer for all its descendants, also when a signal ends it.
pub fn supervise() -> io::Result<Supervision> {
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP, SIGQUIT])?;
    std::thread::Builder::new().spawn(move || {
        let Some(signal) = signals.forever().next() else {
            return;
        };
        let mut last_act = LAST_ACT.lock().unwrap_or_else(PoisonError::into_inner);
        child::kill_all_for_good();
        scratch::remove_all_for_good();
        child::dismiss_guardian();
        if let Some(act) = last_act.take() {
            act();
        }
        std::process::exit(128 + signal);
    })?;
    Ok(Supervision)
}

/// Sets what is done before an interrupted process exits. Once that has begun, this never returns.
pub fn on_interrupt(act: Option<LastAct>) {
    *LAST_ACT.lock().unwrap_or_else(PoisonError::into_inner) = act;
}
