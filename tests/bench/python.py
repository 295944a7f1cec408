"""Measures `golf min` beside python-minifier. docs/benchmarks/python.md gives the method."""

import argparse
import itertools
import json
import os
import shlex
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import python_peer
import python_programs
import python_runner

HERE = Path(__file__).resolve().parent
TARGET = HERE.parents[1] / "target"
LIBRARY = """base64 bisect cmd colorsys copy csv difflib filecmp fnmatch fractions getopt gettext
    glob graphlib heapq operator optparse pprint quopri reprlib shlex textwrap wave"""
LISTING_SCRIPT = "\n".join("wasd" * 20) + "\n"
ARC_CHECK = """
import json, sys, time
scope = {}
exec(open(sys.argv[1], "rb").read(), scope)
for pair in sum(json.load(open(sys.argv[2])).values(), []):
    if time.process_time() > 1:
        break
    assert json.loads(json.dumps(scope["p"](pair["input"]))) == pair["output"]
"""


@dataclass
class Row:
    group: str
    name: str
    original: int
    peer: int
    golf: int
    wrong: bool
    peer_packed: int = 0
    golf_packed: int = 0
    peer_wrong: bool | None = None


Job = Callable[[], Row]


def succeeds(*command: str | Path, folder: Path | None = None) -> bool:
    environment = os.environ | {"PYTHONPATH": str(folder or "")}
    done = subprocess.run(
        command, capture_output=True, cwd=folder, env=environment, check=False
    )
    return done.returncode == 0


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.cache: Path = options.cache.resolve()
        self.cache.mkdir(parents=True, exist_ok=True)

    def golf(self, group: str, name: str, *arguments: str | Path) -> Path:
        """Runs `golf`, and keeps its output for reading."""
        result: Path = self.options.out.resolve() / group / name.replace("/", ".")
        result.parent.mkdir(parents=True, exist_ok=True)
        environment = os.environ | {"GOLF_PYTHON": sys.executable}
        command = [self.options.golf, *arguments]
        if arguments[0] == "min":
            command += shlex.split(self.options.flags)
        done = subprocess.run(
            command, capture_output=True, env=environment, check=False
        )
        if done.returncode:
            sys.exit(f"golf failed on {name}:\n{done.stderr.decode()}")
        result.write_bytes(done.stdout)
        return result

    def alone(self, group: str, name: str, path: Path) -> Path:
        """A copy with no package or hole around it, which `golf` would go by."""
        copy = self.cache / "alone" / group / name.replace("/", ".") / path.name
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(path.read_bytes())
        return copy

    def program(
        self, group: str, name: str, path: Path, cases: Path, checked: bool
    ) -> Row:
        check = [sys.executable, str(HERE / "python_runner.py"), str(cases)]
        command: list[str | Path] = ["min", self.alone(group, name, path)]
        if checked and not self.options.unchecked:
            command += ["--test", shlex.join(check) + " {}"]
        results = [self.golf(group, name, *command)]
        code = path.read_bytes()
        peer, peer_packed = python_peer.best(code, "program", self.cache)
        wrong = not succeeds(*check, results[0])
        row = Row(group, name, len(code), len(peer), results[0].stat().st_size, wrong)
        if checked and not self.options.plain:
            packed = self.golf(f"{group}-packed", name, *command, "--pack", "auto")
            row.peer_packed, row.golf_packed = len(peer_packed), packed.stat().st_size
            row.wrong |= not succeeds(*check, packed)
        verdict = cases.with_suffix(".peer")
        if not verdict.exists():
            verdict.write_bytes(peer)
            verdict.write_text("right" if succeeds(*check, verdict) else "wrong")
        row.peer_wrong = verdict.read_text() == "wrong"
        return row

    def single(self, group: str, path: Path, script: str, checked: bool) -> Job:
        cases = self.cache / f"{group}.{path.stem}.cases"
        cases.write_text(
            json.dumps([(script, *python_runner.run(path.read_bytes(), script))])
        )
        return partial(self.program, group, path.name, path, cases, checked)

    def module(self, name: str) -> Row:
        path = Path(sysconfig.get_path("stdlib"), f"{name}.py")
        code = path.read_bytes()
        # A folder each, so that a fault shows in its own module's tests.
        result = self.golf(f"library/{name}", path.name, "min", "--library", path)
        tests = [sys.executable, "-B", "-m", "unittest", f"test.test_{name}"]
        wrong = not succeeds(*tests, folder=result.parent)
        peer, _ = python_peer.best(code, "library", self.cache)
        return Row(
            "library", path.name, len(code), len(peer), result.stat().st_size, wrong
        )

    def solution(self, path: Path) -> Row:
        code = path.read_bytes()
        alone = self.alone("arc", path.name, path)
        result = self.golf("arc", path.name, "min", "--judge", "arc", alone)
        task = path.parents[1] / "tasks" / f"{path.stem}.json"
        shrunk = result.read_bytes()
        wrong = shrunk != code and not succeeds(
            sys.executable, "-c", ARC_CHECK, result, task
        )
        peer, _ = python_peer.best(code, "entry", self.cache)
        return Row("arc", path.name, len(code), len(peer), len(shrunk), wrong)

    def jobs(self) -> Iterator[Job]:
        options = self.options
        for folder, count in options.programs:
            corpus = Path(folder)
            chosen = python_programs.programs(corpus, self.cache)
            for path, cases in itertools.islice(chosen, int(count)):
                name = path.relative_to(corpus).as_posix()
                yield partial(self.program, corpus.name, name, path, cases, True)
        if options.library:
            yield from (partial(self.module, name) for name in LIBRARY.split())
        if options.traps:
            for path in sorted(options.traps.glob("*.py")):
                # `name.312.py` needs Python 3.12.
                needs = int(path.suffixes[0][2:]) if len(path.suffixes) > 1 else 0
                if sys.version_info.minor >= needs:
                    yield self.single("traps", path, "", checked=False)
        if options.listing:
            unpacked = self.golf("unpacked", "listing.py", "unpack", options.listing)
            yield self.single("listing", unpacked, LISTING_SCRIPT, checked=True)
        if options.arc:
            for path in sorted(options.arc.glob("solutions/task*.py")):
                yield partial(self.solution, path)


def summary(group: str, rows: list[Row]) -> str:
    def sizes(peer: int, golf: int) -> list[str]:
        return [f"{peer:,}", f"{golf:,}", f"{golf / peer:.3f}"] if peer else [""] * 3

    judged = [row.peer_wrong for row in rows if row.peer_wrong is not None]
    cells = [
        group,
        str(len(rows)),
        f"{sum(row.original for row in rows):,}",
        *sizes(sum(row.peer for row in rows), sum(row.golf for row in rows)),
        *sizes(
            sum(row.peer_packed for row in rows), sum(row.golf_packed for row in rows)
        ),
        str(sum(row.golf < row.original for row in rows)),
        str(sum(row.golf > row.original for row in rows)),
        str(sum(row.wrong for row in rows)),
        str(sum(judged)) if judged else "",
    ]
    return f"| {' | '.join(cells)} |"


def report(rows: list[Row], corpora: list[str]) -> None:
    print(
        "| Work | Files | Bytes | Peer | golf | Ratio | Peer packed | golf packed | Ratio"
        " | Shorter | Longer | Wrong | Peer wrong |"
    )
    print("|---" + "|--:" * 12 + "|")
    if len({row.group for row in rows} & set(corpora)) > 1:
        print(summary("all programs", [row for row in rows if row.group in corpora]))
    for group, members in itertools.groupby(rows, lambda row: row.group):
        print(summary(group, list(members)))
    for row in rows:
        if row.wrong:
            print(f"wrong: {row.group}/{row.name}")


def snapshot(rows: list[Row]) -> str:
    columns = [
        "group",
        "name",
        "original",
        "peer",
        "golf",
        "peer_packed",
        "golf_packed",
    ]
    # Of the solutions that others have golfed, only those that change are news.
    shown = [row for row in rows if row.group != "arc" or row.golf != row.original]
    table = [columns] + [
        [str(getattr(row, column) or "-") for column in columns] for row in shown
    ]
    return "".join("\t".join(line) + "\n" for line in table)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--programs", nargs=2, action="append", default=[], metavar=("FOLDER", "COUNT"))
    add("--library", action="store_true", help="shrink modules of the standard library")
    add("--traps", type=Path, help="a folder of programs to shrink with no cases")
    add("--listing", type=Path, help="the packed 2048 program of the blog post")
    add("--arc", type=Path, help="a checkout of Seek64/NeurIPS-Code-Golf-2025")
    add("--golf", type=Path, default=TARGET / "release/golf")
    add("--flags", default="", help="more arguments for `golf min`")
    add("--plain", action="store_true", help="skip packing")
    add("--unchecked", action="store_true", help="keep the cases from `golf min`")
    add("--snapshot", action="store_true", help="rewrite python.tsv")
    add("--jobs", type=int, default=os.cpu_count())
    add(
        "--cache",
        type=Path,
        default=TARGET / "bench/cache",
        help="cases and peer results",
    )
    add(
        "--out",
        type=Path,
        default=TARGET / "bench/python",
        help="where results are kept",
    )
    return parser.parse_args()


def main() -> int:
    if os.environ.get("PYTHONHASHSEED") != "0":
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONHASHSEED": "0"})
    options = parse_arguments()
    # Choosing programs forks, so it ends before any thread starts.
    jobs = list(Bench(options).jobs())
    if not jobs:
        sys.exit("nothing to measure; see --help")
    with ThreadPoolExecutor(options.jobs) as pool:
        rows = list(pool.map(lambda job: job(), jobs))
    report(rows, [Path(folder).name for folder, _ in options.programs])
    if options.snapshot:
        (HERE / "python.tsv").write_text(snapshot(rows))
    return int(any(row.wrong for row in rows))


if __name__ == "__main__":
    sys.exit(main())
