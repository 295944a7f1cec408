//! Holds the smallest programs to more and more cases, and drops those that fail.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::pool::State;
use super::{Depth, FINISH, Golfer, LAST_CHECKS, Stage};
use crate::core::search::{Polished, Shrinker};
use crate::core::shrink::Shrunk;

/// With less, the packer seldom matches a stream that has been tuned.
const TUNED_EFFORT: u32 = 2;

impl Golfer<'_> {
    /// Finishes the smallest open programs, and holds the smallest of all to every known case.
    pub(super) fn audit(&self) -> Result<()> {
        self.finish_next()?;
        let mut has_widened = false;
        loop {
            let mut shared = self.shared();
            let Some(best) = shared.finished.smallest().next().cloned() else {
                return Ok(());
            };
            if shared
                .audited
                .as_ref()
                .is_some_and(|(old, _)| old.size <= best.size)
            {
                return Ok(());
            }
            shared.audited = None;
            drop(shared);
            if !std::mem::replace(&mut has_widened, true) {
                self.sieve.widen(self.share_of_time(0.01))?;
            }
            if self.passes(best.form.code.as_bytes(), Depth::Thorough)? {
                self.shared().audited = Some((best, false));
                return Ok(());
            }
            self.shared().retain(|other| other.form != best.form);
            self.weed()?;
            self.finish_next()?;
        }
    }

    /// Pools the finished form of the smallest open program that has had none.
    fn finish_next(&self) -> Result<()> {
        let mut shared = self.shared();
        let is_new =
            |it: &&Arc<State>| !shared.finished_from.iter().any(|old| Arc::ptr_eq(old, it));
        let Some(open) = shared.open.smallest().take(40).find(is_new).cloned() else {
            return Ok(());
        };
        shared.finished_from.push(open.clone());
        drop(shared);
        let accept = |code: &[u8]| self.passes(code, Depth::Quick);
        let shrunk = self
            .shrinker
            .plain(Path::new(""), open.form.code.as_bytes(), &accept);
        let form = shrunk?.and_then(|it| self.dialect.read(&it.shrunk.code));
        if let Some(form) = form {
            let finished = Arc::new(self.state_after(&open, form, FINISH));
            let mut shared = self.shared();
            if self.finishing.is_empty() {
                shared.open.insert(finished.clone());
                shared.finished_from.push(finished.clone());
            }
            shared.finished.insert(finished);
        }
        Ok(())
    }

    /// Drops the smallest programs for as long as they fail the cases that were last learnt.
    pub(super) fn weed(&self) -> Result<()> {
        for stage in [Stage::Open, Stage::Finished] {
            loop {
                let some = self.sieve.batch().div_ceil(6);
                let states: Vec<_> = self
                    .shared()
                    .pool(stage)
                    .smallest()
                    .take(some)
                    .cloned()
                    .collect();
                let codes: Vec<&[u8]> = states.iter().map(|it| it.form.code.as_bytes()).collect();
                let verdicts = self.sift(&codes, Depth::Quick)?;
                let failed = || states.iter().zip(&verdicts).filter(|(_, passed)| !**passed);
                self.shared()
                    .retain(|state| failed().all(|(it, _)| !std::ptr::eq(&**it, state)));
                if verdicts.last() != Some(&false) {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Puts the audited program before the problem, which shows it if it is confirmed.
    pub(super) fn publish(&self) -> Result<()> {
        let audited = self
            .shared()
            .audited
            .as_mut()
            .and_then(|(state, is_published)| {
                (!std::mem::replace(is_published, true)).then(|| state.clone())
            });
        let Some(state) = audited else {
            return Ok(());
        };
        let mut hasty = self.shrinker.clone();
        hasty.options.effort = 0;
        if self.confirmed(&hasty, &state)?.is_some() {
            self.shared().trophies.push(state);
        }
        Ok(())
    }

    /// The program with its best names and packing, if the problem confirms that.
    fn confirmed(&self, shrinker: &Shrinker, state: &Arc<State>) -> Result<Option<Polished>> {
        let code = state.form.code.as_bytes();
        let accept = |code: &[u8]| self.problem.accepts(code);
        // The rules also respell, where the user wants no warnings.
        let is_respelt = || {
            shrinker
                .sketch(code)
                .map_or(Ok(false), |(code, _)| accept(&code))
        };
        if (accept(code)? || is_respelt()?)
            && let Some(polished) = shrinker.polish(Path::new(""), code, &accept)?
            && self.problem.confirms(polished.code())?
        {
            return Ok(Some(polished));
        }
        self.refute(state)?;
        Ok(None)
    }

    /// The problem has refused a program that the sieve let through.
    pub(super) fn refute(&self, wrong: &Arc<State>) -> Result<()> {
        self.sieve.widen(Some(Duration::ZERO))?;
        let is_seen_by_sieve = !self.passes(wrong.form.code.as_bytes(), Depth::Thorough)?;
        self.shared().retain(|state| state.form != wrong.form);
        if is_seen_by_sieve {
            return self.weed();
        }
        // Any move since the last trophy may be at fault, so all that followed one of them goes.
        let mut shared = self.shared();
        let trusted = shared.trophies.last().map_or(&[][..], |it| &it.steps);
        let suspects = wrong
            .steps
            .iter()
            .filter(|it| it.key != 0 && !trusted.contains(it));
        let suspects: Vec<u64> = suspects.map(|step| step.key).collect();
        shared.retain(|state| state.steps.iter().all(|it| !suspects.contains(&it.key)));
        (suspects.iter().step_by(2)).for_each(|key| shared.ledger.distrust(*key));
        Ok(())
    }

    /// The smallest confirmed program, with what each move saved. `None` if `start` is as small.
    pub(super) fn champion(&self, start: &Polished) -> Result<Option<(Arc<State>, Polished)>> {
        let mut shrinker = self.shrinker.clone();
        if self.shared().is_tuned && self.budget.time.is_some() {
            shrinker.options.effort = shrinker.options.effort.max(TUNED_EFFORT);
        }
        for _ in 0..LAST_CHECKS * 4 {
            self.audit()?;
            let Some((state, _)) = self.shared().audited.clone() else {
                break;
            };
            let Some(mut polished) = self.confirmed(&shrinker, &state)? else {
                continue;
            };
            if self.shrinker.size(polished.code()) >= self.shrinker.size(start.code()) {
                break;
            }
            let mut shrunk = Shrunk {
                code: polished.shrunk.code,
                ..start.shrunk.clone()
            };
            let moved = state.steps.iter().filter(|it| it.rule != FINISH);
            let mut left = start.shrunk.code.len() as isize - shrunk.code.len() as isize;
            for step in moved {
                shrunk.credit(step.rule, step.saved);
                left -= step.saved;
            }
            shrunk.credit(FINISH, left);
            polished.shrunk = shrunk;
            return Ok(Some((state, polished)));
        }
        Ok(None)
    }
}
