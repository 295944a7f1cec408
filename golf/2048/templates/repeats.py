# 2048 for `--pack deflate`, where a repeat of any length costs about three bytes and each distinct
# character costs too. So nothing is named that can be said again: the spawn stands twice and the
# move three times, and the copies must stay alike. The move is that of pairs.py.
# `slot` names both the list of empty cells and every counter, which saves a letter.

*board, score = 17 * [0]
state = int(input())
# The first spawn. Listing each empty cell ten times does the division by 10, and shares
# `range(160)` with the move. `% -10 // 10` is 0 for a multiple of 10 and -1 for the rest.
state = state * 48271 % (2 ** 31 - 1)
#@ choose spawn
slot = [slot // 10 for slot in range(160) if board[slot // 10] == 0]
board[slot[state % len(slot)]] = state % -10 // 10 * 2 + 4
#@ or
slot = [slot for slot in range(16) if board[slot] == 0]
board[slot[state // 10 % len(slot)]] = state % -10 // 10 * 2 + 4
#@ end
while {@ state @| 1 @}:
    state = state * 48271 % (2 ** 31 - 1)
    #@ choose spawn
    slot = [slot // 10 for slot in range(160) if board[slot // 10] == 0]
    board[slot[state % len(slot)]] = state % -10 // 10 * 2 + 4
    #@ or
    slot = [slot for slot in range(16) if board[slot] == 0]
    board[slot[state // 10 % len(slot)]] = state % -10 // 10 * 2 + 4
    #@ end
    # Turns go on without a spawn until one changes something.
    saved = *board, score
    while saved == (*board, score):
        # `%i` and `%r` print a number as `%d` does, with a letter that is in use already.
        #@ choose
        print("%5i%5i%5i%5i\n%5i%5i%5i%5i\n%5i%5i%5i%5i\n%5i%5i%5i%5i\n%i" % saved)
        #@ or
        print("%5r%5r%5r%5r\n%5r%5r%5r%5r\n%5r%5r%5r%5r\n%5r%5r%5r%5r\n%r" % saved)
        #@ end
        # `print` gives None, and comparing with that ends the game with a crash.
        2048 in board < print("WIN")

        # Try a move up and a move right. The game is lost if they leave no empty cell.
        # Counted from 1, cell n has cell n + 4 below it, and `turn` rotates both modulo 17. The
        # loop passes over the 12 pairs 13 times. One pass merges, and the others slide.
        turn = {@first: 1 @| 4 @}
        for slot in range(160):
            if board[(5 + slot % 12) * turn % -17] * (slot // 12 == {@pass: 5 @| 2 @}) == board[(1 + slot % 12) * turn % -17]:
                score += board[(1 + slot % 12) * turn % -17] * 2
                board[(1 + slot % 12) * turn % -17] += board[(5 + slot % 12) * turn % -17]
                board[(5 + slot % 12) * turn % -17] = 0
        turn = {@first: 4 @| 1 @}
        for slot in range(160):
            if board[(5 + slot % 12) * turn % -17] * (slot // 12 == {@pass: 5 @| 2 @}) == board[(1 + slot % 12) * turn % -17]:
                score += board[(1 + slot % 12) * turn % -17] * 2
                board[(1 + slot % 12) * turn % -17] += board[(5 + slot % 12) * turn % -17]
                board[(5 + slot % 12) * turn % -17] = 0
        0 not in board < print("LOSE")

        # Undo them and make the real move. The formula takes w, d, s, a to 1, 4, -1, -4 modulo 17.
        *board, score = saved
        turn = 405621 % ord(input())
        for slot in range(160):
            if board[(5 + slot % 12) * turn % -17] * (slot // 12 == {@pass: 5 @| 2 @}) == board[(1 + slot % 12) * turn % -17]:
                score += board[(1 + slot % 12) * turn % -17] * 2
                board[(1 + slot % 12) * turn % -17] += board[(5 + slot % 12) * turn % -17]
                board[(5 + slot % 12) * turn % -17] = 0
