//! What every language's shrinker shares: its options, its result, and the gate through which a
//! search can switch single rewrites off.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Mutex, MutexGuard};

use super::rule::RuleId;
use super::seen::Seen;
use super::source::{Score, SourceError};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Scales how many candidates are tried; 0 is one pass with no search.
    pub effort: u32,
    pub score: Score,
    /// Keep all that an importer can see.
    pub library: bool,
    /// The library may be a program too, so what it sees of itself is kept.
    pub also_runs: bool,
    /// Top-level names that the judge uses, in a program that is otherwise whole.
    pub entry_points: Vec<String>,
    /// Importers of a library use no other top-level name.
    pub exports_only_entry_points: bool,
    /// No spelling that the interpreter warns of.
    pub no_warnings: bool,
    /// Every later version of the language must run the result too.
    pub runs_on_later_versions: bool,
    /// The judge ignores the exit status, so a program may end by crashing.
    pub may_crash: bool,
    /// The judge ignores white space at the end of each line of the output.
    pub trims_lines: bool,
    /// Cases or a test will run the result, and a rewrite that fails them will be backed out.
    pub verified: bool,
    /// Nobody reads what each rewrite saved, so one pass need not measure it.
    pub unexplained: bool,
    /// Modules that lie beside a Python program, and hide standard ones of the same name.
    pub local_modules: Vec<String>,
    /// Those of them that may look at the frames or the globals of their importer.
    pub prying_modules: Vec<String>,
    /// The interpreter's reading of a Python source that declares a legacy encoding.
    pub decoded: Option<String>,
    /// The names of the rules that must not fire, even as part of another's offer.
    pub skipped: Vec<String>,
    /// Moves that tie or lose, once layout and names are set aside, are not wanted.
    pub only_gains: bool,
    /// Names of one letter stay, so that a search knows a place again.
    pub keeps_letters: bool,
    /// What runs showed of each variable, to be taken as proved. Only cases can vouch for it.
    pub observed: BTreeMap<String, Seen>,
}

impl Options {
    /// Importers may use any top-level name.
    pub fn exports_everything(&self) -> bool {
        self.library && !self.exports_only_entry_points
    }

    /// One pass that nothing runs, which takes less time than CPython would to compile its result.
    pub fn is_quick(&self) -> bool {
        self.effort == 0 && !self.verified
    }
}

/// One rewrite at one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub rewrite: RuleId,
    /// Stays the same when other sites are switched off, as an offset in the input does.
    pub place: u64,
}

/// The program as one pass left it, and the sites that the pass let through.
pub struct Checkpoint {
    pub code: Vec<u8>,
    pub sites: Vec<Site>,
}

/// Asked before each rewrite fires. It remembers what it let through, so that a search can find
/// the site that broke a program and run the shrinker again without it.
pub struct Gate<'a> {
    bold: bool,
    filter: &'a (dyn Fn(Site) -> bool + Sync),
    keeps_trail: bool,
    record: Mutex<Record>,
}

#[derive(Default)]
struct Record {
    admitted: HashSet<Site>,
    since_checkpoint: Vec<Site>,
    trail: Vec<Checkpoint>,
}

impl<'a> Gate<'a> {
    /// Admits every safe rewrite, and the bold ones if `bold`.
    pub fn open(bold: bool) -> Self {
        Self::filtered(bold, &|_| true)
    }

    pub fn filtered(bold: bool, filter: &'a (dyn Fn(Site) -> bool + Sync)) -> Self {
        Self {
            bold,
            filter,
            keeps_trail: false,
            record: Mutex::default(),
        }
    }

    pub fn keeping_trail(self) -> Self {
        Self {
            keeps_trail: true,
            ..self
        }
    }

    pub fn is_bold(&self) -> bool {
        self.bold
    }

    /// Ask only when the rewrite is otherwise ready to fire.
    pub fn admits(&self, rewrite: RuleId, place: u64) -> bool {
        let site = Site { rewrite, place };
        let admitted = (self.bold || !rewrite.bold) && (self.filter)(site);
        if admitted {
            let mut record = self.record();
            if record.admitted.insert(site) && self.keeps_trail {
                record.since_checkpoint.push(site);
            }
        }
        admitted
    }

    /// A shrinker calls this after each pass. `code` is asked for only while a fault is sought.
    pub fn checkpoint(&self, code: impl FnOnce() -> Vec<u8>) {
        let sites = std::mem::take(&mut self.record().since_checkpoint);
        if !sites.is_empty() {
            let code = code();
            self.record().trail.push(Checkpoint { code, sites });
        }
    }

    pub fn take_trail(&self) -> Vec<Checkpoint> {
        std::mem::take(&mut self.record().trail)
    }

    /// The sites let through, in an order that does not depend on threads.
    pub fn into_admitted(self) -> Vec<Site> {
        let mut sites: Vec<Site> = self.record().admitted.drain().collect();
        sites.sort();
        sites
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().expect("no holder panics")
    }
}

/// A shorter program and how it came about.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shrunk {
    pub code: Vec<u8>,
    /// What each rewrite saved, in order of first use. They add up to the whole gain.
    pub savings: Vec<(RuleId, isize)>,
    /// Neither the source nor the code needs a compiler to vouch for it.
    pub surely_compiles: bool,
    /// The code is known to need no newer version of its language than the oldest.
    pub surely_portable: bool,
    /// The places in the source that made the shrinker stand back from much, each with why.
    pub cautions: Vec<SourceError>,
}

impl Shrunk {
    pub fn unchanged(source: &[u8]) -> Self {
        Self {
            code: source.to_vec(),
            ..Self::default()
        }
    }

    pub fn credit(&mut self, rewrite: RuleId, saved: isize) {
        match self.savings.iter_mut().find(|(known, _)| *known == rewrite) {
            Some((_, total)) => *total += saved,
            None => self.savings.push((rewrite, saved)),
        }
    }
}
