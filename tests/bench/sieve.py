"""Judges the same mutants of championship solutions by the search's worker and by a plain loop."""

import argparse
import json
import random
import signal
import socket
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

WORKER = Path(__file__).resolve().parents[2] / "src/host/sieve/sift.py"
MUTANTS = 1600
BATCH = 160
CASES = 10
SECONDS = 0.02
ROUNDS = 3
PASSED = -1

Case = dict[str, list[list[int]]]


def mutants(source: str) -> list[str]:
    """Each has one character changed or deleted, and compiles, as a search's candidates do."""
    chance, found = random.Random(0), list[str]()
    while len(found) < MUTANTS:
        at, new = chance.randrange(len(source)), chance.choice([*source, ""])
        mutant = source[:at] + new + source[at + 1 :]
        try:
            compile(mutant, "", "exec")
        except SyntaxError:
            continue
        found.append(mutant)
    return found


def give_up(*_: object) -> None:
    raise TimeoutError


def plain_loop(codes: list[str], cases: list[Case]) -> int:
    """How many pass. The last failing case goes first, and nothing is confined."""
    signal.signal(signal.SIGPROF, give_up)
    cases, passed = cases[:], 0
    for code in codes:
        names: dict[str, Any] = {}
        for place, case in enumerate(cases):
            signal.setitimer(signal.ITIMER_PROF, SECONDS)
            try:
                if not names:
                    exec(code, names)  # noqa: S102
                result = names["p"]([row[:] for row in case["input"]])
                is_right = [list(row) for row in result] == case["output"]
            except Exception:  # noqa: BLE001
                is_right = False
            signal.setitimer(signal.ITIMER_PROF, 0)
            if not is_right:
                cases.insert(0, cases.pop(place))
                break
        else:
            passed += 1
    return passed


@contextmanager
def worker(cases: list[Case]) -> Iterator[Callable[[list[str]], int]]:
    """A warm worker that knows the cases, as a function that tells how many pass."""
    ours, theirs = socket.socketpair()
    command = ["sh", "-c", 'exec "$@" 3<&0', "sh", sys.executable, "-B", str(WORKER)]
    with tempfile.TemporaryDirectory() as folder, theirs, ours.makefile("rw") as line:
        Path(folder, "reference").touch()
        process = subprocess.Popen([*command, "arc"], cwd=folder, stdin=theirs.fileno())

        def ask(codes: list[str], new: list[Any]) -> int:
            order = list(range(len(cases)))
            request = {"cases": new, "codes": codes, "order": order, "patience": 1}
            print(json.dumps(request), file=line, flush=True)
            verdicts: list[int] = json.loads(line.readline())
            return verdicts.count(PASSED)

        def judge(codes: list[str]) -> int:
            starts = range(0, len(codes), BATCH)
            return sum(ask(codes[at : at + BATCH], []) for at in starts)

        known: list[Any] = [
            [at, json.dumps(it["input"]), [], json.dumps(it["output"]), None, SECONDS]
            for at, it in enumerate(cases)
        ]
        ask([], known)
        yield judge
        process.terminate()
        process.wait()


def rate(judge: Callable[[list[str]], int], codes: list[str]) -> int:
    began = time.perf_counter()
    judge(codes)
    return round(len(codes) / (time.perf_counter() - began))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path, help="a folder of taskNNN.json")
    parser.add_argument("solutions", nargs="+", type=Path)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    print("program\tloop/s\tworker/s\tratio")
    for solution in args.solutions:
        task = json.loads((args.tasks / f"{solution.stem}.json").read_text())
        cases = [case for group in task.values() for case in group][:CASES]
        codes = mutants(solution.read_text("latin-1"))
        with worker(cases) as sift:
            judges: list[Callable[[list[str]], int]] = [
                partial(plain_loop, cases=cases),
                sift,
            ]
            rounds = [[rate(it, codes) for it in judges] for _ in range(ROUNDS)]
        loop, ours = map(max, zip(*rounds))
        print(solution.name, loop, ours, f"{ours / loop:.2f}", sep="\t", flush=True)


if __name__ == "__main__":
    main()
