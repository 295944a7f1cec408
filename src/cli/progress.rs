//! A progress bar on a terminal, and the best result so far, which Ctrl-C still gives.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressState, ProgressStyle};

use super::output;
use crate::core::problem::{Best, Watcher};
use crate::core::source::Score;
use crate::core::text::visible;
use crate::host::{notice, process};

/// With no terminal, a search that has run this long reports each improvement on a line.
const LONG_SEARCH: Duration = Duration::from_secs(10);

/// Puts a result where it belongs.
pub type Outlet = Arc<dyn Fn(&Best) -> Result<()> + Send + Sync>;

pub struct Progress {
    bar: ProgressBar,
    title: String,
    /// What counts, what is done with the best, and whether also before any Ctrl-C.
    rescue: Mutex<Option<(Score, Outlet, bool)>>,
}

impl Progress {
    pub fn start(title: &str, steps: usize) -> Self {
        let progress = Self {
            bar: ProgressBar::new(0),
            title: visible(title),
            rescue: Mutex::default(),
        };
        progress.show(progress.title.clone(), steps);
        if !progress.bar.is_hidden() {
            progress.bar.enable_steady_tick(Duration::from_millis(120));
        }
        output::make_way_for_messages(Some(progress.bar.clone()));
        progress
    }

    pub fn tick(&self) {
        self.bar.inc(1);
    }

    pub fn follow(&self, score: Score, outlet: Outlet, is_live: bool) {
        *self.rescue.lock().expect("no holder panics") = Some((score, outlet, is_live));
    }

    fn show(&self, prefix: String, steps: usize) {
        let layout = if steps > 1 {
            "{spinner} {prefix} [{bar:24}] {pos}/{len} {count} {msg}"
        } else {
            "{spinner} {prefix} {elapsed} {tried}{count} {msg}"
        };
        let style = ProgressStyle::with_template(layout).expect("a valid template");
        let tried = |state: &ProgressState, out: &mut dyn std::fmt::Write| {
            if state.pos() > 0 {
                let _ = write!(out, "{} candidates ", state.pos());
            }
        };
        let count = |_: &_, out: &mut dyn std::fmt::Write| _ = out.write_str(&notice::under_way());
        self.bar.set_style(
            style
                .with_key("count", count)
                .with_key("tried", tried)
                .progress_chars("=> "),
        );
        self.bar.set_prefix(prefix);
        self.bar.set_length(steps as u64);
        self.bar.set_position(0);
    }
}

impl Watcher for Progress {
    fn stage(&self, title: &str, steps: usize) {
        self.show(format!("{}: {title}", self.title), steps);
    }

    fn advance(&self, steps: usize) {
        self.bar.inc(steps as u64);
    }

    fn best(&self, best: Option<&Best>) {
        let rescue = self.rescue.lock().expect("no holder panics").clone();
        let Some((best, (score, outlet, is_live))) = best.cloned().zip(rescue) else {
            self.bar.set_message("");
            return process::on_interrupt(None);
        };
        if is_live && best.is_confirmed {
            // The last write reports any fault.
            let _ = outlet(&best);
        }
        let size = score.of(&best.code);
        self.bar.set_message(format!("best so far: {size}"));
        if self.bar.is_hidden() && self.bar.elapsed() > LONG_SEARCH {
            output::say(self.bar.message());
        }
        let bar = self.bar.clone();
        process::on_interrupt(Some(Box::new(move || {
            bar.finish_and_clear();
            let doubt = if best.is_confirmed {
                ""
            } else {
                ", and it has not met unseen cases"
            };
            output::say(format!(
                "interrupted; the best size so far is {size}{doubt}"
            ));
            let _ = outlet(&best).map_err(|error| output::report_error(&error));
        })));
    }

    fn warn(&self, message: &str) {
        output::warn(message);
    }
}

/// Passes on only the warnings, for one of many jobs that run at once.
pub struct Warnings;

impl Watcher for Warnings {
    fn warn(&self, message: &str) {
        output::warn(message);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        process::on_interrupt(None);
        self.bar.finish_and_clear();
        output::make_way_for_messages(None);
    }
}
