//! Judges a file each time that it is saved, and keeps the best.

mod saves;

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, ensure};

use crate::core::source::{Lang, Score};
use crate::host::hole::{Bests, Case, Hole, SourceFile, Suite};
use crate::host::judge::{Judge, Printed};
use crate::host::process::{self, Cancellation};
use crate::host::report::Row;
use crate::host::toolchain::Toolchains;
use crate::host::{files, notice};
use saves::{Saves, TICK};

/// A verdict that takes longer than this shows its progress, and gives way to a later save.
const SLOW: Duration = Duration::from_millis(400);

pub struct Watch<'a> {
    pub path: &'a Path,
    pub lang: Lang,
    /// Called again whenever the hole's files have changed.
    pub open_hole: &'a dyn Fn() -> Result<Hole>,
    pub toolchains: &'a Toolchains,
    pub fresh: usize,
    pub cold: bool,
}

pub enum Event {
    /// A verdict is slow to come; this is how far the work has got.
    Working(String),
    /// The file was saved again first.
    Overtaken,
    Judged(Box<Attempt>),
    /// The hole or a toolchain is broken. The next save tries again.
    Failed(anyhow::Error),
}

/// One save, judged.
pub struct Attempt {
    pub row: Row,
    pub passed: usize,
    /// Cases were left out after one ran out of time.
    pub gave_up: bool,
    pub printed: Option<Printed>,
    /// The least bytes and the least characters of the solutions that passed before this one.
    pub best: Option<[usize; 2]>,
    pub kept: Option<PathBuf>,
    /// What a line end at the end of the file costs, where it can go.
    pub final_newline: usize,
}

/// A hole as it was when its cases were gathered.
struct Course {
    hole: Hole,
    stamps: Vec<(PathBuf, Option<SystemTime>)>,
    cases: Vec<Case>,
    passes: RefCell<HashMap<Vec<u8>, bool>>,
}

#[derive(Default)]
struct Queue {
    saves: VecDeque<Vec<u8>>,
    busy_since: Option<Instant>,
}

impl Watch<'_> {
    /// Goes on until `show` returns false. An error before the first verdict ends it.
    pub fn run(&self, show: &(dyn Fn(Event) -> bool + Sync)) -> Result<()> {
        let (path, cancellation) = (self.path, Cancellation::new()?);
        let (queue, saved, is_over) = (
            Mutex::new(Queue::default()),
            Condvar::new(),
            AtomicBool::new(false),
        );
        let queue = || queue.lock().expect("no holder panics");
        let look_out = || {
            let mut saves = Saves::of(path);
            while !is_over.load(Ordering::Relaxed) {
                let (save, mut queue) = (saves.poll(), queue());
                queue.saves.extend(save);
                match (queue.saves.is_empty(), queue.busy_since) {
                    (false, None) => saved.notify_one(),
                    (_, Some(since)) if since.elapsed() < SLOW => {}
                    (false, Some(_)) => _ = cancellation.cancel(),
                    (true, Some(_)) => _ = show(Event::Working(notice::under_way())),
                    (true, None) => {}
                }
                drop(queue);
                std::thread::sleep(TICK);
            }
        };
        let judge_each = || {
            let (mut course, mut has_judged) = (None, false);
            loop {
                let mut waiting = (saved.wait_while(queue(), |queue| queue.saves.is_empty()))
                    .expect("no holder panics");
                let code = waiting.saves.pop_front().expect("it is not empty");
                waiting.busy_since = Some(Instant::now());
                cancellation.resume()?;
                drop(waiting);
                let attempt = self.judge(&mut course, code);
                queue().busy_since = None;
                let event = match attempt {
                    Ok(Some(attempt)) => Event::Judged(Box::new(attempt)),
                    Ok(None) => Event::Overtaken,
                    Err(_) if process::is_cancelled() => Event::Overtaken,
                    Err(error) if has_judged => Event::Failed(error),
                    Err(error) => return Err(error),
                };
                has_judged = true;
                if !show(event) {
                    return Ok(());
                }
            }
        };
        std::thread::scope(|scope| {
            scope.spawn(look_out);
            let ended = judge_each();
            is_over.store(true, Ordering::Relaxed);
            ended
        })
    }

    fn course<'c>(&self, known: &'c mut Option<Course>) -> Result<&'c Course> {
        let is_stale = |course: &mut Course| {
            course.hole.stamps(self.path).ok().as_ref() != Some(&course.stamps)
        };
        known.take_if(is_stale);
        if let Some(course) = known {
            return Ok(course);
        }
        let hole = (self.open_hole)()?;
        ensure!(
            !(Bests::places(&hole, self.lang).iter()).any(|place| files::are_one(place, self.path)),
            "{} is where the best attempt is kept; copy it, and watch the copy",
            self.path.display()
        );
        let suite = Suite {
            hole: &hole,
            toolchains: self.toolchains,
        };
        Ok(known.insert(Course {
            stamps: hole.stamps(self.path)?,
            cases: suite.cases(self.fresh, 1)?,
            passes: RefCell::default(),
            hole,
        }))
    }

    /// `None` if its runs were cut short, when no verdict of theirs is worth anything.
    fn judge(&self, course: &mut Option<Course>, code: Vec<u8>) -> Result<Option<Attempt>> {
        let Course {
            hole,
            cases,
            passes: known,
            ..
        } = self.course(course)?;
        let (rules, lang) = (&hole.manifest.rules, self.lang);
        let judge = Judge {
            rules,
            toolchains: self.toolchains,
            lang,
            cold: self.cold,
        };
        let tally = judge.tally(&code, cases)?;
        if tally.failure.is_some() && process::is_cancelled() {
            return Ok(None);
        }
        known
            .borrow_mut()
            .insert(code.clone(), tally.failure.is_none());
        let passes = |code: &[u8]| {
            if let Some(&passes) = known.borrow().get(code) {
                return Ok(passes);
            }
            let passes = judge.check(code, cases)?.is_none();
            ensure!(
                passes || !process::is_cancelled(),
                "the file was saved again"
            );
            known.borrow_mut().insert(code.to_vec(), passes);
            Ok(passes)
        };
        let bests = Bests::of(hole, lang, self.path, &passes)?;
        let least = |score: Score| anyhow::Ok(bests.by(score)?.map(|file| score.of(&file.code)));
        let best = least(Score::Bytes)?
            .zip(least(Score::Chars)?)
            .map(Into::into);
        let kept = match tally.failure {
            Some(_) => None,
            None => bests.keep(&code)?,
        };
        let ending = code.iter().rev().take_while(|byte| b"\r\n".contains(byte));
        let final_newline = if rules.quine { 0 } else { ending.count() };
        let failure =
            (tally.failure).map(|failure| (failure.verdict, failure.detail(rules, hole.game())));
        let file = SourceFile {
            path: self.path.to_owned(),
            lang,
            code,
        };
        Ok(Some(Attempt {
            row: Row::measure(hole, &file, self.path).judged(rules.count(cases), failure),
            passed: tally.passed,
            gave_up: tally.gave_up,
            printed: tally.shown.as_ref().map(Printed::of),
            best,
            kept,
            final_newline,
        }))
    }
}
