"""Shrinks seeded random programs with no cases, and compares what they do before and after.

`fuzz.py GOLF FIRST COUNT` exits with 1 if any differ, and prints each cut down to a few lines.
"""

from __future__ import annotations

import argparse
import contextlib
import io
import random
import signal
import subprocess
import sys
import tempfile
import types
import warnings
from pathlib import Path

from generate import generate

INPUTS = [
    "\n".join(
        str(random.Random(seed * 999 + line).randint(-2, 4)) for line in range(300)
    )
    for seed in range(4)
]
SECONDS = 1.0


class TooSlow(BaseException):
    pass


def interrupt(*_: object) -> None:
    raise TooSlow


def run(code: str, typed: str) -> tuple[str, str]:
    """The output, and how the program ended."""
    output = io.StringIO()
    sys.stdin = io.StringIO(typed)
    random.seed(0)
    ending = "status 0"
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    try:
        # It fires again and again, since the program may swallow an exception.
        signal.setitimer(signal.ITIMER_PROF, SECONDS, 0.01)
        with contextlib.redirect_stdout(output):
            exec(code, vars(module))  # noqa: S102
    except SystemExit as error:
        ending = f"status {error.code or 0}"
    except (SyntaxError, TooSlow) as error:
        ending = type(error).__name__
    except Exception:  # noqa: BLE001
        ending = "status 1"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return output.getvalue(), ending


def compiles(program: str) -> bool:
    try:
        compile(program, "program.py", "exec")
    except SyntaxError:
        return False
    return True


def differs(program: str, shrunk: str) -> bool:
    for typed in INPUTS:
        before = run(program, typed)
        if before[1] != "TooSlow" and before != run(shrunk, typed):
            return True
    return False


def shrink(command: list[str], programs: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        before, after = Path(scratch, "before"), Path(scratch, "after")
        before.mkdir()
        names = [f"{index}.py" for index in range(len(programs))]
        for name, program in zip(names, programs):
            (before / name).write_bytes(program.encode())
        arguments = [*command, str(before), "-o", str(after)]
        done = subprocess.run(arguments, capture_output=True, check=False)
        if done.returncode:
            sys.exit(f"golf failed:\n{done.stderr.decode()}")
        return [(after / name).read_bytes().decode() for name in names]


def without_statement(lines: list[str], start: int) -> list[list[str]]:
    """The program without a statement, and with the statement's block in its place."""

    def indent(line: str) -> int:
        return len(line) - len(line.lstrip())

    end = start + 1
    while end < len(lines) and indent(lines[end]) > indent(lines[start]):
        end += 1
    block = [line[4:] for line in lines[start + 1 : end]]
    return [
        lines[:start] + kept + lines[end:] for kept in ([[], block] if block else [[]])
    ]


def reduce(command: list[str], program: str) -> str:
    lines = program.splitlines()
    size = 0
    while size != len(lines):
        size = len(lines)
        for start in reversed(range(size)):
            for smaller in (
                without_statement(lines, start) if start < len(lines) else []
            ):
                text = "\n".join(smaller)
                if compiles(text) and differs(text, shrink(command, [text])[0]):
                    lines = smaller
                    break
    return "\n".join(lines)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("golf")
    parser.add_argument("first", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("--effort", default="0")
    parser.add_argument(
        "--shown", type=int, default=3, help="how many faults to cut down"
    )
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGPROF, interrupt)
    command = [
        options.golf,
        "min",
        "--python",
        sys.executable,
        "--effort",
        options.effort,
    ]
    seeds = range(options.first, options.first + options.count)
    programs = [generate(seed) for seed in seeds]
    results = zip(seeds, programs, shrink(command, programs))
    faults = [
        (seed, program) for seed, program, shrunk in results if differs(program, shrunk)
    ]
    for seed, program in faults[: options.shown]:
        small = reduce(command, program)
        print(f"# seed {seed}\n{small}\n# became\n{shrink(command, [small])[0]}\n")
    print(
        f"{len(faults)} of {len(programs)} programs differ",
        *(seed for seed, _ in faults),
    )
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
