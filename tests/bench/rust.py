"""Measures `golf min` on whole Rust programs beside a peer. See docs/benchmarks/rust.md."""

import argparse
import itertools
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import rust_programs
from rust_programs import Outcome, Program, Runner, child_seconds

HERE = Path(__file__).parent
TARGET = HERE.parents[1] / "target"
# The peer keeps these, though any user could delete them first.
DOCS_AND_TESTS = re.compile(
    r"^[ \t]*//[/!][^\n]*|^#\[(cfg\(test\)\]\nmod|test\]\n).*?^}",
    re.MULTILINE | re.DOTALL,
)
TWO_KILOBYTES = range(1500, 2501)


class Row(NamedTuple):
    name: str
    original: int
    peer: int
    peer_bare: int
    golf: int
    wrong: bool
    builds: float


def peer_size(command: str, code: str) -> int:
    with tempfile.NamedTemporaryFile("w", suffix=".rs") as file:
        file.write(code)
        file.flush()
        return len(subprocess.check_output([*shlex.split(command), file.name]))


def measure(
    options: argparse.Namespace, runner: Runner, program: Program, outcome: Outcome
) -> Row:
    with tempfile.TemporaryDirectory() as scratch:
        start = child_seconds()
        runner.build(program.code, scratch)
        build = child_seconds() - start
        command = [options.golf.resolve(), "min", "main.rs", "--rustc", runner.rustc]
        if not options.unchecked:
            Path(scratch, "cases").mkdir()
            Path(scratch, "cases/empty.in").touch()
            command += ["--cases", "cases"]
        start = child_seconds()
        result = subprocess.run(
            command + shlex.split(options.flags),
            cwd=scratch,
            env=os.environ | {"GOLF_CACHE_DIR": f"{scratch}/cache"},
            capture_output=True,
            check=False,
        )
        cost = child_seconds() - start
    return Row(
        program.name,
        len(program.code.encode()),
        peer_size(options.peer, program.code),
        peer_size(options.peer, DOCS_AND_TESTS.sub("", program.code)),
        len(result.stdout),
        result.returncode != 0 or runner.outcome(result.stdout.decode()) != outcome,
        cost / build,
    )


def summary(group: str, rows: list[Row]) -> str:
    original, peer, bare, golf = (
        sum(getattr(row, column) for row in rows) for column in Row._fields[1:5]
    )
    wrong = sum(row.wrong for row in rows)
    return (
        f"| {group} | {len(rows)} | {original:,} | {golf:,} | {peer:,} | {golf / peer:.3f}"
        f" | {bare:,} | {golf / bare:.3f} | {wrong} |"
    )


def report(rows: list[Row]) -> None:
    print(
        "| Work | Programs | Bytes | golf | Peer | Ratio | Peer, bare | Ratio | Wrong |"
    )
    print("|---" + "|--:" * 8 + "|")
    for group, members in itertools.groupby(rows, lambda row: row.name.split("/")[0]):
        print(summary(group, list(members)))
    print(summary("all", rows))
    near = [row for row in rows if row.original in TWO_KILOBYTES]
    for label, members_ in (("all", rows), ("1.5 to 2.5 KB", near)):
        if costs := [row.builds for row in members_]:
            print(
                f"cost in plain builds, {label} ({len(costs)}):"
                f" median {statistics.median(costs):.1f}, most {max(costs):.1f}"
            )
    for row in rows:
        if row.wrong:
            print(f"wrong: {row.name}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--peer", required=True, help="prints the file that it is given, minified")
    add("--corpus", type=Path, help="a folder with programs named main.rs")
    add("--count", type=int, default=40, help="programs from each source")
    add("--skip", type=int, default=0, help="programs to pass over in each source")
    add("--golf", type=Path, default=TARGET / "release/golf")
    add("--flags", default="", help="more arguments for `golf min`")
    add("--unchecked", action="store_true", help="keep the case from `golf min`")
    add("--snapshot", action="store_true", help="rewrite rust.tsv")
    add("--cache", type=Path, default=TARGET / "bench/rust", help="recorded outputs")
    options = parser.parse_args()
    root = rust_programs.sysroot()
    runner = Runner(root / "bin/rustc", options.cache)
    sources = [rust_programs.rust_by_example(root)]
    sources += [rust_programs.folder(options.corpus)] if options.corpus else []
    rows = [
        measure(options, runner, program, outcome)
        for source in sources
        for program, outcome in itertools.islice(
            runner.choose(source), options.skip, options.skip + options.count
        )
    ]
    if not rows:
        sys.exit("no programs; install the rust-docs component or give --corpus")
    report(rows)
    if options.snapshot:
        lines = ["\t".join(map(str, row[:5])) + "\n" for row in (Row._fields, *rows)]
        (HERE / "rust.tsv").write_text("".join(lines))
    return int(any(row.wrong for row in rows))


if __name__ == "__main__":
    sys.exit(main())
