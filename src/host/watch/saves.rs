//! Tells when a file has been saved.
//!
//! It reads the file again and again. Editors write in place, rename over the file or replace a
//! link, also on mounts that send no events, and reading sees all of that alike.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

/// A save counts once it has looked the same for this long.
pub const TICK: Duration = Duration::from_millis(15);
/// An empty file is most often one that is about to be written.
const TICKS_FOR_EMPTY: u32 = 10;

#[derive(PartialEq)]
struct Look {
    /// The inode and the time of the change, which tell a save that changed no byte.
    stamp: (u64, i64, i64),
    code: Vec<u8>,
}

pub struct Saves<'a> {
    path: &'a Path,
    last: Option<Look>,
    /// For how many ticks it has looked so.
    steady: u32,
}

impl<'a> Saves<'a> {
    pub fn of(path: &'a Path) -> Self {
        Self {
            path,
            last: None,
            steady: 0,
        }
    }

    /// Call it at each tick. It gives the contents once for each save, and once at the start.
    pub fn poll(&mut self) -> Option<Vec<u8>> {
        let file = self.path.metadata().ok()?;
        let look = Look {
            stamp: (file.ino(), file.mtime(), file.mtime_nsec()),
            code: std::fs::read(self.path).ok()?,
        };
        let is_same = self.last.as_ref() == Some(&look);
        self.steady = if is_same {
            self.steady.saturating_add(1)
        } else {
            0
        };
        let code = &self.last.insert(look).code;
        let needed = if code.is_empty() { TICKS_FOR_EMPTY } else { 1 };
        (self.steady == needed).then(|| code.clone())
    }
}
