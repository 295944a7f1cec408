"""Measures `golf min --search` beside `--bold`, on a folder of solutions.

With --arc-gen, the solutions are championship tasks (taskNNN.py), CASES holds
their JSON files, and each result is tried on fresh grids. Otherwise CASES has a
folder of cases for each solution, named as it is. Flags after `--` go to both.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import arc_grid

FRESH_GRIDS = 300
# Far from the seeds that golf asks a generator for.
FIRST_SEED = 7 * 10**12


def fresh_task(arc_gen: Path, task: int) -> str:
    seeds = range(FIRST_SEED, FIRST_SEED + FRESH_GRIDS)
    return json.dumps({"test": [arc_grid.example(arc_gen, task, it) for it in seeds]})


def passes(golf: str, solution: Path, task: str) -> bool:
    with tempfile.TemporaryDirectory() as root:
        for path, content in [
            (Path(root, "tasks/task001.json"), task.encode()),
            (Path(root, "solutions/task001.py"), solution.read_bytes()),
        ]:
            path.parent.mkdir()
            path.write_bytes(content)
        check = subprocess.run(
            [golf, "check"], cwd=root, capture_output=True, check=False
        )
    return check.returncode == 0


def size_after(command: list[str], output: Path) -> int | None:
    done = subprocess.run(
        [*command, "-o", str(output)], capture_output=True, check=False
    )
    output.with_suffix(".log").write_bytes(done.stderr)
    return output.stat().st_size if done.returncode == 0 else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("golf")
    parser.add_argument("cases")
    parser.add_argument("solutions", nargs="+", type=Path)
    parser.add_argument("--before", help="the golf whose --bold is the peer")
    parser.add_argument("--arc-gen", type=Path)
    parser.add_argument("--seconds", default="60")
    parser.add_argument("--keep", type=Path, help="a folder for results and logs")
    ours = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args, flags = parser.parse_args(sys.argv[1:ours]), sys.argv[ours + 1 :]
    folder = args.keep or Path(tempfile.mkdtemp())
    folder.mkdir(exist_ok=True)

    totals = [0, 0, 0]
    wrong = 0
    print("program\tsource\tbold\tsearch\tseconds\tfresh")
    for solution in args.solutions:
        common = ["min", str(solution), "--cases", args.cases, *flags]
        search = ["--search", "--for", args.seconds, "--explain"]
        task = None
        if args.arc_gen:
            number = int(re.findall(r"\d+", solution.stem)[0])
            task = fresh_task(args.arc_gen, number)
            if not passes(args.golf, solution, task):
                print(f"{solution.name}\tis wrong on fresh grids as it is")
                continue
            words = ["python3", arc_grid.__file__, str(args.arc_gen), str(number)]
            common += ["--judge", "arc"]
            search += ["--generator", shlex.join(words)]
        peer = [args.before or args.golf, *common, "--bold"]
        bold = size_after(peer, folder / f"bold-{solution.name}")
        began, result = time.monotonic(), folder / solution.name
        searched = bold and size_after([args.golf, *common, *search], result)
        seconds = round(time.monotonic() - began)
        if not bold or not searched:
            print(f"{solution.name}\twas refused; see its log in {folder}")
            continue
        is_right = task is None or passes(args.golf, result, task)
        wrong += not is_right
        sizes = [solution.stat().st_size, bold, searched]
        totals = [total + size for total, size in zip(totals, sizes)]
        verdict = "" if task is None else "right" if is_right else "WRONG"
        print(solution.name, *sizes, seconds, verdict, sep="\t", flush=True)
    print("total", *totals, sep="\t")
    source, bold, searched = (max(total, 1) for total in totals)
    print(
        f"{searched / bold:.3f} of --bold, {searched / source:.3f} of the source, {wrong} wrong"
    )


if __name__ == "__main__":
    main()
