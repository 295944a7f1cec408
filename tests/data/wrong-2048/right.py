"""A correct 2048. Each entry of faults.toml breaks it in one small way."""

import sys

ROWS = [[4 * row + column for column in range(4)] for row in range(4)]
COLUMNS = [[4 * row + column for row in range(4)] for column in range(4)]
# The cells of each line, starting at the wall that its tiles move to.
LINES = {
    "w": COLUMNS,
    "a": ROWS,
    "s": [column[::-1] for column in COLUMNS],
    "d": [row[::-1] for row in ROWS],
}


def slide(line: list[int]) -> tuple[list[int], int]:
    tiles = [tile for tile in line if tile]
    slid: list[int] = []
    points = 0
    while tiles:
        tile = tiles.pop(0)
        if tiles and tiles[0] == tile:
            tile += tiles.pop(0)
            points += tile
        slid.append(tile)
    return slid + [0] * (4 - len(slid)), points


def move(board: list[int], key: str) -> tuple[list[int], int]:
    moved = board[:]
    gained = 0
    for cells in LINES[key]:
        line, points = slide([board[cell] for cell in cells])
        gained += points
        for cell, tile in zip(cells, line):
            moved[cell] = tile
    return moved, gained


def spawn(board: list[int], state: int) -> int:
    state = state * 48271 % 2147483647
    empty = [cell for cell in range(16) if not board[cell]]
    board[empty[state // 10 % len(empty)]] = 4 if state % 10 == 0 else 2
    return state


def is_stuck(board: list[int]) -> bool:
    lines = ROWS + COLUMNS
    neighbours = [(line[i], line[i + 1]) for line in lines for i in range(3)]
    return all(board) and all(board[a] != board[b] for a, b in neighbours)


def main() -> None:
    state = int(input())
    board = [0] * 16
    score = 0
    state = spawn(board, spawn(board, state))
    while True:
        frame = ["".join(f"{board[cell]:5}" for cell in row) for row in ROWS]
        print(*frame, score, sep="\n", flush=True)
        if 2048 in board:
            print("WIN")
            break
        if is_stuck(board):
            print("LOSE")
            return
        key = sys.stdin.readline().strip()
        if not key:
            return
        moved, gained = move(board, key)
        score += gained
        if moved != board:
            state = spawn(moved, state)
        board = moved


main()
