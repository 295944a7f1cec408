//! What a user's file is judged by: the flags, and else the hole that it lies in.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use regex::bytes::Regex;

use crate::core::problem::Watcher;
use crate::core::source::Score;
use crate::host::hole::{Case, Hole, JudgeName, OwnCommand, Question, Rules, SourceFile, Suite};
use crate::host::judge::Judge;
use crate::host::languages::readable;
use crate::host::oracle::{CaseOracle, Original, Supply, questions_for};
use crate::host::toolchain::Toolchains;

/// A program with a generator and no case files starts with this many cases.
const GENERATED_AT_FIRST: usize = 20;

/// How the languages that `golf` runs ask for input or arguments.
static INPUT: LazyLock<Regex> = LazyLock::new(|| {
    let words = "input|fileinput|stdin|argv?|args|argparse|arguments|argf|environ|getopts?|scanf|getc|getchar|getline|f?gets|cin";
    let reads =
        r"\b(?:open|read\w*|fdopen|FileIO)\b\s*[-(]|\bread\s+\w+\s*(?:;|$)|<>|\$[1-9@*<]|/dev/";
    Regex::new(&format!(r"(?mi-u)\b(?:{words})\b|{reads}")).expect("a valid pattern")
});

#[derive(Clone, Copy)]
pub struct Flags<'a> {
    pub judge: Option<JudgeName>,
    /// Applies the flags that change a judge's rules.
    pub adjust: &'a (dyn Fn(&mut Rules) + Sync),
    pub cold: bool,
    pub cases: Option<&'a Path>,
    pub test: Option<&'a str>,
    pub generator: Option<&'a str>,
    /// The work makes no sense without cases or a test.
    pub needs_evidence: bool,
    /// A program that shows no sign of taking input is run on none.
    pub assumes_no_input: bool,
}

pub struct Grounds<'a> {
    pub flags: Flags<'a>,
    pub file: &'a SourceFile,
    toolchains: &'a Toolchains,
    rules: Rules,
    /// The hole around the file, with its cases, which the file passes.
    hole: Option<(Hole, Vec<Case>)>,
}

impl<'a> Grounds<'a> {
    pub fn find(
        flags: Flags<'a>,
        file: &'a SourceFile,
        toolchains: &'a Toolchains,
        watcher: &dyn Watcher,
    ) -> Result<Self> {
        let with = |mut rules: Rules| {
            (flags.adjust)(&mut rules);
            Self {
                flags,
                file,
                toolchains,
                rules,
                hole: None,
            }
        };
        let alone = with(Rules::of(flags.judge.unwrap_or_default()));
        let in_hole = || -> Result<Option<Self>> {
            let Some(mut hole) = Hole::around(&file.path)? else {
                return Ok(None);
            };
            if flags
                .judge
                .is_some_and(|it| it != hole.manifest.rules.judge)
            {
                hole.manifest.rules = alone.rules.clone();
            }
            let mut grounds = with(hole.manifest.rules.clone());
            let mut cases = Vec::new();
            if flags.cases.is_none() {
                let given = Suite {
                    hole: &hole,
                    toolchains,
                };
                let questions = given.cases(0, 1)?.into_iter().map(Question::from);
                cases = grounds.original().record(questions.collect(), watcher)?;
            }
            grounds.hole = Some((hole, cases));
            Ok(Some(grounds))
        };
        match in_hole() {
            Ok(grounds) => Ok(grounds.unwrap_or(alone)),
            Err(error) if flags.needs_evidence && !alone.has_evidence() => Err(error),
            Err(error) => {
                let name = file.path.display();
                let cause = format!("{error:#}");
                let cause = cause.lines().next().unwrap_or_default();
                let cause = cause.trim_start_matches(&format!("{name}: "));
                watcher.warn(&format!("{name}: the hole around it is not used: {cause}"));
                Ok(alone)
            }
        }
    }

    pub fn judge(&self) -> Judge<'_> {
        Judge {
            rules: &self.rules,
            toolchains: self.toolchains,
            lang: self.file.lang,
            cold: self.flags.cold,
        }
    }

    pub fn hole(&self) -> Option<&Hole> {
        self.hole.as_ref().map(|(hole, _)| hole)
    }

    /// What the hole counts.
    pub fn score(&self) -> Score {
        self.hole().map_or(Score::Bytes, |hole| hole.manifest.score)
    }

    pub fn has_cases(&self) -> bool {
        self.hole.is_some()
            || self.flags.cases.is_some()
            || self.flags.generator.is_some()
            || self.takes_no_input()
    }

    fn takes_no_input(&self) -> bool {
        self.flags.assumes_no_input && self.rules.judge != JudgeName::Arc && {
            // Unpacked, and without its comments.
            let text = readable(self.file, self.toolchains, self.rules.edition, false);
            !INPUT.is_match(text.as_ref().map_or(&self.file.code, |it| it.as_bytes()))
        }
    }

    pub fn has_evidence(&self) -> bool {
        self.has_cases() || self.flags.test.is_some()
    }

    /// Runs the original on the cases. `None` if there are none.
    pub fn cases(&self, watcher: &dyn Watcher) -> Result<Option<CaseOracle<'_>>> {
        let supply = self.supply();
        let known = match (self.flags.cases, &self.hole, &supply) {
            (Some(folder), ..) => {
                let questions = questions_for(&self.file.path, folder, self.rules.judge)?;
                self.original().record(questions, watcher)?
            }
            (_, Some((_, cases)), _) => cases.clone(),
            (.., Some(supply)) => {
                let questions = supply(GENERATED_AT_FIRST, 1)?
                    .into_iter()
                    .map(Question::from);
                self.original().record(questions.collect(), watcher)?
            }
            _ if self.takes_no_input() => {
                let question = Question {
                    name: "with no input".to_owned(),
                    ..Question::default()
                };
                self.original().record(vec![question], watcher)?
            }
            _ => return Ok(None),
        };
        Ok(Some(CaseOracle::new(self.judge(), known, supply)))
    }

    fn original(&self) -> Original<'_> {
        Original {
            judge: self.judge(),
            file: self.file,
        }
    }

    /// A generator makes the inputs, and the original answers them.
    fn supply(&self) -> Option<Supply<'_>> {
        let (toolchains, judge) = (self.toolchains, self.rules.judge);
        let suite = self.hole().map(|hole| Suite { hole, toolchains });
        let command = self.flags.generator.map(|line| OwnCommand {
            line: line.to_owned(),
            folder: ".".into(),
            time: self.rules.time,
        });
        let suite = suite.filter(Suite::makes_fresh_cases);
        (command.is_some() || suite.is_some()).then(|| {
            Box::new(move |count, seed| {
                let inputs = match (&command, suite) {
                    (Some(command), _) => command.generate_many(toolchains, judge, count, seed),
                    (_, suite) => suite.map_or(Ok(Vec::new()), |it| it.inputs(count, seed)),
                };
                self.original().answer(inputs?, seed)
            }) as Supply
        })
    }
}
