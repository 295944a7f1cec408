//! Shrinks Rust source.

mod edition;

pub use edition::Edition;

use crate::shrink::{Gate, Options, Shrunk};
use crate::source::SourceError;

pub trait Compiler: Sync {}
impl Compiler for crate::toolchain::Rustc {}

pub fn shrink(
    source: &[u8],
    _: Edition,
    _: &Options,
    _: &Gate,
    _: Option<&dyn Compiler>,
) -> Result<Shrunk, SourceError> {
    Ok(Shrunk::unchanged(source))
}

pub fn pretty(source: &[u8], _: Edition) -> Result<String, SourceError> {
    crate::source::decode_text(source)
}

pub fn check_limits(_: &[u8]) -> Result<(), SourceError> {
    Ok(())
}

pub fn needs_other_files(_: &[u8], _: Edition) -> Option<String> {
    None
}
