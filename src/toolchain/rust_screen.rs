//! rustc as the shrinker's screen: it gives MIR, at about a third of the cost of a build.

use super::rustc::{Rustc, SOURCE};
use crate::rust::{Compiler, Diagnostic};

/// A candidate is compiled as a library, where no code is generated for what is private. This
/// asks of `main` what a program would.
const MAIN_CHECK: &str = "\nfn golf_check<T: ::std::process::Termination>(_: fn() -> T) {}\
    const _: fn() = || golf_check(main);";

impl Compiler for Rustc {
    /// If rustc cannot run, that is an error with no cause here; the final build reports it.
    fn screen(&self, source: &str) -> Result<String, Vec<Diagnostic>> {
        let check = if source.contains("fn main()->") {
            MAIN_CHECK
        } else {
            ""
        };
        match self.mir(format!("{source}{check}").as_bytes()) {
            Ok(answer) => answer.map_err(|json| Diagnostic::read_all(&json, SOURCE)),
            Err(_) => Err(Vec::new()),
        }
    }
}
