"""Chooses whole programs from a corpus by a fixed rule, and records cases for them."""

import ast
import hashlib
import json
import os
import random
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from python_runner import Outcome, run

# Modules that touch no file, process or network, and don't tell the time.
PURE_MODULES = """__future__ abc array base64 bisect cmath collections copy dataclasses decimal doctest
    enum fractions functools hashlib heapq itertools math operator pprint queue random re
    statistics string struct sys textwrap time types typing"""
IMPURE_NAMES = {
    "open",
    "eval",
    "exec",
    "__import__",
    "__file__",
    "time",
    "perf_counter",
}
SCRIPTS = 3
SCRIPT_LINES = 60
HASH_SEEDS = 4
REPAIRS = 12
SECONDS = 0.4

Case = tuple[str, str, int]


def candidates(corpus: Path) -> list[Path]:
    """Every Python file, in an order that has nothing to do with its content."""
    return sorted(
        corpus.rglob("*.py"),
        key=lambda path: hashlib.sha256(
            path.relative_to(corpus).as_posix().encode()
        ).digest(),
    )


def is_pure(tree: ast.AST) -> bool:
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                if any(
                    alias.name.split(".")[0] not in PURE_MODULES.split()
                    for alias in names
                ):
                    return False
            case ast.ImportFrom(module):
                if (module or "").split(".")[0] not in PURE_MODULES.split():
                    return False
            case ast.Call(ast.Name(name) | ast.Attribute(_, name)) if (
                name in IMPURE_NAMES
            ):
                return False
            case ast.Name("__file__"):
                return False
    return True


def answers(tree: ast.AST, chance: random.Random) -> Iterator[str]:
    """Lines that a user might type: numbers, lists, and the words that the program knows."""
    words = ["y", "n", "yes", "no", "hello world"] + [
        constant.value
        for node in ast.walk(tree)
        if isinstance(node, ast.Compare)
        for constant in ast.walk(node)
        if isinstance(constant, ast.Constant)
        and isinstance(constant.value, str)
        and re.fullmatch("[A-Za-z0-9]+", constant.value)
    ]
    while True:
        numbers = [
            str(chance.randint(1, 9)) for _ in range(chance.choice([2, 2, 3, 6]))
        ]
        kinds = [
            chance.choice(words),
            str(chance.randint(0, 5)),
            str(chance.randint(1, 60)),
            chance.choice([",", ",", " "]).join(numbers),
        ]
        yield chance.choices(kinds, [3, 3, 2, 2])[0]


def richness(outcome: Outcome) -> tuple[bool, int, bool]:
    lines = set(re.sub(r"\d", "", outcome.output).splitlines())
    return outcome.status >= 0, len(lines), outcome.status == 0


def scripted_case(code: bytes, tree: ast.AST, seed: int) -> Case:
    """Retypes a script from ever later lines, keeping whatever shows more of the program."""
    source = answers(tree, random.Random(seed))
    best: list[str] = []
    best_outcome = Outcome("", -1)
    for attempt in range(REPAIRS):
        lines = best[: attempt // 2]
        lines += [next(source) for _ in range(SCRIPT_LINES - len(lines))]
        outcome = run(code, "\n".join(lines) + "\n", SECONDS / 4)
        if richness(outcome) > richness(best_outcome):
            best, best_outcome = lines, outcome
    return "\n".join(best) + "\n", *best_outcome


def record_cases(code: bytes) -> list[Case]:
    """No cases, unless the program is pure, quick, repeatable and prints something."""
    try:
        tree = ast.parse(code)
    except SyntaxError:
        return []
    if not is_pure(tree) or b"print" not in code:
        return []
    first = run(code, "", SECONDS)
    if first.status == 0:
        cases = [("", *first)]
    elif re.search(rb"input\(|stdin", code):
        cases = [scripted_case(code, tree, seed) for seed in range(SCRIPTS)]
    else:
        return []
    cases = [case for case in cases if case[1] and case[2] >= 0]
    # An address differs between processes, though not between forks.
    repeatable = all(
        run(code, script) == (output, status) and " at 0x" not in output
        for script, output, status in cases
    )
    return cases if repeatable else []


def follows_hash_seed(program: Path, cases: Path) -> bool:
    """Forks share their hash seed, so only new interpreters can show this."""
    runner = Path(__file__).with_name("python_runner.py")
    return any(
        subprocess.call(
            [sys.executable, runner, cases, program],
            env=os.environ | {"PYTHONHASHSEED": str(seed)},
        )
        for seed in range(HASH_SEEDS)
    )


def programs(corpus: Path, cache: Path) -> Iterator[tuple[Path, Path]]:
    """Each usable program, with the file that holds its cases."""
    for path in candidates(corpus):
        code = path.read_bytes()
        cases = cache / f"{hashlib.sha256(code).hexdigest()}.cases"
        if not cases.exists():
            cases.write_text(json.dumps(record_cases(code)))
            if json.loads(cases.read_text()) and follows_hash_seed(path, cases):
                cases.write_text("[]")
        if json.loads(cases.read_text()):
            yield path, cases
