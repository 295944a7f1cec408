//! Python, started as each judge starts it.

use std::sync::LazyLock;

use anyhow::Result;
use regex::bytes::Regex;

use super::{Program, Run, Start, Toolchain};
use crate::host::hole::JudgeName;
use crate::host::process::Outcome;
use crate::host::toolchain::{Launch, Python, PythonRun};

static SIGNS_OF_SETS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"set|hash|exec|eval|keys|items|\{(?-u:[^}])").expect("a valid pattern")
});
/// The code that such a call runs is spelt out, and shows its own signs.
static PLAIN_EXEC: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"exec(\((?:'[^'\\]*'|"[^"\\]*")[*)])"#).expect("a valid pattern")
});

struct Script<'a> {
    python: &'a Python,
    code: &'a [u8],
}

impl<'a> Toolchain<'a> for &'a Python {
    fn build(&self, code: &'a [u8]) -> Result<Result<Box<dyn Program + 'a>, String>> {
        Ok(Ok(Box::new(Script { python: self, code })))
    }
}

impl Program for Script<'_> {
    fn run(&self, run: &Run) -> Result<Outcome> {
        let judge = run.rules.judge;
        let mut python_run = PythonRun {
            launch: Launch {
                hash_seed: run.hash_seed,
                memory: run.rules.memory,
                from_stdin: judge.takes_arguments(),
                hidden_modules: judge.hidden_modules(),
            },
            program: self.code,
            beside: &[],
            args: &run.input.args,
            streams: run.streams(),
        };
        let task = [("task.py", self.code)];
        if judge == JudgeName::Arc {
            (python_run.program, python_run.beside) = (include_bytes!("arc.py"), &task);
        }
        if run.start == Start::Cold {
            self.python.run_cold(&python_run)
        } else {
            self.python.run_warm(&python_run)
        }
    }

    fn may_follow_hashes(&self) -> bool {
        SIGNS_OF_SETS.is_match(&PLAIN_EXEC.replace_all(self.code, b"$1"))
    }

    fn can_start_warm(&self) -> bool {
        true
    }

    fn syntax_error(&self, _: &Run, outcome: &Outcome) -> Result<Option<String>> {
        let last_words = outcome.last_words();
        if !["SyntaxError", "IndentationError", "TabError"]
            .iter()
            .any(|name| last_words.contains(name))
        {
            return Ok(None);
        }
        // With no traceback, the program never began, even if `compile` would take it.
        let never_began = !String::from_utf8_lossy(&outcome.stderr).contains("Traceback");
        let located = self.python.syntax_error(self.code)?.map(|error| {
            format!(
                "line {}, column {}: {}",
                error.line, error.column, error.message
            )
        });
        Ok(located.or(never_began.then_some(last_words)))
    }
}
