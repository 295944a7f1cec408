# The post's game as one rule on pairs of neighbouring cells, on a flat board in reading order.

tick, *board = [0] * 17
board[10] = 2
# The four words of xorshift128, oldest first.
*older, newest = 123456789, 362436069, 521288629, 88675123

# The formula takes a, w, d, s to -1, -4, 1, 4: how far a tile travels in the list.
while step := 4 - 199 % ord(input("?")) % 12:
    # Three passes over 12 pairs. The loop variable keeps a copy of the board as it was.
    for before in [board * 1] * 36:
        # With cells numbered from 1, multiplying by 4 modulo 17 turns the board by a quarter. So
        # 1 to 12, turned to face the move, are the cells that can take a tile, wall first. `tick`
        # runs through 4 times those, and `% -17` gives an index from the end.
        # Tiles have one bit each, so the test reads "empty, or equal to its neighbour". Nothing
        # stops a merged tile from merging again, as in the post.
        if ~board[(near := (tick := tick % 48 + 4) * step % -17) - step] & board[near] < 1:
            board[near] += board[near - step]
            board[near - step] = 0
    if board != before:
        oldest, *older = *older, newest
        oldest ^= oldest << 11
        newest ^= newest >> 19 ^ oldest ^ oldest >> 8
        # The empty cells by the post's coordinates, which are swapped when `step` is odd.
        empty = {
            (cell // 4, cell % 4)[:: step % -2 | 1]: cell for cell in range(16) if board[cell] < 1
        }
        # The post's set holds a 0 somewhere among the sorted coordinates. Putting it in first
        # leaves the others in the same order on every board, and keeps it at index 0.
        board[empty[[*{0, *sorted(empty)}][newest % len(empty) + 1]]] = 2 << newest % 2
    for tile in board:
        # Every fourth step of 6 reaches a multiple of 8, and all sixteen a multiple of 48.
        tick += 6
        print(end=f"\t{tile}"[-4:] + "\n\n"[tick % 8 :])
