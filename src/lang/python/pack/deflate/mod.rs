//! Packs a program as a raw deflate stream, in a string that `#coding:L1` lets hold any byte.

pub mod base85;
mod code;
mod compress;
mod emit;
mod parse;
mod symbols;
mod tune;

use rayon::prelude::*;

use super::respelling::Respelling;
use super::{Packed, Program};
use compress::estimate_bits;
#[cfg(test)]
pub use compress::{libdeflate, literal};

/// The respellings that each unit of effort after the first measures closely.
const FINALISTS: usize = 24;
/// zlib's first buffer. Until it is full, a copy can reach back past the window that was asked for.
const FIRST_BUFFER: usize = 16 << 10;

pub fn pack(program: &Program) -> Packed {
    let effort = program.options.effort as usize;
    let (modules, _) = leading_import(program.body);
    let imports_zlib = modules
        .split(|&byte| byte == b',')
        .any(|module| module == b"zlib");
    let may_import = imports_zlib || program.ignores_global("zlib");
    let moves_import =
        imports_zlib || may_import && estimate_moved(program.body) < estimate_bits(program.body);
    let cost = if moves_import {
        estimate_moved
    } else {
        estimate_bits
    };
    let packed = |text: Vec<u8>| {
        let (modules, payload) = if moves_import {
            leading_import(&text)
        } else {
            (&[][..], &text[..])
        };
        let start = match (may_import, imports_zlib, modules) {
            (false, ..) => b"exec(__import__('zlib')".to_vec(),
            (_, true, _) => [b"import ", modules, b"\nexec(zlib"].concat(),
            (.., []) => b"import zlib\nexec(zlib".to_vec(),
            _ => [b"import zlib,", modules, b"\nexec(zlib"].concat(),
        };
        Packed {
            code: stub(&start, &compress::literal(payload, effort), payload.len()),
            payload: payload.to_vec(),
        }
    };
    let packings: Vec<Packed> = respelt(program, cost).into_par_iter().map(packed).collect();
    let shortest = packings.into_iter().min_by_key(|packed| packed.code.len());
    shortest.expect("the program itself is among the texts")
}

/// The program with the names and spellings that cost least, and with more effort the runners-up.
fn respelt(program: &Program, cost: fn(&[u8]) -> u32) -> Vec<Vec<u8>> {
    let effort = program.options.effort as usize;
    let respelling = (effort > 0).then(|| Respelling::of(program)).flatten();
    let count = if program.body.len() <= compress::SMALL {
        1 + FINALISTS * effort.saturating_sub(1)
    } else {
        1
    };
    let found = respelling.map(|respelling| respelling.best_texts(effort, count, cost));
    let found = found
        .into_iter()
        .flatten()
        .map(|text| match program.options.no_warnings {
            true => crate::lang::python::target::without_warnings(&text),
            false => text,
        });
    // Code that was already tuned for packing can beat all that the search finds.
    let mut texts: Vec<Vec<u8>> = [program.body.to_vec()].into_iter().chain(found).collect();
    texts.dedup();
    // The estimate is some bits out, so the finalists are measured with codes made for them.
    let measure = |text: &Vec<u8>| match count {
        1 => cost(text),
        _ => cost(text) + compress::tuned_bits(text) - estimate_bits(text),
    };
    let mut ranked: Vec<_> = texts
        .into_par_iter()
        .map(|text| (measure(&text), text))
        .collect();
    ranked.sort_by_key(|(bits, _)| *bits);
    let texts = ranked.into_iter().map(|(_, text)| text);
    let sound = texts.filter(|text| text == program.body || program.is_renamed_to(text));
    sound.take(count.min(effort).clamp(1, 4)).collect()
}

pub fn estimate(code: &[u8]) -> usize {
    stub(b"import zlib\nexec(zlib", b"''", code.len()).len()
        + estimate_moved(code).div_ceil(8) as usize
}

fn stub(start: &[u8], literal: &[u8], payload_size: usize) -> Vec<u8> {
    [
        b"#coding:L1\n",
        start,
        b".decompress(bytes(",
        literal,
        b",'L1'),",
        window(payload_size).as_bytes(),
        b"))",
    ]
    .concat()
}

fn window(payload_size: usize) -> &'static str {
    if payload_size <= FIRST_BUFFER {
        "~9"
    } else {
        "-15"
    }
}

/// The bits that the text costs once its first import has moved into the header.
fn estimate_moved(text: &[u8]) -> u32 {
    let (modules, rest) = leading_import(text);
    estimate_bits(rest) + 8 * (modules.len() + usize::from(!modules.is_empty())) as u32
}

/// What a first `import` statement lists, if it can move into the header, and the rest.
fn leading_import(text: &[u8]) -> (&[u8], &[u8]) {
    let split = || {
        let text = text.strip_prefix(b"import ")?;
        let end = text
            .iter()
            .position(|&byte| !byte.is_ascii_alphanumeric() && !b"_., ".contains(&byte))?;
        let rest = text[end..]
            .strip_prefix(b"\n")
            .or(text[end..].strip_prefix(b";"))?;
        // A string that came first in the rest would become the docstring.
        let mut signs = rest.iter().skip_while(|byte| b"(rRuU".contains(byte));
        let is_plain = signs
            .next()
            .is_some_and(|byte| byte.is_ascii_graphic() && !b"'\"#\\".contains(byte));
        is_plain.then_some((&text[..end], rest))
    };
    split().unwrap_or((&[], text))
}
