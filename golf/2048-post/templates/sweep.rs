// The post's game as sweeps over neighbouring cells, modulo 17.
//
// The cells are 1 to 16 in reading order. Multiplying a cell's number by 4 modulo 17 turns the
// board a quarter, so one loop slides the tiles in every direction. Tiles are held doubled, which
// makes the smallest 4 and leaves the two low bits free for a comparison below.

//@ choose input
use std::io::*;
//@ or
//@ end

fn main() {
    // The board is long enough for a copy of it to hold the list of empty cells.
    //
    // `limbs` is the generator: its four numbers in limbs of 28 bits, interleaved, the highest
    // limbs first. Counted back from the end, every fourth limb belongs to the same number.
    let (mut board, mut limbs) = ([0; 49], vec![123456789, 362436069, 521288629, 88675123]);
    board[11] = 4;
    print!("?");
    //@ choose input
    for key in stdin().bytes().flatten() {
        // Line ends are skipped.
        if key > 96 {
    //@ or
    for line in std::io::stdin().lines() {
        // This loop runs once.
        for key in line.unwrap().bytes() {
    //@ end
            // One pattern copies the board and takes the other variables' zeros from its end.
            let mut copy @ [.., mut cursor, mut window, mut random, mut mix] = board;

            // Three sweeps of 17 steps. In each row a sweep closes the first gap or makes the
            // first merge, so a merged tile can merge again.
            for step in 0..52 {
                let near = cursor;
                // The shift is 0, 2, 4 or 6 modulo 8, for `a`, `w`, `d` or `s`.
                cursor = (step << {@ (key & 6) * 3 @| key / 2 % 6 * 2 @}) % 17;
                // The left side is 0 where `near` is empty or equals its neighbour, and else at
                // least 4. The right side is 0 where the pair spans two rows, and else at most 3.
                if board[near] & !board[cursor] < !step % 17 % 4 {
                    board[near] += board[cursor];
                    board[cursor] = 0;
                }
            }

            if copy != board {
                // The new number overwrites the oldest, and is one limb longer.
                limbs.push(0);
                cursor = limbs.len();
                for limb in &mut limbs {
                    cursor -= 1;
                    if cursor % 4 < 1 {
                        // `limb` is of the oldest number x, and `mix` holds the limb of the newest,
                        // w, that is one place higher. The top 28 bits of `window` are the next
                        // limb of w ^ w >> 19 ^ t ^ t >> 8, where t is x ^ x << 11. Its other bits
                        // carry into the limbs that follow.
                        mix ^= *limb;
                        window = window << 28 ^ mix ^ mix << 19 ^ *limb << 8 ^ *limb << 11;
                        *limb = window >> 36;
                        // Every count of empty cells divides 360360.
                        random = random % 360360 << 28 | *limb;
                    }
                    mix = *limb << 17;
                }

                // The order of a CPython set, without its hashes. With four or more empty cells the
                // set has 32 slots and no two cells collide: the order is that of the first 16
                // letters. With two or three it has 8 slots and they do collide, but each of the
                // 60 such sets that a move can leave is in the order of one of the three
                // listings. The last 32 letters were annealed until `mix` picks the right one.
                //
                // A letter's low six bits are row, column, row. The low four are a cell
                // transposed, as `a` and `d` need, and two bits up is the cell itself.
                for letter in b"DYf@wULbsnH?jQ{]{?QnbwHUYLfs]jD@wbDQYnU{]?HLj@sf" {
                    // Every cell is written to the list, but only an empty one stays: no power of
                    // two is a multiple of 3. The last loop left `cursor` at 0.
                    copy[cursor] = (letter >> (key & 2)) as usize % 16 + 1;
                    cursor += {@ 1 >> board[copy[cursor]] % 3 @| 1 / (board[copy[cursor]] + 1) @};
                    // The low 17 bits of `mix` began as 0, and become a hash of the set.
                    mix += cursor;
                }
                // Each empty cell is listed three times.
                cursor /= 3;
                // The hash picks a listing. A large set takes the first, as `3 / cursor` is 0.
                board[copy[random % cursor + (3 / cursor * mix % 8 + 5) / 6 * cursor]] =
                    4 << random % 2;
            }

            for cell in 1..17 {
                // The precision takes nothing of the string within a row, the newlines at its end,
                // and the prompt too after the last.
                //@ choose
                // The tab is padding, to a width of one more than the digits and at most 4.
                print!(
                    "{:\t>3$}{:.*}",
                    board[cell] / 2 % 10000,
                    2 + cell / 16 >> cell % 4 * 2,
                    "\n\n?",
                    4 - 199 / (board[cell] + 70)
                );
                //@ or
                // A precision of 0 cuts the tab off.
                print!(
                    "{:.*}{}{:.*}",
                    1999 / (board[cell] + 1),
                    "\t",
                    board[cell] / 2 % 10000,
                    2 + cell / 16 >> cell % 4 * 2,
                    "\n\n?"
                );
                //@ end
            }
        }
    }
}
