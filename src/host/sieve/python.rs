//! Runs many Python candidates in one confined, warm interpreter: `sift.py`.

use std::collections::{HashSet, VecDeque};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{Outcome, Round, Runner};
use crate::host::judge::Judge;
use crate::host::process::{Command, Conversation, End, MIB, Scratch};
use crate::host::toolchain::Python;

/// Workers take turns and differ in their hash seed, so what depends on that soon fails.
const LEAST_WORKERS: u32 = 3;
/// A candidate that needs more is of no use to a search, and filling more takes long.
const MEMORY: usize = 400 * MIB;
const PASSED: i64 = -1;

pub struct Workers<'a> {
    judge: Judge<'a>,
    python: &'a Python,
    reference: &'a [u8],
    idle: Mutex<VecDeque<Worker>>,
    started: AtomicU32,
}

struct Worker {
    conversation: Conversation,
    /// The cases that it has been sent.
    knows: HashSet<usize>,
    _folder: Scratch,
}

/// Bytes as the code points of a string.
fn latin1(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

impl<'a> Workers<'a> {
    /// `None` for rules that the worker cannot compare by.
    pub fn new(judge: Judge<'a>, reference: &'a [u8]) -> Result<Option<Self>> {
        let rules = judge.rules;
        let is_plain =
            rules.needs_answers() && rules.any_order.is_none() && rules.float_tolerance.is_none();
        let workers = Self {
            judge,
            python: judge.toolchains.python()?,
            reference,
            idle: Mutex::default(),
            started: 0.into(),
        };
        Ok((is_plain && workers.python.version.0 >= 8).then_some(workers))
    }

    fn start(&self) -> Result<Worker> {
        let (folder, rules) = (Scratch::new()?, self.judge.rules);
        folder.write("sift.py", include_bytes!("sift.py"))?;
        folder.write("observe.py", include_bytes!("observe.py"))?;
        folder.write("reference", self.reference)?;
        let hash_seed = self.started.fetch_add(1, Ordering::Relaxed) + 1;
        let command = Command::untrusted(self.python.executable(), folder.path(), MEMORY)
            .args(["sift.py", &rules.judge.to_string()])
            .args(rules.judge.hidden_modules())
            .env("PYTHONHASHSEED", hash_seed.to_string())
            .env("PYTHONNOUSERSITE", "1");
        Ok(Worker {
            conversation: Conversation::start(&command)?,
            knows: HashSet::new(),
            _folder: folder,
        })
    }

    /// `keeps` is false for cases whose numbers mean nothing beyond this request.
    fn ask(&self, mut request: Value, round: Round, keeps: bool) -> Result<Value> {
        let idle = || self.idle.lock().expect("no holder panics");
        let has_enough = self.started.load(Ordering::Relaxed) >= LEAST_WORKERS;
        let waiting = has_enough.then(|| idle().pop_front()).flatten();
        let mut worker = waiting.map_or_else(|| self.start(), Ok)?;
        let key = |number: usize| {
            if keeps {
                number as i64
            } else {
                -3 - number as i64
            }
        };
        let describe = |&number: &usize| {
            let trial = &round.trials[number];
            let case = &trial.case;
            let args: Vec<_> = case
                .input
                .args
                .iter()
                .map(|it| it.to_string_lossy())
                .collect();
            let status = match case.end {
                Some(End::Exited(status)) => Some(status),
                _ => (!self.judge.rules.judge.ignores_exit_status()).then_some(0),
            };
            let seconds = trial.limit.as_secs_f64();
            json!([
                key(number),
                latin1(&case.input.stdin),
                args,
                latin1(&case.answer),
                status,
                seconds
            ])
        };
        let unknown = round
            .order
            .iter()
            .filter(|&&number| !keeps || worker.knows.insert(number));
        request["cases"] = unknown.map(describe).collect();
        request["order"] = round.order.iter().map(|&number| key(number)).collect();
        request["patience"] = round.patience.into();
        // A worker that a candidate has killed is not used again, and that batch fails.
        let Ok(answer) = worker.conversation.ask(&request) else {
            return Ok(Value::Null);
        };
        idle().push_back(worker);
        Ok(answer)
    }
}

impl Runner for Workers<'_> {
    fn run(&self, codes: &[&[u8]], round: Round) -> Result<Vec<Outcome>> {
        let sources: Vec<String> = codes.iter().map(|code| latin1(code)).collect();
        let answer = self.ask(json!({"codes": sources}), round, true)?;
        let outcome = |index: usize| match answer[index].as_i64() {
            Some(PASSED) => Outcome::Passed,
            number => Outcome::Failed(number.and_then(|it| it.try_into().ok())),
        };
        Ok((0..codes.len()).map(outcome).collect())
    }

    fn time(&self, code: &[u8], round: Round) -> Result<Vec<Duration>> {
        let answer = self.ask(json!({"code": latin1(code)}), round, false)?;
        let time =
            |index: usize| Duration::try_from_secs_f64(answer[index].as_f64().unwrap_or(0.0));
        (0..round.order.len())
            .map(time)
            .collect::<Result<_, _>>()
            .context("a time is negative")
    }

    fn habits(&self) -> (Duration, usize) {
        (Duration::from_millis(5), 160)
    }

    fn probe(&self, question: &Value, round: Round) -> Result<Option<Value>> {
        let answer = self.ask(json!({"question": question}), round, true)?;
        Ok((!answer.is_null()).then_some(answer))
    }
}
