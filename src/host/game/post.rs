//! The rules of `2048-post`, with the parts of CPython that they depend on.

use std::cell::RefCell;

use num_bigint::BigUint;

use super::board::{Board, Line, Move};

pub const PROMPT: u8 = b'?';

pub fn opening() -> Board {
    let mut board = Board::default();
    board.0[2 * 4 + 2] = 1;
    board
}

/// Sweeps from each cell to the wall, so a merged tile can merge again.
pub fn slide(mut line: Line) -> Line {
    for from in [1, 2, 1, 3, 2, 1] {
        let (tile, ahead) = (line[from], line[from - 1]);
        if tile != 0 && (ahead == 0 || ahead == tile) {
            line[from - 1] = tile + u8::from(ahead != 0);
            line[from] = 0;
        }
    }
    line
}

/// Adds the tile that follows `spawned` earlier ones.
pub fn spawn(board: &mut Board, direction: Move, spawned: &mut u64) {
    // A sideways move sees the board transposed, which lists it column by column.
    let view = if direction.is_sideways() {
        Move::Up
    } else {
        Move::Left
    };
    let cells = view.lines().as_flattened();
    let mut set = CellSet::new();
    for (place, &cell) in cells.iter().enumerate() {
        set.add(if board.0[cell] == 0 { place } else { FILLED });
    }
    let draw = DRAWS.with_borrow_mut(|draws| draws.get(*spawned as usize));
    *spawned += 1;
    let place = set.places().nth((draw % board.empties()) as usize);
    board.0[cells[place.expect("the set holds every empty cell")]] = 1 + (draw % 2) as u8;
}

pub fn frame(board: &Board) -> String {
    let mut text = String::new();
    for row in board.rows() {
        for number in row {
            let cell = format!("\t{number}");
            text.push_str(&cell[cell.len().saturating_sub(4)..]);
        }
        text.push_str("\n\n");
    }
    text
}

thread_local! {
    /// Every game draws the same numbers, and they are costly once they are long.
    static DRAWS: RefCell<Draws> = RefCell::new(Draws::new());
}

/// Xorshift128 with no mask.
struct Draws {
    state: [BigUint; 4],
    remainders: Vec<u32>,
}

impl Draws {
    /// Every count of empty cells divides this, so a remainder by it is all that a spawn needs.
    const MODULUS: u32 = 720_720;

    fn new() -> Self {
        Self {
            state: [123_456_789u32, 362_436_069, 521_288_629, 88_675_123].map(BigUint::from),
            remainders: Vec::new(),
        }
    }

    fn get(&mut self, index: usize) -> u32 {
        while self.remainders.len() <= index {
            let [oldest, .., newest] = &self.state;
            let mixed = oldest ^ (oldest << 11u8);
            let next: BigUint = newest ^ (newest >> 19u8) ^ &mixed ^ (&mixed >> 8u8);
            let remainder = u32::try_from(&next % Self::MODULUS);
            self.remainders
                .push(remainder.expect("it is below the modulus"));
            self.state.rotate_left(1);
            self.state[3] = next;
        }
        self.remainders[index]
    }
}

/// The key of the integer 0, which stands for every filled cell.
const FILLED: usize = 16;
const UNUSED: usize = 17;

/// Python's hash of each `(row, column)`, in 64-bit CPython 3.8 and later, and then of 0.
static HASHES: [u64; 17] = {
    const PRIME_1: u64 = 11_400_714_785_074_694_791;
    const PRIME_2: u64 = 14_029_467_366_897_019_727;
    const PRIME_5: u64 = 2_870_177_450_012_600_261;
    const fn absorb(hash: u64, item: usize) -> u64 {
        let sum = hash.wrapping_add((item as u64).wrapping_mul(PRIME_2));
        sum.rotate_left(31).wrapping_mul(PRIME_1)
    }
    let mut hashes = [0; 17];
    let mut place = 0;
    while place < FILLED {
        let items = absorb(absorb(PRIME_5, place / 4), place % 4);
        hashes[place] = items.wrapping_add(2 ^ PRIME_5 ^ 3_527_539);
        place += 1;
    }
    hashes
};

/// A CPython `set` of up to 17 keys. It starts with 8 slots and grows once.
struct CellSet {
    slots: [usize; 32],
    size: usize,
    used: usize,
}

impl CellSet {
    const LINEAR_PROBES: usize = 9;

    fn new() -> Self {
        Self {
            slots: [UNUSED; 32],
            size: 8,
            used: 0,
        }
    }

    fn add(&mut self, key: usize) {
        let slot = self.slot_for(key);
        if self.slots[slot] == key {
            return;
        }
        self.slots[slot] = key;
        self.used += 1;
        if self.used * 5 >= (self.size - 1) * 3 {
            let old = std::mem::replace(
                self,
                Self {
                    size: 32,
                    ..Self::new()
                },
            );
            for &key in old.slots[..old.size].iter().filter(|&&key| key != UNUSED) {
                self.add(key);
            }
        }
    }

    fn slot_for(&self, key: usize) -> usize {
        let mask = self.size - 1;
        let mut perturb = HASHES[key];
        let mut first = perturb as usize & mask;
        loop {
            let run = if first + Self::LINEAR_PROBES <= mask {
                Self::LINEAR_PROBES
            } else {
                0
            };
            for slot in first..first + run + 1 {
                if self.slots[slot] == UNUSED || self.slots[slot] == key {
                    return slot;
                }
            }
            perturb >>= 5;
            first = (first * 5 + 1).wrapping_add(perturb as usize) & mask;
        }
    }

    /// The empty cells in iteration order.
    fn places(&self) -> impl Iterator<Item = usize> {
        self.slots.iter().copied().filter(|&key| key < FILLED)
    }
}
