//! Turns a text into the shortest string literal of a raw deflate stream that can be found.

use std::collections::BTreeSet;
use std::num::NonZeroU64;

use libdeflater::{CompressionLvl, Compressor};

use super::super::literal::{self, Quote};
use super::code::Code;
use super::parse::Repeats;
use super::{emit, tune};

/// Past this, one block is no match for the libraries' many.
const MAX_OWN: usize = 128 << 10;
/// Past this the header hardly matters, and triple quotes always pay.
pub const SMALL: usize = 8 << 10;
const MAX_ZOPFLI: usize = 256 << 10;

/// About the size of the stream, from two quick parses.
pub fn estimate_bits(text: &[u8]) -> u32 {
    let usage = Repeats::find(text, 24).settled_usage(1);
    Code::for_usage(&usage)
        .bits(&usage)
        .expect("the code is made for the usage")
}

/// The size of the stream with codes from a short search.
pub fn tuned_bits(text: &[u8]) -> u32 {
    let codes = tune::best_codes(&Repeats::find(text, 256), 0, 6000, 1);
    codes.first().expect("the search keeps its start").0
}

pub fn literal(text: &[u8], effort: usize) -> Vec<u8> {
    shortest(text, effort, literal::shortest)
}

/// The stream that `spell` makes shortest, as it spells it.
pub fn shortest(text: &[u8], effort: usize, spell: fn(&[u8]) -> Vec<u8>) -> Vec<u8> {
    let levels = if effort == 0 || text.len() > MAX_ZOPFLI {
        12..=12
    } else {
        8..=12
    };
    let mut streams: Vec<Vec<u8>> = levels.map(|level| libdeflate(text, level)).collect();
    streams.extend((text.len() <= MAX_ZOPFLI).then(|| zopfli(text, effort)));
    let shortest = streams
        .iter()
        .map(|stream| spell(stream))
        .min_by_key(Vec::len);
    let mut best = shortest.expect("there is a stream");
    if (1..=MAX_OWN).contains(&text.len()) {
        improve(text, effort, spell, &mut best);
    }
    best
}

fn improve(text: &[u8], effort: usize, spell: fn(&[u8]) -> Vec<u8>, best: &mut Vec<u8>) {
    let repeats = Repeats::find(text, 256);
    // Codes of much the same size give quite different bytes, and some of them need no escape.
    let keep = 1 + effort.min(10) * (60_000 / (text.len() + 200));
    let (runs, quotes) = if text.len() <= SMALL {
        ((3 * effort).max(1), 0..3)
    } else {
        (1, 2..3)
    };
    let steps = effort.min(1) * 10_000 * runs.min(3);
    let runs = (0..runs as u64).map(|seed| tune::best_codes(&repeats, seed, steps, keep));
    let codes: BTreeSet<_> = runs.flatten().collect();
    for (bits, code) in codes.into_iter().take(keep) {
        for quote in &Quote::ALL[quotes.clone()] {
            if bits.div_ceil(8) as usize + quote.overhead() < best.len() {
                let literal = spell(&emit::stream(&repeats, &code, *quote));
                if literal.len() < best.len() {
                    *best = literal;
                }
            }
        }
    }
}

pub fn libdeflate(text: &[u8], level: i32) -> Vec<u8> {
    let mut compressor = Compressor::new(CompressionLvl::new(level).expect("levels go up to 12"));
    let mut stream = vec![0; compressor.deflate_compress_bound(text.len())];
    let size = compressor
        .deflate_compress(text, &mut stream)
        .expect("the bound leaves room");
    stream.truncate(size);
    stream
}

fn zopfli(text: &[u8], effort: usize) -> Vec<u8> {
    let iterations = (effort * 100_000 / (text.len() + 5000)) as u64;
    let options = zopfli::Options {
        iteration_count: NonZeroU64::MIN.saturating_add(iterations),
        ..zopfli::Options::default()
    };
    let mut stream = Vec::new();
    zopfli::compress(options, zopfli::Format::Deflate, text, &mut stream)
        .expect("memory takes any write");
    stream
}
