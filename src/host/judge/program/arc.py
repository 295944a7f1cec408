"""Imports `task.py` once and calls its `p` on each grid, one JSON line in and out."""

import json
import os
import sys


def main() -> None:
    grids = sys.stdin.readlines()
    results = os.fdopen(os.dup(1), "w")
    # What the solution prints is not its answer.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.dont_write_bytecode = True
    solve = __import__("task").p
    for grid in grids:
        result = json.dumps(solve(json.loads(grid)), separators=(",", ":"))
        print(result, file=results, flush=True)


main()
