//! The one place where a result is accepted. Searches only propose.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::source::Score;

/// After this many proposals in a row have failed unseen cases, the known ones tell too little.
pub const ROUNDS: usize = 20;

/// Tells whether a program behaves as it must. An error is a fault of the tools, not of the program.
pub trait Oracle: Sync {
    /// Whether it passes the known cases.
    fn screen(&self, code: &[u8]) -> Result<bool>;

    /// Whether it passes cases that no search has seen. One that it fails becomes known.
    fn confirm(&self, _code: &[u8]) -> Result<bool> {
        Ok(true)
    }

    /// The last and strictest check of a searched program. How many cases it passed, if all.
    fn certify(&self, _code: &[u8]) -> Result<Option<usize>> {
        Ok(Some(0))
    }

    fn has_unseen_cases(&self) -> bool {
        false
    }
}

/// The smallest program so far.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Best {
    pub code: Vec<u8>,
    /// It has met the unseen cases, or there are none.
    pub is_confirmed: bool,
}

/// Hears how the work is going.
pub trait Watcher: Sync {
    /// A part of the work begins. `steps` is 0 where their number is not known.
    fn stage(&self, _title: &str, _steps: usize) {}

    fn advance(&self, _steps: usize) {}

    /// `None` when the best has turned out wrong.
    fn best(&self, _best: Option<&Best>) {}

    fn warn(&self, _message: &str) {}
}

pub struct Problem<'a> {
    oracle: &'a dyn Oracle,
    pub watcher: &'a dyn Watcher,
    score: Score,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// What the oracle said of each candidate, so that none is judged twice.
    answers: HashMap<[u8; 32], bool>,
    best: Option<Best>,
}

impl<'a> Problem<'a> {
    pub fn new(oracle: &'a dyn Oracle, watcher: &'a dyn Watcher, score: Score) -> Self {
        Self {
            oracle,
            watcher,
            score,
            state: Mutex::default(),
        }
    }

    /// Whether `code` passes the known cases.
    pub fn accepts(&self, code: &[u8]) -> Result<bool> {
        let key = Sha256::digest(code).into();
        let known = self.state().answers.get(&key).copied();
        let accepted = known.map_or_else(|| self.oracle.screen(code), Ok)?;
        self.state().answers.insert(key, accepted);
        if accepted {
            self.offer(code, !self.oracle.has_unseen_cases());
        }
        Ok(accepted)
    }

    /// Whether accepted `code` also passes unseen cases. If not, all must be screened again.
    pub fn confirms(&self, code: &[u8]) -> Result<bool> {
        let is_confirmed = self.oracle.confirm(code)?;
        self.settle(code, is_confirmed);
        Ok(is_confirmed)
    }

    /// See [`Oracle::certify`].
    pub fn certifies(&self, code: &[u8]) -> Result<Option<usize>> {
        let count = self.oracle.certify(code)?;
        self.settle(code, count.is_some());
        Ok(count)
    }

    fn settle(&self, code: &[u8], is_right: bool) {
        if is_right {
            return self.offer(code, true);
        }
        let mut state = self.state();
        state.answers.retain(|_, accepted| !*accepted);
        state.answers.insert(Sha256::digest(code).into(), false);
        let is_refuted = |best: &mut Best| !best.is_confirmed || best.code == code;
        if state.best.take_if(is_refuted).is_some() {
            self.watcher.best(None);
        }
    }

    /// Asks for proposals until one is confirmed. `None` if they run out, or [`ROUNDS`] fail.
    pub fn solve<T: AsRef<[u8]>>(
        &self,
        mut propose: impl FnMut() -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        for _ in 0..ROUNDS {
            match propose()? {
                Some(proposal) if !self.confirms(proposal.as_ref())? => {}
                settled => return Ok(settled),
            }
        }
        Ok(None)
    }

    /// A confirmed program beats any that is not.
    fn offer(&self, code: &[u8], is_confirmed: bool) {
        let rank = |code: &[u8], is_confirmed: bool| (!is_confirmed, self.score.of(code));
        let mut state = self.state();
        let is_beaten = |old: &Best| rank(code, is_confirmed) < rank(&old.code, old.is_confirmed);
        if state.best.as_ref().is_none_or(is_beaten) {
            let code = code.to_vec();
            self.watcher
                .best(Some(state.best.insert(Best { code, is_confirmed })));
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no holder panics")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A right program has every letter of `abc`; only those in the field are known to matter.
    struct Letters(Mutex<Vec<u8>>);

    impl Oracle for Letters {
        fn screen(&self, code: &[u8]) -> Result<bool> {
            Ok(self.0.lock().unwrap().iter().all(|it| code.contains(it)))
        }

        fn confirm(&self, code: &[u8]) -> Result<bool> {
            let missing = b"abc".iter().find(|letter| !code.contains(letter));
            self.0.lock().unwrap().extend(missing);
            Ok(missing.is_none())
        }

        fn has_unseen_cases(&self) -> bool {
            true
        }
    }

    #[derive(Default)]
    struct Diary(Mutex<Vec<String>>);

    impl Watcher for Diary {
        fn best(&self, best: Option<&Best>) {
            let entry = best.map_or("none".into(), |best| {
                format!("{} {}", best.code.escape_ascii(), best.is_confirmed)
            });
            self.0.lock().unwrap().push(entry);
        }
    }

    #[test]
    fn a_refuted_best_is_withdrawn_and_what_passed_is_screened_again() {
        let (oracle, diary) = (Letters(Mutex::new(b"a".to_vec())), Diary::default());
        let problem = Problem::new(&oracle, &diary, Score::Bytes);
        let propose = || {
            let accepted = |code: &&str| problem.accepts(code.as_bytes()).unwrap();
            Ok(["a", "ac", "abc"].into_iter().find(accepted))
        };
        assert_eq!(problem.solve(propose).unwrap(), Some("abc"));
        assert_eq!(
            *diary.0.lock().unwrap(),
            ["a false", "none", "abc false", "abc true"]
        );
    }
}
