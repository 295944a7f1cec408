//! Shrinks Python source.

mod analysis;
pub mod bundle;
mod driver;
mod evaluator;
pub mod find;
mod in_place;
mod language;
pub mod micro;
mod moves;
pub mod pack;
mod packing;
mod rename;
mod rules;
pub mod search;
mod set_order;
mod syntax;
pub mod synthesis;
pub mod target;
#[cfg(test)]
mod tests;
mod verify;

pub use language::{Interpreter, Python};

pub use self::moves::moves;
use std::cell::OnceCell;

use self::analysis::{Doubt, Reach};
use self::syntax::parse;
pub use self::syntax::parse::legacy_encoding;
use crate::core::rule::{Rule, RuleId};
use crate::core::shrink::{Gate, Options, Shrunk, Site};
use crate::core::source::{SourceError, UTF8_BOM};

/// The `x` of Python 3.x.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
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
    let decoded = parse::decode(source, options.decoded.as_deref())?;
    let text = &decoded.text;
    let doubt = OnceCell::new();
    let rewritten = rewrite(source, &decoded, version, options, gate, &doubt)?;
    let doubt = doubt.into_inner().flatten();
    let size = |code: &[u8]| options.score.of(code);
    let squeezed = || {
        let reach = doubt
            .map(|doubt| doubt.reach)
            .filter(|&reach| reach > Reach::Names)?;
        let code = parse::with_stack(text.len(), || {
            let is_same =
                |code: &String| parse::parse(code, version) == parse::parse(text, version);
            in_place::shrink(text, reach).filter(is_same)
        })?;
        // A declaration that is left would no longer be true.
        let is_plain = parse::decode(code.as_bytes(), None).is_ok_and(|again| again.text == code);
        let mut shrunk = Shrunk::unchanged(code.as_bytes());
        shrunk.credit(
            driver::LAYOUT,
            size(source).cast_signed() - size(code.as_bytes()).cast_signed(),
        );
        (is_plain && gate.admits(driver::LAYOUT, 0)).then_some(shrunk)
    };
    let mut shrunk = (rewritten.or_else(squeezed))
        .filter(|shrunk| size(&shrunk.code) < size(source))
        .unwrap_or_else(|| Shrunk::unchanged(source));
    let caution =
        |at: u32, why| SourceError::at(text.as_bytes(), text.floor_char_boundary(at as usize), why);
    if !analysis::stdlib::VERSIONS.contains(&version) {
        let why = format!(
            "golf does not know Python 3.{}, so imports and public attributes stay",
            version.0
        );
        shrunk.cautions.push(caution(0, why));
    }
    shrunk
        .cautions
        .extend(doubt.map(|doubt| caution(doubt.at, doubt.explanation())));
    Ok(shrunk)
}

fn rewrite(
    source: &[u8],
    parse::Decoded { text, is_latin1 }: &parse::Decoded,
    version: Version,
    options: &Options,
    gate: &Gate,
    doubt: &OnceCell<Option<Doubt>>,
) -> Result<Option<Shrunk>, SourceError> {
    let size = |code: &[u8]| options.score.of(code);
    let shebang = text.lines().next().filter(|line| line.starts_with("#!"));
    // A coding declaration on that line would no longer be true.
    let shebang = shebang.map_or_else(String::new, |line| {
        format!("{}\n", line.split(" #").next().unwrap_or(line).trim_end())
    });
    let shrunk = parse::with_stack(text.len(), || {
        let (module, is_vetted) = parse::parse_checked(text, version, false, options.is_quick())?;
        let rest = size(source).saturating_sub(size(shebang.as_bytes()));
        let is_docstring = |site: Site| site.rewrite.name == "docstrings";
        let only_layout = Gate::filtered(false, &is_docstring);
        let is_delicate = version == Version::MICRO && micro::has_machine_code(&module);
        let gate = if is_delicate { &only_layout } else { gate };
        let mut shrunk = driver::shrink(&module, rest, version, options, gate, doubt);
        shrunk
            .iter_mut()
            .for_each(|shrunk| shrunk.surely_compiles &= is_vetted);
        Ok(shrunk)
    })?;
    let Some(mut shrunk) = shrunk.filter(|_| !shebang.contains("coding")) else {
        return Ok(None);
    };
    if version < Version(10) && has_long_wide_line(&shrunk.code) {
        let declaration = if shebang.is_empty() {
            UTF8_BOM
        } else {
            b"#coding:u8\n"
        };
        shrunk.credit(driver::LAYOUT, -size(declaration).cast_signed());
        shrunk.code.splice(..0, declaration.iter().copied());
    } else if *is_latin1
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
    Ok(Some(shrunk))
}

/// Whether a module may look at the frames or the globals of a program that imports it.
pub fn pries(module: &[u8], version: Version) -> bool {
    parse::decode(module, None).is_ok_and(|parse::Decoded { text, .. }| {
        parse::with_stack(text.len(), || {
            parse::parse(&text, version).is_ok_and(|mut tree| {
                let facts = rename::analyse(&mut tree, version, &Options::default());
                facts.observed.sees_importer()
            })
        })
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
