"""Runs every program in some folders before and after `golf min` with no cases.

docs/benchmarks/safety.md gives the method. The exit status is 1 if any program changed.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import contained
from contained import Outcome

TARGET = Path(__file__).resolve().parents[2] / "target"
TYPED = b"".join(b"%d\n" % (3 + line * 7 % 5) for line in range(60))
LARGEST = 100_000
BATCH = 50
RECHECKS = 3


class Program(NamedTuple):
    path: Path
    code: bytes
    typed: bytes
    outcome: Outcome


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:32]


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.cache: Path = options.cache / f"{sys.version_info.minor}"
        self.cache.mkdir(parents=True, exist_ok=True)

    def run(self, suffix: str, code: bytes, typed: bytes) -> Outcome | None:
        if suffix == ".rs":
            return contained.run_rust(code, typed, self.options.rustc)
        return contained.run_python(code, typed)

    def outcome(self, suffix: str, code: bytes, typed: bytes) -> Outcome | None:
        """Each text is run once, however often the benchmark is."""
        record = self.cache / digest(code, typed)
        if not record.exists():
            record.write_text(json.dumps(self.run(suffix, code, typed)))
        known = json.loads(record.read_text())
        return known and Outcome(*known)

    def programs(self, folder: Path) -> Iterator[Program]:
        paths = [*folder.rglob("*.py"), *folder.rglob("*.rs")]
        paths.sort(key=lambda path: digest(bytes(path.relative_to(folder))))
        seen = set()
        for path in filter(Path.is_file, paths):
            code, given = path.read_bytes(), path.with_suffix(".in")
            needs = re.search(r"\.3(\d+)\.py$", path.name)
            too_new = needs and int(needs[1]) > sys.version_info.minor
            if code in seen or len(code) > LARGEST or too_new:
                continue
            seen.add(code)
            typed = given.read_bytes() if given.exists() else TYPED
            outcome = self.outcome(path.suffix, code, typed)
            # A test suite's programs print nothing when all is well.
            if outcome and (
                outcome.output or outcome.status == 0 and b"assert" in code
            ):
                yield Program(path, code, typed, outcome)

    def shrink(self, programs: list[Program]) -> list[bytes | None]:
        with tempfile.TemporaryDirectory() as scratch:
            before, after = Path(scratch, "before"), Path(scratch, "after")
            before.mkdir()
            names = [f"p{at}_{one.path.suffix}" for at, one in enumerate(programs)]
            for name, program in zip(names, programs):
                (before / name).write_bytes(program.code)
            command = [self.options.golf.resolve(), "min", before, "-o", after]
            command += ["--python", sys.executable, *shlex.split(self.options.flags)]
            subprocess.run(command, capture_output=True, check=False)
            results = [after / name for name in names]
            if len(programs) > 1 and not any(map(Path.exists, results)):
                return [self.shrink([program])[0] for program in programs]
            return [path.read_bytes() if path.exists() else None for path in results]

    def verdict(self, program: Program, shrunk: bytes | None) -> str:
        if shrunk is None:
            return "refused"
        suffix = program.path.suffix
        outcome = self.outcome(suffix, shrunk, program.typed)
        if outcome == program.outcome:
            return "same"
        for _ in range(RECHECKS):
            if self.run(suffix, program.code, program.typed) != program.outcome:
                return "unsteady"
        kept: Path = self.options.out / "-".join(program.path.parts[-3:])
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(shrunk)
        for side, seen in ("before", program.outcome), ("after", outcome):
            text = f"{seen.output}\n{seen.status} {seen.files}\n" if seen else ""
            kept.with_suffix(f".{side}").write_bytes(text.encode("latin-1"))
        return "changed"

    def measure(self, folder: Path) -> tuple[str, int]:
        """A row of the table, and the number of faults."""
        chosen = self.programs(folder)
        programs = [one for _, one in zip(range(self.options.limit), chosen)]
        verdicts, before, after = [], 0, 0
        for start in range(0, len(programs), BATCH):
            batch = programs[start : start + BATCH]
            for program, shrunk in zip(batch, self.shrink(batch)):
                verdicts.append(self.verdict(program, shrunk))
                before += len(program.code)
                after += len(program.code if shrunk is None else shrunk)
                if verdicts[-1] in ("changed", "refused"):
                    print(f"{verdicts[-1]}: {program.path}", file=sys.stderr)
        unsteady, refused, changed = map(
            verdicts.count, ("unsteady", "refused", "changed")
        )
        figures = [len(programs), before, after, unsteady, refused, changed]
        cells = [folder.name, *(f"{figure:,}" for figure in figures)]
        return f"| {' | '.join(cells)} |", changed


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folders", type=Path, nargs="+", help="NAME.in is the input of NAME.py or .rs")
    add("--golf", type=Path, default=TARGET / "release/golf")
    add("--flags", default="", help="more arguments for `golf min`")
    add("--limit", type=int, default=sys.maxsize, help="programs from each folder")
    add("--rustc", default="rustc")
    add("--cache", type=Path, default=TARGET / "bench/outcomes")
    add("--out", type=Path, default=TARGET / "bench/changed", help="for the faults")
    return parser.parse_args()


def main() -> int:
    if os.environ.get("PYTHONHASHSEED") != "0":
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONHASHSEED": "0"})
    options = parse_arguments()
    for folder in options.folders:
        if not folder.is_dir():
            sys.exit(f"{folder} is not a folder")
    bench, faults = Bench(options), 0
    print("| Source | Programs | Bytes | golf | Unsteady | Refused | Changed |")
    print("|---" + "|--:" * 6 + "|")
    for folder in options.folders:
        row, changed = bench.measure(folder)
        print(row, flush=True)
        faults += changed
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
