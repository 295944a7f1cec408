//! Formulas that scramble a key with one or two large constants.

use std::ops::Range;

use super::Key;
use super::lanes::BATCH;
use super::operator::{Arithmetic, Op, Piece, Prec, Side};

/// The key on one side of an operator, a constant on the other, and perhaps a modulus after them.
#[derive(Clone, Copy)]
pub struct Family {
    op: Op,
    side: Side,
    has_modulus: bool,
}

const fn family(op: Op, side: Side, has_modulus: bool) -> Family {
    Family {
        op,
        side,
        has_modulus,
    }
}

/// Nothing here is negative, so the two kinds of division agree, and a language has one of them.
const FAMILIES: [Family; 11] = [
    family(Op::Modulo, Side::Left, false),
    family(Op::Modulo, Side::Right, false),
    family(Op::Remainder, Side::Left, false),
    family(Op::Remainder, Side::Right, false),
    family(Op::Divide, Side::Right, false),
    family(Op::Quotient, Side::Right, false),
    family(Op::BitXor, Side::Left, false),
    family(Op::ShiftRight, Side::Right, false),
    family(Op::Multiply, Side::Left, true),
    family(Op::Power, Side::Left, true),
    family(Op::Power, Side::Right, true),
];

/// The mixers of one family, for one key, whose constants have given numbers of digits.
#[derive(Clone)]
pub struct Mixers {
    pub key: usize,
    family: Family,
    pub constants: Range<i64>,
    /// Just `0..1` if there is none.
    moduli: Range<i64>,
    /// As the left operand of `%`.
    pub length: usize,
}

fn with_digits(digits: usize) -> Range<i64> {
    10i64.pow(digits as u32 - 1).max(2)..10i64.pow(digits as u32)
}

fn power_modulo(base: i64, mut exponent: i64, modulus: i64) -> i64 {
    let (mut value, mut square) = (1, base % modulus);
    while exponent > 0 {
        value = if exponent & 1 == 1 {
            value * square % modulus
        } else {
            value
        };
        (square, exponent) = (square * square % modulus, exponent >> 1);
    }
    value
}

impl Mixers {
    pub const MOST_DIGITS: usize = 9;

    /// All whose constants have `digits` digits in all.
    pub fn all(arithmetic: &Arithmetic, keys: &[Key], key: usize, digits: usize) -> Vec<Self> {
        let values = &keys[key].values;
        let (least, greatest) = (values.iter().min(), values.iter().max());
        let (least, greatest) = (*least.unwrap_or(&0), *greatest.unwrap_or(&0));
        let limit = arithmetic
            .range
            .map_or(i64::MAX, |(_, greatest)| greatest.saturating_add(1));
        let mut all = Vec::new();
        for family in FAMILIES {
            // The constants that neither fail, nor overflow, nor repeat what smaller ones do.
            let useful = match (family.op, family.side) {
                _ if arithmetic.spelling(family.op).is_none() => continue,
                (Op::Modulo | Op::Remainder, Side::Left) => 0..greatest,
                (Op::BitXor, _) if greatest < 1 << 30 => 0..(4 * greatest).min(1 << 30),
                (Op::ShiftRight, _) if greatest < 30.min(arithmetic.widest_shift.into()) => {
                    0..limit
                }
                (Op::BitXor | Op::ShiftRight, _) => continue,
                (Op::Multiply, _) => 0..limit / greatest.max(1),
                // A power with a million digits takes too long to be of use.
                (Op::Power, Side::Left) => 0..1000,
                (Op::Power, Side::Right) if greatest <= 10_000 => 0..limit,
                (Op::Power, _) => continue,
                _ if least == 0 => continue,
                _ => 0..limit,
            };
            let splits = if family.has_modulus {
                1..digits / 2 + 1
            } else {
                digits..digits + 1
            };
            for own in splits {
                let constants = with_digits(own);
                let moduli = if family.has_modulus {
                    with_digits(digits - own)
                } else {
                    0..1
                };
                let mut mixers = Self {
                    key,
                    family,
                    constants: constants.start..constants.end.min(useful.end).min(limit),
                    moduli: moduli.start..moduli.end.min(limit),
                    length: 0,
                };
                mixers.length = mixers
                    .print(arithmetic, keys, constants.start)
                    .at(Prec::Term)
                    .len();
                all.extend(
                    (!mixers.constants.is_empty() && !mixers.moduli.is_empty()).then_some(mixers),
                );
            }
        }
        all
    }

    /// In parts that have one modulus, and constants for one batch.
    pub fn batches(self) -> impl Iterator<Item = Self> + Send {
        self.moduli.clone().flat_map(move |modulus| {
            let whole = self.clone();
            let end = whole
                .constants
                .end
                .min(if modulus > 0 { modulus } else { i64::MAX });
            (whole.constants.start..end)
                .step_by(BATCH)
                .map(move |start| Self {
                    constants: start..end.min(start + BATCH as i64),
                    moduli: modulus..modulus + 1,
                    ..whole.clone()
                })
        })
    }

    /// For a batch. It fits in 31 bits.
    #[inline]
    pub fn value(&self, key: i64, constant: i64) -> i64 {
        let (left, right) = self.family.side.arrange(key, constant);
        let modulus = self.moduli.start;
        match self.family.op {
            Op::Power => power_modulo(left, right, modulus),
            Op::Multiply => left % modulus * right % modulus,
            op => op.apply(left, right).expect("the constants are in range"),
        }
    }

    /// The value for each constant of a batch.
    pub fn fill(&self, key: i64, values: &mut [i32]) {
        let mut last = None;
        for (value, constant) in values.iter_mut().zip(self.constants.clone()) {
            let modulus = self.moduli.start;
            last = Some(match (last, self.family.op, self.family.side) {
                (Some(last), Op::Power, Side::Left) => last * (key % modulus) % modulus,
                _ => self.value(key, constant),
            });
            *value = last.unwrap_or(0) as i32;
        }
    }

    pub fn print(&self, arithmetic: &Arithmetic, keys: &[Key], constant: i64) -> Piece {
        let (key, constant) = (&keys[self.key].piece, &Piece::number(constant));
        let (left, right) = self.family.side.arrange(key, constant);
        let piece = arithmetic.print(self.family.op, left, right);
        match self.family.has_modulus {
            true => reduced(arithmetic, &piece, self.moduli.start),
            false => piece,
        }
    }
}

/// `piece%modulus`, for what is not negative.
pub fn reduced(arithmetic: &Arithmetic, piece: &Piece, modulus: i64) -> Piece {
    let op = arithmetic
        .spelling(Op::Modulo)
        .map_or(Op::Remainder, |_| Op::Modulo);
    arithmetic.print(op, piece, &Piece::number(modulus))
}
