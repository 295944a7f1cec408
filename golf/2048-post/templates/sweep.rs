// The post's game as sweeps over neighbouring cells, modulo 17.
//
// Number the cells 1 to 16 in reading order. Multiplying a cell's number by 4 modulo 17 turns the
// board a quarter, so one loop slides the tiles in every direction. A cell's index is one less than
// its number. Tiles are held doubled, which makes the smallest 4 and leaves the two low bits free
// for a comparison below.

use std::io::*;

fn main() {
    // The board is long enough for a copy of it to hold the list of empty cells.
    //
    // `limbs` is the generator: its four numbers in limbs of 28 bits, interleaved, the highest
    // limbs first. Counted back from the end, every fourth limb belongs to the same number.
    let (mut board, mut limbs) = ([0; 49], vec![123456789, 362436069, 521288629, 88675123]);
    board[10] = 4;
    loop {
        print!("?");
        stdout().flush();
        // One pattern copies the board and takes the other variables' zeros from its end.
        let (line, mut copy @ [.., mut cursor, mut window, mut random, mut newest]) =
            (&mut [0; 2], board);
        // A letter and its line break.
        stdin().read(line);

        // Three sweeps of 17 steps. In each row a sweep closes the first gap or makes the first
        // merge, so a merged tile can merge again. `cursor` is the cell of the step before.
        for step in 0..51 {
            // The shift is 0, 2, 4 or 6 modulo 8, for `a`, `w`, `d` or `s`. When the input runs out
            // it divides by zero. `!(!step << shift)` is `(step + 1 << shift) - 1`.
            // `window` is borrowed for the farther cell: `% 16` makes it 0 again at the last step,
            // which is off the board and moves nothing.
            window = !(!step << 194 % line[0] % 41) % 17 % 16;
            // The left side is 0 where the nearer cell is empty or equals its neighbour, and else
            // at least 4. The right side is 0 where the pair spans two rows, and else at most 3.
            if board[cursor] & !board[window] < step % 17 % 4 {
                board[cursor] += board[window];
                board[window] = 0;
            }
            cursor = window;
        }

        if copy != board {
            // The new number overwrites the oldest, and is one limb longer.
            limbs.push(0);
            cursor = limbs.len();
            for limb in &mut limbs {
                cursor -= 1;
                if cursor % 4 < 1 {
                    // `limb` is of the oldest number x, and becomes that of t = x ^ x << 11. `newest`
                    // is the limb of w that is one place higher. The top 28 bits of `window` are the
                    // next limb of w >> 19 ^ t ^ t >> 8. Its other bits carry into those that follow.
                    *limb ^= *limb << 11;
                    window = window << 28 ^ newest << 17 ^ *limb ^ *limb << 8;
                    *limb = window >> 36 ^ newest;
                    // Every count of empty cells divides 360360.
                    random = random % 360360 << 28 | *limb;
                }
                newest = *limb;
            }

            // The order of a CPython set, without its hashes. With four or more empty cells the
            // set has 32 slots and no two cells collide: the order is that of the last 16
            // letters. With two or three it has 8 slots and they do collide, but each of the
            // 60 such sets that a move can leave is in the order of one of the three
            // listings. The first 32 letters were annealed until a hash picks the right one.
            //
            // A letter's low six bits are row, column, row. The low four are a cell
            // transposed, as `a` and `d` need, and two bits up is the cell itself.
            for letter in b"{?QnbwHUYLfs]jD@wbDQYnU{]?HLj@sfDYf@wULbsnH?jQ{]" {
                // Every cell is written to the list, but only an empty one stays: no power of
                // two is a multiple of 3. The last loop left `cursor` at 0.
                copy[cursor] = (letter >> (line[0] & 2) & 15) as _;
                cursor += {@ 1 >> board[copy[cursor]] % 3 @| 1 / (board[copy[cursor]] + 1) @};
                // The low 17 bits of `window` began as 0, and become a hash of the set.
                window -= cursor;
            }
            // Each empty cell is listed three times.
            cursor /= 3;
            // The hash picks a listing. A large set takes the last, as `3 / cursor` is 0.
            board[copy[random % cursor + (2 >> 3 / cursor % 2 * window % 8) * cursor]] =
                4 << random % 2;
        }

        for cell in 0..16 {
            // The tab is padding, to a width of one more than the digits and at most 4. The
            // precision takes nothing of the newlines, except at the end of a row.
            print!(
                "{:\t>3$}{:.*}",
                board[cell] / 2 % 10000,
                cell % 4 / 3 * 2,
                "\n\n",
                4 - 199 / (board[cell] + 70)
            );
        }
    }
}
