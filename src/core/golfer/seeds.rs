//! The programs that a search begins with.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::pool::State;
use super::{Depth, Form, Golfer, Stage};
use crate::core::search::{Polished, Shrinker};

impl Golfer<'_> {
    /// Fills the pools with the forms that there are to begin with.
    pub(super) fn sow(&self, source: &[u8], start: &Polished) -> Result<()> {
        let options = &self.shrinker.options;
        let names = self.finishing.iter().map(|rule| rule.name.to_owned());
        let skipped: Vec<String> = names.chain(self.shrinker.skipped.iter().cloned()).collect();
        let unfinished = Shrinker {
            skipped: &skipped,
            ..self.shrinker.clone()
        };
        let opened = self.dialect.open(source, options);
        let written = opened.as_ref().map_or(source, |form| form.code.as_bytes());
        let simplified = unfinished.plain(Path::new(""), written, &|code| {
            self.passes(code, Depth::Firm)
        })?;
        let shrunk = self.dialect.read(&start.shrunk.code);
        // The rules leave packed input as it is.
        let is_stub =
            |form: &Form| self.dialect.unpacked(form.code.as_bytes()).as_ref() != Some(form);
        let is_tuned = |form: &Form| {
            let plain = |it: &Form| self.shrinker.size(it.code.as_bytes());
            let rival = shrunk.as_ref().filter(|it| !is_stub(it));
            self.price(form) < plain(form)
                && rival.is_none_or(|it| self.price(form) <= self.price(it))
        };
        let tuned =
            (self.dialect.unpacked(source)).filter(|it| self.dialect.packs() && is_tuned(it));
        self.shared().is_tuned = tuned.is_some();
        let seeds = [
            (
                Stage::Open,
                simplified.and_then(|it| self.dialect.open(&it.shrunk.code, options)),
            ),
            (Stage::Open, opened),
            (Stage::Finished, shrunk.filter(|_| tuned.is_none())),
            (Stage::Finished, tuned),
        ];
        for (stage, form) in seeds {
            if let Some(form) = form
                && self.passes(form.code.as_bytes(), Depth::Firm)?
            {
                let (size, steps) = (self.price(&form), Vec::new());
                (self.shared().pool(stage)).insert(Arc::new(State { form, size, steps }));
            }
        }
        self.recite(self.shrinker.size(start.code()))
    }
}
