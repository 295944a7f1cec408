//! Arguments, wiring, printing and exit status.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use crate::shrink::{Gate, Options};

#[derive(Parser)]
enum Command {
    Min {
        file: PathBuf,
        #[arg(long)]
        library: bool,
        #[arg(long)]
        bold: bool,
        #[arg(long)]
        explain: bool,
        #[arg(long, default_value_t = 1)]
        effort: u32,
    },
}

/// Runs the command line `args`, whose first item is the program's name.
pub fn run(args: impl IntoIterator<Item = OsString>) -> ExitCode {
    let Command::Min {
        file,
        library,
        bold,
        explain,
        effort,
    } = Command::parse_from(args);
    let options = Options {
        effort,
        library,
        ..Options::default()
    };
    let min = || -> anyhow::Result<()> {
        let shrunk = crate::python::shrink(
            &std::fs::read(&file)?,
            crate::python::Version(11),
            &options,
            &Gate::open(bold),
        )
        .map_err(|error| error.in_file(&file))?;
        for (rewrite, saved) in shrunk.savings.iter().filter(|_| explain) {
            eprintln!("{saved:6} {}", rewrite.name);
        }
        Ok(std::io::stdout().write_all(&shrunk.code)?)
    };
    match min() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
