# 2048 as one rule on pairs of neighbouring cells. docs/shortest-2048.md walks through it.
#
# The board is 16 cells in reading order, then the score. The score carries an extra 0.1, so it
# never equals 0, 2048 or a tile, and "%d" prints it without the fraction.


def moved(step):
    """The board after a move. A tile travels `step` places in the list, modulo 17."""
    *cells, = board
    # Four passes of 13 ticks: slide, slide, merge, slide.
    for tick in range(52):
        # With cells numbered from 1, multiplying by 4 modulo 17 turns the board by a quarter. So
        # 1 to 12, turned to face the move, are the cells that can take a tile, wall first. 0 gives
        # the score, which matches nothing.
        # The first factor is 1 in the merging pass, where the test reads "equal to its neighbour",
        # and 0 in the others, where it reads "empty".
        if tick % 39 // 26 * cells[(near := tick % 13 * 4 * step % 17 - 1) - step] == cells[near]:
            # A slide fills an empty cell, and so scores nothing.
            cells[16] += cells[near] * 2
            cells[near] += cells[near - step]
            cells[near - step] = 0
    return *cells,


state = int(input())
spawns = 2
board = *[0] * 16, 0.1
FRAME = ("%5d" * 4 + "\n") * 4 + "%d"

# A spawn. `~-` subtracts 1 without brackets. `countdown` drops by 10 at each empty cell, and its
# complement modulo 10 times their number is below 10 at the chosen cell alone: 9 if the tile is
# a 4. 767 shifted by that is 1 for 9, one less than a multiple of 3 for 0 to 8, and 0 from 10 on,
# which `* 4 % 6` turns into 4, 2 and 0.
#@ choose
# `exec` repeats the spawn inside an expression, so the whole turn fits in the loop's test. Both
# calls give None, which leaves the chain of comparisons with the value of its last link.
# False equals 0, which a move left or up leaves on the board unless the game is lost. True equals
# 1, which is on no board.
while (
    won := exec(
        "countdown = state = state * 48271 % ~-2 ** 31;"
        "board = *["
        "    tile or (767 >> ~(countdown := countdown - 10) % (10 * board.count(0))) * 4 % 6"
        "    for tile in board"
        "],;" * spawns
    )
    == print(FRAME % board)
    != 2048
    in board
) in moved(1) + moved(4):
    # The formula takes a, w, d, s to 16, 13, 1, 4, which are -1, -4, 1, 4 modulo 17.
    spawns = board != (board := moved(5965 % ord(input()) & 29))
# The two words, interleaved.
print("LWOISNE"[won::2])
#@ or
while 1:
    while spawns:
        spawns -= 1
        countdown = state = state * 48271 % ~-2 ** 31
        board = *[
            tile or (767 >> ~(countdown := countdown - 10) % (10 * board.count(0))) * 4 % 6
            for tile in board
        ],
    print(FRAME % board)
    # Comparing with None, or negating it, ends the game with a crash.
    2048 in board > print("WIN")
    0 in moved(1) + moved(4) or -print("LOSE")
    spawns = board != (board := moved(5965 % ord(input()) & 29))
#@ end
