// 2048 as sweeps over neighbouring cells, modulo 17.
//
// The cells are 1 to 16 in reading order. Multiplying a cell's number by 4 modulo 17 turns the
// board a quarter, so one loop slides the tiles in every direction. Tiles are held doubled, which
// makes the smallest 4 and leaves the two low bits free for a comparison below.
fn main() {
    // One pattern declares the board and takes the other variables' zeros from it.
    // Once a line is played, `state` is 0 for a win, 1 for a loss and 2 while play goes on.
    let mut board @ [mut random, mut score, mut state, mut cursor, ..] = [0; 17];
    for line in std::io::stdin().lines().flatten() {
        // Only the first line is a number, so only there does the closure run.
        line.parse().map(|seed| random = seed);

        // Six quarter turns. Of the first four, the one that the key names moves tiles. The last
        // two only look for a move, along the rows and along the columns. They start from 0, unless
        // the game is over.
        for turn in state..6 {
            let before @ mut empties = board;

            // Four sweeps of 17 steps. The first two close gaps, the third merges, and the last
            // closes the gaps that merging left.
            for step in 0..69 {
                // `cursor` is the cell of the step before, which is nearer to the wall.
                let far = (step << 2 * turn) % 17;
                // The left side is 0 where the nearer cell is empty, or in the third sweep where it
                // equals its neighbour, and else at least 4. The right side is 0 where the pair
                // spans two rows, and else at most 3. The block runs for any pair that could move.
                if board[cursor] ^ step % 51 / 34 * board[far] < !step % 17 % 4 && {
                    state = 2;
                    {@ line == "awds  "[turn..=turn] @| "awds".find(&line) == Some(turn) @}
                } {
                    // One doubled tile is what the merge scores; a slide adds 0.
                    score += board[cursor];
                    board[cursor] += board[far];
                    board[far] = 0;
                }
                cursor = far;
            }

            // The last step left `cursor` at 0, so now it counts the empty cells.
            for cell in 1..17 {
                // First, since a block needs no semicolon after it.
                if turn > 4 {
                    //@ choose
                    // The precision cuts the newline off, except after every fourth cell.
                    print!("{:5}{:.*}", board[cell] / 2, 1 >> cell % 4, "\n");
                    //@ or
                    print!("{:5}{}", board[cell] / 2, &"\n"[..1 >> cell % 4]);
                    //@ end
                }
                // Every cell is written to the list, but only an empty one stays: no power of two
                // is a multiple of 3.
                empties[cursor] = cell;
                cursor += {@ 1 >> board[cell] % 3 @| 1 / (board[cell] + 1) @};
                // The divisor is 1 for a doubled 2048, and more than 2 for every other cell.
                state %= {@ !board[cell] % 26 @| 4097 - board[cell] @};
            }

            // Fewer than two tiles: these are the two spawns that start the game.
            if before != board || cursor > 14 {
                // `!0 >> 33` is 2147483647 in 64 bits.
                random = random * 48271 % {@ (!0 >> 33) @| 2147483647 @};
                // Filling the last empty cell loses, unless a later turn finds a move.
                state = cursor;
                board[empties[random / 10 % cursor]] = 4 << (1 >> random % 10);
            }
        }

        //@ choose
        print!("{score}\n{}", ["WIN\n", "LOSE\n", ""][state]);
        //@ or
        println!("{score}{}", ["\nWIN", "\nLOSE", ""][state]);
        //@ end

        // This overflows after a win or a loss, which ends the game. Without overflow checks the
        // next line gets no turns, and panics at the index above before anything is printed.
        state -= 2;
    }
}
