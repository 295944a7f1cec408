//! Remembers what was said of each candidate, so that none is judged twice.

use std::collections::HashMap;
use std::sync::Mutex;

use anyhow::Result;
use sha2::{Digest, Sha256};

pub struct Memo<T>(Mutex<HashMap<[u8; 32], T>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Copy> Memo<T> {
    pub fn recall_or(&self, code: &[u8], judge: impl FnOnce() -> Result<T>) -> Result<T> {
        let key = Sha256::digest(code).into();
        let known = || self.0.lock().expect("no holder panics");
        if let Some(&answer) = known().get(&key) {
            return Ok(answer);
        }
        let answer = judge()?;
        known().insert(key, answer);
        Ok(answer)
    }

    pub fn forget(&self, is_stale: impl Fn(T) -> bool) {
        self.0
            .lock()
            .expect("no holder panics")
            .retain(|_, answer| !is_stale(*answer));
    }
}
