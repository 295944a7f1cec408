//! Deflate's alphabets (RFC 1951), numbered as one: bytes, the end, lengths, and then distances.

use std::ops::Range;

pub const END: usize = 256;
pub const FIRST_DISTANCE: usize = 286;
pub const SYMBOLS: usize = FIRST_DISTANCE + 30;
/// Each has a Huffman code of its own.
pub const ALPHABETS: [Range<usize>; 2] = [0..FIRST_DISTANCE, FIRST_DISTANCE..SYMBOLS];

pub const MIN_MATCH: usize = 3;
pub const MAX_MATCH: usize = 258;
pub const WINDOW: usize = 32768;

/// A copy of earlier text, or with no distance one literal byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub len: u16,
    pub distance: u16,
}

impl Token {
    pub const LITERAL: Self = Self {
        len: 1,
        distance: 0,
    };

    /// What is written for this token when the text at its place starts with `byte`.
    pub fn spell(self, byte: u8, mut write: impl FnMut(Spelt)) {
        if self == Self::LITERAL {
            write(Spelt::bare(byte.into()));
        } else {
            write(Spelt::length(self.len.into()));
            write(Spelt::distance(self.distance.into()));
        }
    }
}

/// A symbol and the plain bits that follow it.
#[derive(Clone, Copy)]
pub struct Spelt {
    pub symbol: usize,
    pub extra: u32,
    pub extra_bits: u32,
}

impl Spelt {
    pub fn bare(symbol: usize) -> Self {
        Self {
            symbol,
            extra: 0,
            extra_bits: 0,
        }
    }

    pub fn length(len: usize) -> Self {
        if len == MAX_MATCH {
            Self::bare(FIRST_DISTANCE - 1)
        } else {
            Self::graded(END + 1, len - MIN_MATCH, 2)
        }
    }

    pub fn distance(distance: usize) -> Self {
        Self::graded(FIRST_DISTANCE, distance - 1, 1)
    }

    /// Like a float: the symbol holds the exponent and `precision` bits of the mantissa.
    fn graded(first: usize, value: usize, precision: u32) -> Self {
        let extra_bits = (value | 1).ilog2().saturating_sub(precision);
        Self {
            symbol: first + ((extra_bits as usize) << precision) + (value >> extra_bits),
            extra: value as u32 & ((1 << extra_bits) - 1),
            extra_bits,
        }
    }
}

/// How often a parse uses each symbol.
#[derive(Clone)]
pub struct Usage {
    pub counts: [u32; SYMBOLS],
    pub extra_bits: u32,
}
