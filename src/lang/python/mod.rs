//! Shrinks Python source.

mod analysis;
pub mod bundle;
mod driver;
mod language;
mod moves;
pub mod pack;
mod packing;
mod rename;
mod rules;
mod set_order;
mod syntax;
pub mod synthesis;
pub mod target;
#[cfg(test)]
mod tests;
mod verify;

pub use language::{Interpreter, Python};

pub use self::moves::moves;
use self::syntax::parse;
pub use self::syntax::parse::legacy_encoding;
use crate::core::rule::{Rule, RuleId};
use crate::core::shrink::{Gate, Options, Shrunk};
use crate::core::source::{SourceError, UTF8_BOM};

/// The `x` of Python 3.x.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u8);

const DROP_SHEBANG: RuleId = RuleId::safe("drop-shebang");
const LATIN_1: RuleId = RuleId::safe("latin-1");

pub fn rules() -> Vec<Rule> {
    rules::all().map(Rule::described).collect()
}

/// The result is never longer than `source`.
pub fn shrink(
    source: &[u8],
    version: Version,
    options: &Options,
    gate: &Gate,
) -> Result<Shrunk, SourceError> {
    let parse::Decoded { text, is_latin1 } = parse::decode(source, options.decoded.as_deref())?;
    let size = |code: &[u8]| options.score.of(code);
    let shebang = text.lines().next().filter(|line| line.starts_with("#!"));
    // A coding declaration on that line would no longer be true.
    let shebang = shebang.map_or_else(String::new, |line| {
        format!("{}\n", line.split(" #").next().unwrap_or(line).trim_end())
    });
    let shrunk = parse::with_stack(text.len(), || {
        let (module, is_vetted) = parse::parse_checked(&text, version, false, options.is_quick())?;
        let rest = size(source).saturating_sub(size(shebang.as_bytes()));
        let mut shrunk = driver::shrink(&module, rest, version, options, gate);
        shrunk
            .iter_mut()
            .for_each(|shrunk| shrunk.surely_compiles &= is_vetted);
        Ok(shrunk)
    })?;
    let Some(mut shrunk) = shrunk.filter(|_| !shebang.contains("coding")) else {
        return Ok(Shrunk::unchanged(source));
    };
    if version < Version(10) && has_long_wide_line(&shrunk.code) {
        let declaration = if shebang.is_empty() {
            UTF8_BOM
        } else {
            b"#coding:u8\n"
        };
        shrunk.credit(driver::LAYOUT, -size(declaration).cast_signed());
        shrunk.code.splice(..0, declaration.iter().copied());
    } else if is_latin1
        && let Some(narrow) =
            in_latin1(&shrunk.code).filter(|narrow| size(narrow) < size(&shrunk.code))
    {
        shrunk.credit(LATIN_1, (size(&shrunk.code) - size(&narrow)).cast_signed());
        shrunk.code = narrow;
        shrunk.surely_compiles = false;
    }
    // Only a run shows whether the file is handed to an interpreter or is started by itself.
    if !shebang.is_empty() && options.verified && gate.admits(DROP_SHEBANG, 0) {
        shrunk.credit(DROP_SHEBANG, size(shebang.as_bytes()).cast_signed());
    } else {
        shrunk.code.splice(..0, shebang.bytes());
    }
    Ok(if size(&shrunk.code) < size(source) {
        shrunk
    } else {
        Shrunk::unchanged(source)
    })
}

/// Before 3.10, CPython reads a file in pieces, and refuses one that ends inside a character
/// unless the encoding is declared. The pieces are smallest on macOS.
fn has_long_wide_line(code: &[u8]) -> bool {
    const PIECE: usize = 1022;
    (code.split(|&byte| byte == b'\n'))
        .any(|line| line.get(PIECE..).is_some_and(|end| !end.is_ascii()))
}

/// UTF-8 code as one byte for each character, behind the declaration that says so.
fn in_latin1(code: &[u8]) -> Option<Vec<u8>> {
    let text = std::str::from_utf8(code).ok()?;
    "#coding:L1\n"
        .chars()
        .chain(text.chars())
        .map(|letter| u8::try_from(letter).ok())
        .collect()
}
