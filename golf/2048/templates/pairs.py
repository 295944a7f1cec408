# 2048 as one rule on pairs of neighbouring cells. docs/shortest-2048.md walks through it.
#
# The board is 16 cells in reading order, then the score. The score carries an extra 0.1, so it
# never equals 0, 2048 or a tile, and "%d" prints it without the fraction.

# `moved` gives the board after a move in which tiles travel `step` places along the list. With
# cells numbered from 1, multiplying by 4 modulo 17 turns the board by a quarter, so one run of
# ticks, times `step`, visits the 12 pairs for any direction. One test serves to slide and to merge:
# it reads "equal to its neighbour" when `merging` is true, and "empty" when it is not.
#@ choose move
def moved(step, tick=191):
    # Recursion is the loop. `-tick * board` is empty until the tick is -1, so the ticks run
    # upwards from there as the calls return. Unpacking makes the copy.
    *cells, score = -tick * board or moved(step, tick - 4)
    # 3 to 47 in fours are the cells that can give a tile, nearest the wall first. `% -17` makes
    # their numbers indexes from the end.
    far = tick % 48 * step % -17
    # Four passes: slide, slide, merge, slide.
    merging = tick // 48 == 2
    # A failed test moves 0, which keeps the function on one line.
    load = cells[far]
    load *= merging * load == cells[far + step]
    cells[far + step] += load
    cells[far] -= load
    return *cells, score + merging * load * 2
#@ or
def moved(step{@schedule: , tick=600 @| @}):
    *cells, = board
    # 4 to 48 in fours are the cells that can take a tile. 0 gives the score, which matches nothing.
    #@ choose schedule
    # The ticks go round the cells again and again. Every eleventh merges, which reaches each cell
    # once, nearest the wall first, with enough slides between to close the gaps.
    while tick := tick - 4:
        near = tick % 52 * step % 17 - 1
        merging = tick % 11 < 1
    #@ or
    for tick in range(52):
        near = tick % 13 * 4 * step % 17 - 1
        merging = 25 < tick < 39
    #@ end
        #@ choose
        load = cells[near - step]
        load *= merging * load == cells[near]
        cells[16] += merging * load * 2
        cells[near] += load
        cells[near - step] -= load
        #@ or
        if merging * cells[near - step] == cells[near]:
            cells[near] += cells[near - step]
            cells[near - step] = 0
            cells[16] += merging * cells[near]
        #@ end
    return *cells,
#@ end


state = int(input())
spawns = 2
board = *[0] * 16, 0.1

# In a spawn, `~-` subtracts 1 without brackets. `countdown` drops by 10 at each empty cell, and its
# complement modulo 10 times their number is below 10 at the chosen cell alone: 9 if the tile is
# a 4. 767 shifted by that is 1 for 9, one less than a multiple of 3 for 0 to 8, and 0 from 10 on,
# which `* 4 % 6` turns into 4, 2 and 0.
#
# The game is lost when moves right and down both leave no 0. The key's first formula takes
# a, w, d, s to -1, -4, 1, 4. The second gives 16, 13, 1, 4, which is the same to a list of 17.
#@ choose
# `exec` repeats the spawn inside an expression, so the turn fits in the loop's test. Both calls
# give None, which leaves the chain of comparisons with the value of its last link. False equals 0,
# and True equals 1, which is on no board: one `in` stops the loop for either ending.
while (
    won := exec(
        "countdown = state = state * 48271 % ~-2 ** 31;"
        "board = *["
        "    tile or (767 >> ~(countdown := countdown - 10) % (10 * board.count(0))) * 4 % 6"
        "    for tile in board"
        "],;" * spawns
    )
    == print((("%5d" * 4 + "\n") * 4 + "%d") % board)
    != 2048
    in board
) in moved(1) + moved(4):
    spawns = board != (board := moved({@move: 4 - 199 % ord(input()) % 12 @| 5965 % ord(input()) & 29 @}))
#@ choose
print(won * "WIN" or "LOSE")
#@ or
# The two words, interleaved.
print("LWOISNE"[won::2])
#@ end
#@ or
while 1:
    while spawns:
        spawns -= 1
        countdown = state = state * 48271 % ~-2 ** 31
        board = *[
            tile or (767 >> ~(countdown := countdown - 10) % (10 * board.count(0))) * 4 % 6
            for tile in board
        ],
    print((("%5d" * 4 + "\n") * 4 + "%d") % board)
    # `print` gives None. Comparing with it, or negating it, ends the game with a crash.
    2048 in board > print("WIN")
    {@ 0 in moved(1) + moved(4) or -print("LOSE") @| all(moved(1) + moved(4)) > 0 > print("LOSE") @}
    spawns = board != (board := moved({@move: 4 - 199 % ord(input()) % 12 @| 5965 % ord(input()) & 29 @}))
#@ end
