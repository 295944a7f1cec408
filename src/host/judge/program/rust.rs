//! Rust, built as each judge builds it.

use anyhow::Result;

use super::{Program, Run, Toolchain};
use crate::host::process::Outcome;
use crate::host::toolchain::{Binary, Rustc};

struct Built {
    binary: Binary,
    /// The standard library seeds these anew in every run.
    names_hash_table: bool,
}

impl<'a> Toolchain<'a> for Rustc {
    fn build(&self, code: &'a [u8]) -> Result<Result<Box<dyn Program + 'a>, String>> {
        let names_hash_table = code.windows(4).any(|word| word == b"Hash");
        Ok(Rustc::build(self, code)?.map(|binary| {
            Box::new(Built {
                binary,
                names_hash_table,
            }) as _
        }))
    }
}

impl Program for Built {
    fn run(&self, run: &Run) -> Result<Outcome> {
        let deep = run.rules.judge.has_deep_stack();
        run.confined(&self.binary.0, |command| command.deep_stack(deep))
    }

    fn may_follow_hashes(&self) -> bool {
        self.names_hash_table
    }
}
