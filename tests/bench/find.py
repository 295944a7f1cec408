"""Times `golf find` beside lynn/pysearch in one run, and prints the ratios.

    python3 tests/bench/find.py target/release/golf --peer 'sh prepare.sh'

pysearch is compiled for each question. So the peer is a command that is given the values of `n`,
the goal and the greatest length, and prints the path of each build that is worth timing. The
fastest of them counts, up to the moment when it prints an answer that is right in Python.
"""

from __future__ import annotations

import argparse
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple


class Table(NamedTuple):
    name: str
    inputs: Sequence[int]
    goal: Sequence[int]


TABLES = [
    Table("pysearch's example", b"pysea", [1, 2, 3, 4, 5]),
    Table("2048 keys", b"wasd", [-4, -1, 4, 1]),
    Table("vi keys", b"hjkl", [-1, 9, -9, 1]),
    Table("arrows", b"^>v<", [-10, 1, 10, -1]),
    Table("vowels", b"aeiou", [4, 3, 1, 0, 7]),
    Table("chess pieces", b"PNBRQK", [1, 3, 3, 5, 9, 0]),
    Table("notes", b"CDEFGAB", [0, 2, 4, 5, 7, 9, 11]),
    Table("brackets", b"()[]{}", [1, -1, 2, -2, 3, -3]),
    Table("holes in digits", range(10), [1, 0, 0, 0, 1, 0, 1, 0, 2, 1]),
    Table("digits of pi", range(1, 7), [3, 1, 4, 1, 5, 9]),
    Table("coins", range(1, 6), [1, 5, 10, 25, 50]),
    Table("Roman digits", b"IVXLCDM", [0, 1, 2, 3, 4, 5, 6]),
]
# No formula of 11 bytes gives this, so both tools have to try them all.
HOPELESS = Table("hopeless", b"pysea", [38, 7, 91, 64, 15])
FORMULAS = [
    Table("4-199%n%12", b"wasd", [-4, -1, 4, 1]),
    Table("n**10%95%18^4", [1, 2, 3, 4, 5, 6, 8, 9], [5, 6, 4, 3, 1, 2, 9, 8]),
]
# The peer's default.
SAME_LITERALS = ["--max-literal", "40"]
LONGEST = 13


class Run(NamedTuple):
    answer: str | None
    seconds: float
    cpu_seconds: float
    mebibytes: float

    def __str__(self) -> str:
        answer = f"`{self.answer}`".replace("|", "\\|") if self.answer else "none"
        return f"{answer} | {self.seconds:.2f} | {self.cpu_seconds:.2f}"


def listed(values: Sequence[int]) -> str:
    return ",".join(map(str, values))


def is_right(line: str, table: Table) -> bool:
    try:
        return [eval(line, {"n": n}) for n in table.inputs] == list(table.goal)
    except (ArithmeticError, NameError, SyntaxError, TypeError, ValueError):
        return False


def run(command: list[str], is_answer: Callable[[str], bool], stop: bool) -> Run:
    started = time.perf_counter()
    process = subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    assert process.stdout
    lines = (line.decode().rstrip("\n") for line in process.stdout)
    answer = next(filter(is_answer, lines), None)
    if stop and answer:
        os.kill(process.pid, 9)
    _, _, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    return Run(answer, seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def ours(golf: str, table: Table, *flags: str) -> Run:
    question = ["--var", f"n={listed(table.inputs)}", "--goal", listed(table.goal)]
    command = [
        golf,
        "find",
        "--python",
        sys.executable,
        *([] if "--for" in flags else ["--for", "10m"]),
        *question,
        *flags,
    ]
    return run(command, lambda line: is_right(line, table), stop=False)


def theirs(peer: str, table: Table, length: int) -> list[Run]:
    command = [
        *shlex.split(peer),
        listed(table.inputs),
        listed(table.goal),
        str(length),
    ]
    builds = subprocess.run(
        command, stdout=subprocess.PIPE, text=True, check=True
    ).stdout
    return [
        run([build], lambda line: is_right(line, table), stop=True)
        for build in builds.splitlines()
    ]


def their_shortest(peer: str, table: Table, least: int) -> Run:
    """Only the run at the right length counts, as if that had been known."""
    for length in range(least, LONGEST + 1):
        runs = theirs(peer, table, length)
        best = min(runs, key=lambda run: (run.answer is None, run.cpu_seconds))
        if best.answer:
            break
    return best


def shortest_answers(golf: str, peer: str) -> None:
    print(
        "| Table | pysearch | s | CPU s | Same literals | s | CPU s | Default | s | CPU s |"
    )
    print("| --- " + "| --- | ---: | ---: " * 3 + "|")
    rows = []
    for table in TABLES:
        same = ours(golf, table, *SAME_LITERALS, "--max-length", str(LONGEST))
        default = ours(golf, table, "--max-length", str(LONGEST))
        row = [
            their_shortest(peer, table, len(same.answer or " " * LONGEST)),
            same,
            default,
        ]
        print(f"| {table.name} |", " | ".join(map(str, row)), "|", flush=True)
        lengths = [len(run.answer) if run.answer else LONGEST + 1 for run in row]
        if max(lengths) > lengths[0]:
            sys.exit("that answer is longer than the peer's")
        rows.append(row)
    totals = [
        Run(
            None,
            sum(run.seconds for run in runs),
            sum(run.cpu_seconds for run in runs),
            0,
        )
        for runs in zip(*rows)
    ]
    print(
        "| Total |",
        " | ".join(str(total).replace("none", "") for total in totals),
        "|\n",
    )
    for name, total in zip(["Same literals", "Default"], totals[1:]):
        wall, cpu = (
            total.seconds / totals[0].seconds,
            total.cpu_seconds / totals[0].cpu_seconds,
        )
        print(f"{name}: {wall:.2f} of the peer's time, and {cpu:.2f} of its CPU time")


def exhaustion(golf: str, peer: str) -> None:
    print(
        "\n| Exhausting length 11 | Answer | s | CPU s | MiB |\n| --- | --- | ---: | ---: | ---: |"
    )
    runs = [
        (f"pysearch, build {n}", run)
        for n, run in enumerate(theirs(peer, HOPELESS, 11), 1)
    ]
    runs.append(("golf", ours(golf, HOPELESS, *SAME_LITERALS, "--max-length", "11")))
    for name, run in runs:
        print(f"| {name} | {run} | {run.mebibytes:.0f} |")


def formulas(golf: str) -> None:
    print(
        "\n| Formula | Found with `--for 2` | s | CPU s |\n| --- | --- | ---: | ---: |"
    )
    for table in FORMULAS:
        print(f"| `{table.name}` | {ours(golf, table, '--for', '2')} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("golf")
    parser.add_argument("--peer", required=True)
    args = parser.parse_args()
    shortest_answers(args.golf, args.peer)
    exhaustion(args.golf, args.peer)
    formulas(args.golf)


if __name__ == "__main__":
    main()
