"""Times `golf` beside its peers in one run, and prints the ratios.

Run it with the interpreter that is to be measured, with python-minifier installed:

    python3 tests/bench/speed.py target/release/golf
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

CASES = 300
MODULES = [
    "argparse",
    "configparser",
    "difflib",
    "doctest",
    "inspect",
    "mailbox",
    "pickle",
    "pydoc",
    "subprocess",
    "tarfile",
]
SOLUTION = "print(sum(map(int,input().split())))"
SHELL_LOOP = """
for case in golf/sum/cases/*.in; do
  "$0" golf/sum/solutions/sum.py < "$case" | cmp -s - "${case%.in}.out" || exit
done
"""
# One process for all the files, so that the peer pays for its imports only once.
PEER = """
import sys, python_minifier
for path in sys.argv[1:]:
    python_minifier.minify(open(path, 'rb').read(), remove_literal_statements=True)
"""


class Cost(NamedTuple):
    seconds: float
    peak_memory: int


def cost(command: list[str], folder: Path) -> Cost:
    started = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed in {folder}: {command}")
    return Cost(time.perf_counter() - started, usage.ru_maxrss)


def race(rounds: int, *entrants: tuple[list[str], Path]) -> list[Cost]:
    """The best of several rounds, taken in turns so that noise falls on all alike."""
    costs = [[cost(*entrant) for entrant in entrants] for _ in range(rounds)]
    return [min(column) for column in zip(*costs)]


def project_with_cases(folder: Path, count: int) -> Path:
    hole = folder / "golf" / "sum"
    for part in ("cases", "solutions"):
        (hole / part).mkdir(parents=True)
    (hole / "hole.toml").write_text("")
    (hole / "solutions" / "sum.py").write_text(SOLUTION)
    for number in range(count):
        (hole / "cases" / f"{number}.in").write_text(f"{number} {number * 7}\n")
        (hole / "cases" / f"{number}.out").write_text(f"{number * 8}\n")
    return folder


def repeated_module(path: Path, source: str, copies: int) -> str:
    """Each copy has names of its own, so that the work grows with the text."""
    copy = (source.replace("Help", f"Help{number}") for number in range(copies))
    path.write_text("".join(copy))
    return str(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("golf", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    golf = [str(args.golf.resolve()), "--python", sys.executable]
    check = [*golf, "check"]
    shrink = [*golf, "min", "--library", "--effort", "0"]
    library = Path(sysconfig.get_path("stdlib"))
    modules = [str(library / f"{name}.py") for name in MODULES]

    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        few = project_with_cases(work / "few", CASES)
        many = project_with_cases(work / "many", 10 * CASES)
        source = (library / "argparse.py").read_text()
        short = repeated_module(work / "short.py", source, 1)
        long = repeated_module(work / "long.py", source, 10)
        shell_loop = ["sh", "-c", SHELL_LOOP, sys.executable]
        races = {
            f"`golf check` on {CASES} cases, then a shell loop": (
                (check, few),
                (shell_loop, few),
            ),
            "`golf min` on ten modules, then python-minifier": (
                ([*shrink, *modules, "-o", "out"], work),
                ([sys.executable, "-c", PEER, *modules], work),
            ),
            "`golf check`, then ten times the cases": ((check, few), (check, many)),
            "`golf min`, then ten times the source": (
                ([*shrink, short], work),
                ([*shrink, long], work),
            ),
        }
        print("| Work | First | Second | Time ratio | Memory ratio |")
        print("| --- | ---: | ---: | ---: | ---: |")
        for title, entrants in races.items():
            first, second = race(args.rounds, *entrants)
            print(
                f"| {title} | {first.seconds:.2f} s | {second.seconds:.2f} s"
                f" | {second.seconds / first.seconds:.1f}×"
                f" | {second.peak_memory / first.peak_memory:.1f}× |",
                flush=True,
            )


if __name__ == "__main__":
    main()
