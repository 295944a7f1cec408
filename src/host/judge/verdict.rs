//! What is wrong with one run, if anything.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::host::hole::{Case, JudgeName, Rules};
use crate::host::process::{End, MIB, Outcome};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Pass,
    WrongOutput,
    OverBudget,
    Forbidden,
    CompileError,
    Crash,
    Timeout,
    OutputLimit,
    MemoryLimit,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub verdict: Verdict,
    pub cause: String,
    /// The same run passed when it was made again.
    pub is_intermittent: bool,
    /// `None` for a solution that was refused before it ran.
    pub run: Option<FailedRun>,
}

#[derive(Clone, Debug)]
pub struct FailedRun {
    pub case: Case,
    pub outcome: Outcome,
    pub(super) hash_seed: u32,
}

impl Failure {
    pub(super) fn refusal(verdict: Verdict, cause: impl Into<String>) -> Self {
        Self {
            verdict,
            cause: cause.into(),
            is_intermittent: false,
            run: None,
        }
    }
}

/// How an output that is not right went wrong.
pub(super) struct Wrong {
    /// All that was printed is right as far as it goes.
    pub is_cut_short: bool,
    pub cause: String,
}

/// The limit that a run passed. Under code.golf, memory is not one if the output is `right`.
pub(super) fn limit_passed(
    rules: &Rules,
    outcome: &Outcome,
    right: bool,
) -> Option<(Verdict, String)> {
    let mib = |bytes: usize| bytes as f64 / MIB as f64;
    Some(match outcome.end {
        End::Timeout => (
            Verdict::Timeout,
            format!("it ran for more than {} s", rules.time.as_secs_f64()),
        ),
        End::OutputLimit => (
            Verdict::OutputLimit,
            format!("it printed more than {} MiB", mib(rules.output)),
        ),
        _ if outcome.succeeded() || right && rules.judge == JudgeName::CodeGolf => return None,
        _ if is_out_of_memory(&outcome.stderr) => (
            Verdict::MemoryLimit,
            format!("it needed more than {} MiB of memory", mib(rules.memory)),
        ),
        _ => return None,
    })
}

/// `wrong` is how the output compares with the answer, and `end` how the run must end.
pub(super) fn fault(
    rules: &Rules,
    end: Option<End>,
    outcome: &Outcome,
    wrong: Option<Wrong>,
) -> Option<(Verdict, String)> {
    if let Some(limit) = limit_passed(rules, outcome, wrong.is_none()) {
        return Some(limit);
    }
    let died = outcome.end != end.unwrap_or(End::Exited(0));
    let status_counts = end.is_some() || !rules.judge.ignores_exit_status();
    if wrong.is_none() && !(died && status_counts) {
        return None;
    }
    let last_words = outcome.last_words();
    let halted = |module: &&&str| last_words.contains(&format!("import of {module} halted"));
    let absent = rules.judge.hidden_modules().iter().find(halted);
    if let Some(module) = absent.filter(|_| !outcome.succeeded()) {
        let module = module.trim_start_matches('_');
        return Some((
            Verdict::Forbidden,
            format!("{} has no `{module}` module", rules.judge),
        ));
    }
    // Golfed programs often end by crashing, so a crash after a wrong byte is not the fault.
    let is_the_fault = |wrong: &Wrong| {
        !died
            || outcome.end == End::Departed
            || !wrong.is_cut_short && rules.judge != JudgeName::Tokens
    };
    Some(match (wrong.filter(is_the_fault), end) {
        (Some(wrong), _) => (Verdict::WrongOutput, wrong.cause),
        (None, Some(original)) => (
            Verdict::Crash,
            format!("it {}, but the original {original}", outcome.end),
        ),
        (None, None) => (Verdict::Crash, format!("it {}", outcome.end)),
    })
}

/// How runtimes say that an allocation failed.
fn is_out_of_memory(stderr: &[u8]) -> bool {
    let tail = String::from_utf8_lossy(&stderr[stderr.len().saturating_sub(8000)..]);
    let last = |count: usize| tail.trim_end().lines().rev().take(count);
    last(8).any(|line| {
        line.starts_with("MemoryError")
            || line.contains("[Errno 12]")
            || line.starts_with("memory allocation of ") && line.ends_with(" bytes failed")
            || line.starts_with("Out of memory")
            || line.contains("failed to allocate memory")
            || line.contains(": cannot allocate ")
    })
        // Node adds its own stack.
        || last(60).any(|line| {
            line.contains("Fatal process out of memory")
                || line.contains("FATAL ERROR") && line.contains("out of memory")
                || line.contains("Array buffer allocation failed")
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::judge::compare::mismatch;

    fn verdict(judge: JudgeName, printed: &str, end: End, stderr: &str) -> Verdict {
        let rules = Rules::of(judge);
        let wrong = mismatch(&rules, b"1\n2\n", printed.as_bytes()).map(|mismatch| Wrong {
            is_cut_short: mismatch.is_cut_short(),
            cause: String::new(),
        });
        let outcome = Outcome {
            end,
            stdout: printed.into(),
            stderr: stderr.into(),
        };
        fault(&rules, None, &outcome, wrong).map_or(Verdict::Pass, |(verdict, _)| verdict)
    }

    #[test]
    fn a_crash_counts_only_before_the_output_is_right() {
        let crashed = |judge, printed| verdict(judge, printed, End::Exited(1), "EOFError");
        assert_eq!(crashed(JudgeName::Exact, "1\n2\n"), Verdict::Pass);
        assert_eq!(crashed(JudgeName::Exact, "1\n"), Verdict::Crash);
        assert_eq!(crashed(JudgeName::Exact, "1\n3\n"), Verdict::WrongOutput);
        assert_eq!(crashed(JudgeName::CodeGolf, "1 \n"), Verdict::Crash);
        assert_eq!(crashed(JudgeName::Tokens, "1\n2\n"), Verdict::Crash);
        assert_eq!(
            verdict(JudgeName::Exact, "1\n", End::Exited(0), ""),
            Verdict::WrongOutput
        );
    }

    #[test]
    fn a_limit_fails_even_a_right_output() {
        assert_eq!(
            verdict(JudgeName::Exact, "1\n2\n", End::Timeout, ""),
            Verdict::Timeout
        );
        assert_eq!(
            verdict(
                JudgeName::Exact,
                "",
                End::Signalled(6),
                "memory allocation of 9 bytes failed"
            ),
            Verdict::MemoryLimit
        );
        assert_eq!(
            verdict(JudgeName::Exact, "1\n2\n", End::Exited(0), "MemoryError"),
            Verdict::Pass
        );
    }
}
