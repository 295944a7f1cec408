"""Runs the rules' examples and identities. It answers each line of JSON with a fault, or with nothing."""

from __future__ import annotations

import ast
import collections
import contextlib
import io
import itertools
import json
import math
import os
import random
import re
import signal
import sys
import tempfile
import warnings
from types import FrameType
from typing import Any, NamedTuple

MOST_LINES = 3000
# What is typed, and what `u` is.
INPUTS: list[tuple[str, list[int] | int]] = [
    ("3\n5\n7\n2\nq", [1, 4]),
    ("12\n-4\n0\n\n1", []),
    ("0\n0\n1\n1\nq", [0]),
    ("-7\n-7\n9\nq", 2),
    ("100\n1\n4\nq", [3]),
    ("2\n15\n15\nq", 0),
]
BOUNDS = [0, 1, 2, 3, 7, 8, 255, 10**15, 10**15 + 1, 2**53 + 1, 2**64 - 1, 3**99]
FLOATS = [0.0, 0.1, 0.5, 1.0, 2.5, 5e-324, 1e16, 1.7e308, math.inf, math.nan]


class TooLong(BaseException):
    pass


class Outcome(NamedTuple):
    printed: str
    ending: str
    variables: dict[str, str]


class Anything(list[int]):
    """A list that can also be called, and has every attribute."""

    def __call__(self, *args: Any) -> int:
        print("call", [[*it] if hasattr(it, "__next__") else it for it in args])
        self.append(len(self))
        return len(self) % 3

    def __getattr__(self, name: str) -> list[int]:
        value: list[int] = vars(self).setdefault(name, [])
        return value


def plain(text: str) -> str:
    return re.sub(r"<[^<>]*(<locals>)?[^<>]* at 0x\w+>", "<object>", text)


def run(code: str, typed: str, unknown: list[int] | int) -> Outcome:
    lines = itertools.count()

    def trace(frame: FrameType, *_: object) -> Any:
        if frame.f_code.co_filename != "example":
            return None
        if next(lines) > MOST_LINES:
            raise TooLong
        return trace

    u = Anything(unknown) if isinstance(unknown, list) else unknown
    vars(collections).update(u=u, v=Anything([2]))
    scope: dict[str, object] = {"__name__": "__main__"}
    sys.stdin, ending = io.StringIO(typed), "end"
    random.seed(0)
    compiled = compile(code, "example", "exec")
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            sys.settrace(trace)
            exec(compiled, scope)  # noqa: S102
        except SystemExit as error:
            ending = "error" if error.code else "exit"
        except (NameError, AttributeError, TooLong, RecursionError):
            ending = "faulty"
        except Exception:  # noqa: BLE001
            ending = "error"
        finally:
            sys.settrace(None)
    data = int, float, str, list, tuple, set, dict, type(None)
    shown = {
        name: plain(repr(it)) for name, it in scope.items() if isinstance(it, data)
    }
    return Outcome(plain(printed.getvalue()), ending, shown)


def kept_variables(before: str, after: str) -> set[str]:
    """Those that both programs name, but for the targets of loops."""

    def names(node: ast.AST) -> set[str]:
        return {it.id for it in ast.walk(node) if isinstance(it, ast.Name)}

    trees = [ast.parse(before), ast.parse(after)]
    loops = [it for tree in trees for it in ast.walk(tree) if isinstance(it, ast.For)]
    kept = names(trees[0]) & names(trees[1])
    return kept.difference(*(names(loop.target) for loop in loops))


def example(request: dict[str, Any]) -> str:
    def judged(outcome: Outcome) -> tuple[str, bool]:
        trimmed = re.sub(" +\n", "\n", outcome.printed)
        failed = outcome.ending == "error" and not request["may_crash"]
        return trimmed if request["trims"] else outcome.printed, failed

    before, after = request["before"], request["after"]
    kept = (
        kept_variables(before, after)
        if request["local"] and not request["bold"]
        else set()
    )
    faults, endings = [], set()
    for typed, unknown in INPUTS:
        old, new = run(before, typed, unknown), run(after, typed, unknown)
        compared = kept if old.ending == new.ending == "end" else set()
        seen = [
            (judged(it), [it.variables.get(name) for name in compared])
            for it in (old, new)
        ]
        if old.ending != "faulty" and (seen[0] != seen[1] or new.ending == "faulty"):
            faults.append(
                f"on {typed!r} with u={unknown!r}: {seen[0]} became {seen[1]}"
            )
        else:
            endings.add(old.ending)
    if faults and not (request["bold"] and endings - {"faulty"}):
        return faults[0]
    must_end = request["must_end"]
    return "it never ends well" if must_end and not endings & {"end", "exit"} else ""


def identity(before: str, after: str, condition: str | None) -> str:
    chance = random.Random(1)
    whole = [sign * it for it in BOUNDS for sign in (1, -1)]
    whole += [chance.randint(-(10**size), 10**size) for size in range(1, 25)]
    floats = [sign * it for it in FLOATS for sign in (1, -1)]
    floats += [chance.uniform(-99, 99) for _ in range(20)]
    texts = ["", " ", "a", " a b ", "a\x1c", "\ta\n", "é  "]
    lists: list[object] = [[], [1], [[2], "a", 0.5]]
    sets = [set(), {1}, {8, 0, 16}, {16, 8, 3}]
    dicts = [{}, {1: 2}, {"a": None, 0: []}]
    groups: dict[str, list[Any]] = {
        "ijk": [*whole, False, True],
        "m": whole,
        "c": [-3, -1, *range(1, 64)] if "**c" not in before else [*range(1, 64)],
        "x": floats,
        "rl": [*whole, *floats, False, True],
        "s": texts,
        "a": lists,
        "d": dicts,
        "ef": sets,
        "uv": [-2, 0, 3, 1.5, None, True, *texts, *lists, *sets, *dicts],
    }
    letters = sorted(set(re.findall(r"(?<![\w'.])[a-z](?![\w'])", before)))
    pools = [pool for it in letters for group, pool in groups.items() if it in group]
    rows = list(itertools.product(*pools))
    # A power or a shift with a huge count would never end.
    is_steep = re.search(r"(\*\*|<<)[ij]", before + after)

    def value(code: str, scope: dict[str, Any]) -> object:
        random.seed(0)
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            try:
                result = eval(code, scope)
                result = [*result] if hasattr(result, "__next__") else result
            except Exception as error:  # noqa: BLE001
                result = type(error)
        lines = printed.getvalue().split("\n")
        trims = condition and "trims" in condition
        return repr(result), [line.rstrip() for line in lines] if trims else lines

    tried = 0
    for row in chance.sample(rows, min(len(rows), 1500)):
        scope = dict(zip(letters, row), math=math, random=random)
        scope.update(version=sys.version_info[1], catches=True, trims=True)
        if is_steep and abs(row[0]) > 999 or condition and not eval(condition, scope):
            continue
        tried += 1
        if value(before, scope) != value(after, scope):
            return f"it fails for {dict(zip(letters, row))}"
    return (
        "" if tried or "version" in (condition or "") else "its condition never holds"
    )


def answer(request: dict[str, Any]) -> str:
    if "identity" in request:
        return identity(*request["identity"])
    if sys.version_info[1] < request["version"]:
        return ""
    return example(request)


def main() -> None:
    warnings.simplefilter("ignore")
    for line in iter(sys.stdin.readline, ""):
        # A child for each, so that no example leaves anything behind.
        if os.fork() == 0:
            signal.alarm(60)
            reply = os.dup(1)
            # Examples must not reach the pipes, or the folder that the tests run in.
            for stream in (0, 1):
                os.dup2(os.open(os.devnull, os.O_RDWR), stream)
            with tempfile.TemporaryDirectory() as folder:
                os.chdir(folder)
                fault = answer(json.loads(line))
            os.write(reply, json.dumps(fault).encode() + b"\n")
            os._exit(0)
        if os.wait()[1]:
            print(json.dumps("the interpreter died"), flush=True)


if __name__ == "__main__":
    main()
