//! Builds many Rust candidates in one call, as the modules of one program.

use std::fmt::Write;
use std::path::Path;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::Result;
use regex::Regex;

use super::{Outcome, Round, Runner, Trial};
use crate::host::judge::Judge;
use crate::host::process::{self, Command, Scratch, Streams};
use crate::host::toolchain::Rustc;

/// The compiler stops after some kinds of error, so finding all takes several calls.
const BUILDS: usize = 6;
const CHOICE: &str = "GOLF_CANDIDATE";

static BLAMED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^c(\d+)\.rs:\d+:\d+: error").expect("a valid pattern"));

pub struct Batches<'a> {
    judge: Judge<'a>,
    rustc: Rustc,
}

impl<'a> Batches<'a> {
    pub fn new(judge: Judge<'a>) -> Result<Self> {
        let rustc = judge.rustc()?;
        Ok(Self { judge, rustc })
    }

    /// Builds `main` in `folder`, and tells which of the candidates are in it.
    fn build(&self, codes: &[&[u8]], folder: &Scratch) -> Result<Vec<usize>> {
        let entry = "\npub fn golf_main()->::std::process::ExitCode{::std::process::Termination::report(main())}";
        for (number, code) in codes.iter().enumerate() {
            folder.write(format!("c{number}.rs"), &[code, entry.as_bytes()].concat())?;
        }
        let mut alive: Vec<usize> = (0..codes.len()).collect();
        for _ in 0..BUILDS {
            let (mut modules, mut arms) = (String::new(), String::new());
            for number in &alive {
                write!(modules, "mod c{number};")?;
                write!(arms, "\"{number}\"=>c{number}::golf_main(),")?;
            }
            let main = format!(
                "{modules}fn main()->::std::process::ExitCode{{\
                 match&*::std::env::var(\"{CHOICE}\").unwrap(){{{arms}_=>panic!()}}}}"
            );
            let Err(errors) = self.rustc.build_hastily(main.as_bytes(), folder)? else {
                return Ok(alive);
            };
            let blamed: Vec<usize> = BLAMED
                .captures_iter(&errors)
                .filter_map(|it| it[1].parse().ok())
                .collect();
            alive.retain(|number| !blamed.contains(number));
            if blamed.is_empty() || alive.is_empty() {
                break;
            }
        }
        Ok(Vec::new())
    }

    fn start(
        &self,
        folder: &Path,
        number: usize,
        trial: &Trial,
        patience: u32,
    ) -> Result<process::Outcome> {
        let (rules, case, home) = (self.judge.rules, &trial.case, Scratch::new()?);
        let streams = Streams {
            time: trial.limit * patience,
            output: case.answer.len() * 4 + 9999,
            must_print: rules.compares_bytes().then_some(&case.answer),
            ..Streams::for_tool(&case.input.stdin)
        };
        let command = Command::untrusted(folder.join("main"), home.path(), rules.memory);
        Ok(command
            .args(&case.input.args)
            .env(CHOICE, number.to_string())
            .run(&streams)?)
    }
}

impl Runner for Batches<'_> {
    fn run(&self, codes: &[&[u8]], round: Round) -> Result<Vec<Outcome>> {
        let folder = Scratch::new()?;
        let built = self.build(codes, &folder)?;
        let run = |(candidate, code): (usize, &&[u8])| {
            if !built.contains(&candidate) {
                return Ok(Outcome::Failed(None));
            }
            for &number in round.order {
                let trial = &round.trials[number];
                let outcome = self.start(folder.path(), candidate, trial, round.patience)?;
                if self.judge.fault_in(code, &trial.case, &outcome)?.is_some() {
                    return Ok(Outcome::Failed(Some(number)));
                }
            }
            Ok(Outcome::Passed)
        };
        codes.iter().enumerate().map(run).collect()
    }

    fn time(&self, code: &[u8], round: Round) -> Result<Vec<Duration>> {
        let folder = Scratch::new()?;
        if self.build(&[code], &folder)?.is_empty() {
            return Ok(Vec::new());
        }
        let time = |&number: &usize| {
            let began = Instant::now();
            self.start(folder.path(), 0, &round.trials[number], 1)?;
            Ok(began.elapsed())
        };
        round.order.iter().map(time).collect()
    }

    fn habits(&self) -> (Duration, usize) {
        (Duration::from_millis(25), 120)
    }
}
