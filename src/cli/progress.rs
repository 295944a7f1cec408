//! A progress bar on a terminal, and the best result so far, which Ctrl-C still gives.

use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use super::output;
use crate::host::process;

/// With no terminal, a search that has run this long reports each improvement on a line.
const LONG_SEARCH: Duration = Duration::from_secs(10);

static SHOWN: Mutex<Option<ProgressBar>> = Mutex::new(None);

pub fn with_bar_hidden<T>(print: impl FnOnce() -> T) -> T {
    let bar = SHOWN.lock().expect("no holder panics").clone();
    match bar {
        Some(bar) => bar.suspend(print),
        None => print(),
    }
}

pub struct Progress {
    bar: ProgressBar,
    best: Mutex<usize>,
}

impl Progress {
    pub fn start(title: &str, steps: usize) -> Self {
        let layout = if steps > 1 {
            "{spinner} {prefix} [{bar:24}] {pos}/{len} {count} {msg}"
        } else {
            "{spinner} {prefix} {count} {msg}"
        };
        let style = ProgressStyle::with_template(layout)
            .expect("a valid template")
            .with_key("count", |_: &_, out: &mut dyn std::fmt::Write| {
                let _ = out.write_str(&crate::host::notice::under_way());
            })
            .progress_chars("=> ");
        let bar = ProgressBar::new(steps as u64)
            .with_style(style)
            .with_prefix(crate::core::text::visible(title));
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(120));
        }
        *SHOWN.lock().expect("no holder panics") = Some(bar.clone());
        Self {
            bar,
            best: Mutex::new(usize::MAX),
        }
    }

    pub fn tick(&self) {
        self.bar.inc(1);
    }

    /// Notes a program that passed. If it is the smallest yet, `emit` runs on Ctrl-C.
    pub fn offer(&self, size: usize, emit: impl FnOnce() -> Result<()> + Send + 'static) {
        let mut best = self.best.lock().expect("no holder panics");
        if size >= *best {
            return;
        }
        *best = size;
        self.bar.set_message(format!("best so far: {size}"));
        if self.bar.is_hidden() && self.bar.elapsed() > LONG_SEARCH {
            output::say(self.bar.message());
        }
        let bar = self.bar.clone();
        process::on_interrupt(Some(Box::new(move || {
            bar.finish_and_clear();
            output::say(format!("interrupted; the best size so far is {size}"));
            let _ = emit().map_err(|error| output::report_error(&error));
        })));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        process::on_interrupt(None);
        self.bar.finish_and_clear();
        *SHOWN.lock().expect("no holder panics") = None;
    }
}
