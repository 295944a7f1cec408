//! Arguments, wiring, printing and exit status.

mod args;
mod check;
mod explain;
mod find;
mod generate;
mod hint;
mod min;
mod output;
mod play;
mod progress;
mod report;
mod rules;
mod small_commands;
mod watch;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::host::toolchain::Toolchains;
use crate::host::{notice, process};
use args::{Cli, Command};

/// Parsers and printers recurse, and untouched stack costs nothing.
const STACK: usize = 256 * process::MIB;

/// How a command that did its work ended. One that could not is an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Good = 0,
    /// A solution is wrong or over budget.
    Failed = 1,
    /// A usage, input, configuration or toolchain error, which has been reported.
    Error = 2,
}

/// Runs the command line `args`, whose first item is the program's name.
///
/// It takes the process over: it handles the signals that end one, and adopts orphaned descendants.
pub fn run(args: impl IntoIterator<Item = OsString>) -> ExitCode {
    let cli = match Cli::try_parse_from(args) {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            return ExitCode::from(error.exit_code() as u8);
        }
    };
    let pool = rayon::ThreadPoolBuilder::new()
        .stack_size(STACK)
        .num_threads(process::threads_that_fit(STACK))
        .build();
    let status = pool
        .map_err(Into::into)
        .and_then(|pool| pool.install(|| dispatch(cli)));
    ExitCode::from(status.unwrap_or_else(|error| output::report_error(&error)) as u8)
}

fn dispatch(cli: Cli) -> Result<Status> {
    // A game has a terminal to restore, and sees to its own signals.
    let is_game = matches!(cli.command, Command::Play(_));
    let _supervision = (!is_game).then(process::supervise).transpose()?;
    notice::send_warnings_to(|warning| output::warn(warning));
    let toolchains = &Toolchains::new(cli.python, cli.rustc);
    match cli.command {
        Command::Gen(args) => generate::run(&args, toolchains),
        Command::Check(args) => check::run(&args, toolchains),
        Command::Find(args) => find::run(&args, toolchains),
        Command::Hint(args) => hint::run(&args, toolchains),
        Command::Min(args) => min::run(&args, toolchains),
        Command::Rules { rule } => rules::run(rule.as_deref()),
        Command::Watch(args) => watch::run(&args, toolchains),
        Command::Report(args) => report::run(&args),
        Command::Play(args) => small_commands::play(&args),
        Command::Init(args) => small_commands::init(&args),
        Command::Tighten { holes } => small_commands::tighten(&holes),
        Command::Unpack(args) => small_commands::unpack(&args, toolchains),
        Command::Completions { shell } => small_commands::completions(shell),
    }
}
