//! What work has to tell while it goes on: warnings, and how far it has come. `cli` shows both.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

static LISTENER: OnceLock<fn(&str)> = OnceLock::new();
static WARNED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
static COUNTS: Mutex<Vec<Arc<Steps>>> = Mutex::new(Vec::new());

pub fn send_warnings_to(listener: fn(&str)) {
    LISTENER.get_or_init(|| listener);
}

/// The same words are given only once.
pub fn warn(message: impl Into<String>) {
    let message = message.into();
    let is_new = (WARNED.lock().expect("no holder panics")).insert(message.clone());
    if let Some(listener) = LISTENER.get().filter(|_| is_new) {
        listener(&message);
    }
}

/// Every warning so far, for a screen that is drawn anew.
pub fn warnings() -> Vec<String> {
    WARNED
        .lock()
        .expect("no holder panics")
        .iter()
        .cloned()
        .collect()
}

struct Steps {
    what: &'static str,
    done: AtomicUsize,
    total: usize,
}

/// Work of a known number of steps, which is under way until this is dropped.
pub struct Count(Arc<Steps>);

fn counts() -> MutexGuard<'static, Vec<Arc<Steps>>> {
    COUNTS.lock().expect("no holder panics")
}

impl Count {
    /// `what` follows the numbers, as in `3/20 runs`.
    pub fn start(what: &'static str, total: usize) -> Self {
        let done = AtomicUsize::new(0);
        let steps = Arc::new(Steps { what, done, total });
        counts().push(steps.clone());
        Self(steps)
    }

    pub fn tick(&self) {
        self.0.done.fetch_add(1, Ordering::Relaxed);
    }
}

impl Drop for Count {
    fn drop(&mut self) {
        counts().retain(|steps| !Arc::ptr_eq(steps, &self.0));
    }
}

/// The oldest work that is under way, such as `3/20 runs`; empty if there is none.
pub fn under_way() -> String {
    let describe = |steps: &Arc<Steps>| {
        let done = steps.done.load(Ordering::Relaxed).min(steps.total);
        format!("{done}/{} {}", steps.total, steps.what)
    };
    counts().first().map(describe).unwrap_or_default()
}
