# The post's game as one rule on pairs of neighbouring cells, on a flat board in reading order.

board = [0] * 16
board[10] = 2
# The four words of xorshift128, oldest first. `tick` must be 3 modulo 4, and the last word is.
older = 123456789, 362436069, 521288629
newest = tick = 88675123

# The formula takes a, w, d, s to -1, -4, 1, 4: how far a tile travels along the list.
while step := 4 - 199 % ord(input("?")) % 12:
    # Four passes over the 12 pairs, from the wall. Three would do, but the first move starts in
    # the middle of one. The loop variable keeps a copy of the board as it was.
    for before in [board * 1] * 48:
        # With cells numbered from 1, multiplying by 4 modulo 17 turns the board by a quarter. So
        # 3 to 47 in fours, times `step`, are the cells that can give a tile. `% -17` makes their
        # numbers indexes from the end.
        far = tick % 48 * step % -17
        tick += 4
        # A tile moves into an empty cell or an equal tile. Nothing stops a merged tile from merging
        # again, as in the post. Tiles have one bit each, so masks can compare them.
        #@ choose
        accepted = board[far + step] or -1
        board[far + step] += accepted & board[far]
        board[far] &= ~accepted
        #@ or
        load = board[far] & (board[far + step] or -1)
        board[far + step] += load
        board[far] -= load
        #@ or
        if ~board[far] & board[far + step] < 1:
            board[far + step] += board[far]
            board[far] = 0
        #@ end
    if board != before:
        oldest, *older = *older, newest
        oldest ^= oldest << 11
        newest ^= newest >> 19 ^ oldest ^ oldest >> 8
        # The post's set holds the empty cells' coordinates, added in sorted order, and a 0 among
        # them. Adding the 0 first leaves the others in the same order on every board, and keeps
        # the 0 at index 0. Coordinates are swapped for left and right, when `step` is odd.
        #@ choose
        # `step % -2 | 1` is -1 for an odd step and 1 for an even one.
        empty = {
            (cell // 4, cell % 4)[:: step % -2 | 1]: cell for cell in range(16) if board[cell] < 1
        }
        board[empty[[*{0, *sorted(empty)}][newest % len(empty) + 1]]] = 2 << newest % 2
        #@ or
        # Transposes the index, and so needs no sort: times 17 repeats its four bits, and a shift
        # by two swaps their halves. A set makes room ahead for a dict, but not for a list.
        empty = {
            (place // 4, place % 4): cell
            for place in range(16)
            if board[(cell := place * 17 >> step % 2 * 2 & 15)] < 1
        }
        board[empty[[*{0, *[*empty]}][newest % len(empty) + 1]]] = 2 << newest % 2
        #@ end
    for tile in board:
        # 4, 1, 2, 3, of which only 3 leaves a remainder from 8: two newlines. It ends on 3, where
        # the next move's first pass starts.
        tick = tick % 4 + 1
        print(end=f"\t{tile}"[-4:] + 8 % tick * "\n")
