//! Shrinks Python source.

mod ast;
mod driver;
mod literals;
pub mod pack;
mod parse;
mod print;
mod rewrites;

use crate::shrink::{Gate, Options, Shrunk};
use crate::source::SourceError;

/// The `x` of Python 3.x.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u8);

pub fn shrink(
    source: &[u8],
    version: Version,
    options: &Options,
    gate: &Gate,
) -> Result<Shrunk, SourceError> {
    let text = parse::decode(source)?.text;
    parse::with_stack(text.len(), || {
        let mut module = parse::parse(&text, version)?;
        let mut cx = rewrites::Cx::new(version, options, gate);
        driver::rewrite(&mut module, &mut cx);
        cx.ledger.code = print::print(&module, version, print::Style::default()).into_bytes();
        Ok(cx.ledger)
    })
}
