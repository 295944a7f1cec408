//! Asks a hole's `checker` whether an output is right.

use anyhow::{Result, bail};

use crate::host::hole::{Case, Input, OwnCommand, Rules};
use crate::host::process::{End, Outcome, Scratch};
use crate::host::toolchain::Toolchains;

/// The checker's words, if it refuses the output. Any end but 0 or 1 is the checker's own fault.
pub fn objection(
    checker: &OwnCommand,
    rules: &Rules,
    toolchains: &Toolchains,
    case: &Case,
    output: &[u8],
) -> Result<Option<String>> {
    let folder = Scratch::new()?;
    let paths = [
        folder.write("input", &case.input.as_file(rules.judge))?,
        folder.write("answer", &case.answer)?,
        folder.write("output", output)?,
    ];
    let paths = Input {
        stdin: Vec::new(),
        args: paths.map(Into::into).into(),
    };
    let outcome = checker.run(toolchains, &paths)?;
    let outcome = Outcome {
        stderr: [&outcome.stdout[..], &outcome.stderr].concat(),
        ..outcome
    };
    let words = outcome.last_words();
    match outcome.end {
        End::Exited(0) => Ok(None),
        End::Exited(1) => Ok(Some(format!("the checker refuses the output\n{words}").trim_end().to_owned())),
        end => bail!(
            "{}",
            format!(
                "case {}: the checker `{}` {end}, and only 0 (right) and 1 (wrong) are verdicts\n{words}",
                case.name, checker.line
            )
            .trim_end()
        ),
    }
}
