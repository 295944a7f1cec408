//! The rules of `2048`.

use std::ops::RangeInclusive;

use super::board::{Board, Line};

const MODULUS: u64 = 2_147_483_647;
pub const SEEDS: RangeInclusive<u64> = 1..=MODULUS - 1;
/// The exponent of the tile that wins.
pub const WINNING: u8 = 11;

/// MINSTD.
pub fn next_random(state: u64) -> u64 {
    state * 48271 % MODULUS
}

pub fn slide(line: Line, score: &mut u32) -> Line {
    let mut slid = [0; 4];
    let mut filled = 0;
    // The last tile placed, until it has merged.
    let mut open = 0;
    for &tile in &line {
        if tile == 0 {
            continue;
        }
        if tile == open {
            slid[filled - 1] += 1;
            *score += 2 << tile;
            open = 0;
        } else {
            slid[filled] = tile;
            filled += 1;
            open = tile;
        }
    }
    slid
}

pub fn spawn(board: &mut Board, random: &mut u64) {
    *random = next_random(*random);
    let mut empty = board.empty_mask();
    for _ in 0..*random / 10 % u64::from(empty.count_ones()) {
        empty &= empty - 1;
    }
    board.0[empty.trailing_zeros() as usize] = 1 + u8::from(random.is_multiple_of(10));
}

pub fn frame(board: &Board, score: u32) -> String {
    let rows = board
        .rows()
        .map(|[a, b, c, d]| format!("{a:5}{b:5}{c:5}{d:5}\n"));
    format!("{}{score}\n", rows.concat())
}
