//! Shrinks Python source.

mod literals;

use crate::shrink::{Gate, Options, Shrunk};
use crate::source::SourceError;

/// The `x` of Python 3.x.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u8);

pub fn shrink(
    source: &[u8],
    _version: Version,
    _options: &Options,
    _gate: &Gate,
) -> Result<Shrunk, SourceError> {
    Ok(Shrunk::unchanged(source))
}
