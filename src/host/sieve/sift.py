"""Judges batches of candidates, a JSON line in and out on descriptor 3.

Each batch runs in one fork. A candidate gets new globals and builtins, and the
modules that it can see are put back as they were. If one kills the fork, another
fork goes on from the next.
"""

from __future__ import annotations

import builtins
import gc
import io
import json
import marshal
import mmap
import os
import re
import signal
import sys
import time
import warnings
from collections.abc import Callable
from types import CodeType
from typing import Any, NamedTuple

from observe import Observer

PASSED = -1
NOT_A_PROGRAM = -2
SPACE = b" \t\n\r\x0b\x0c"
IMPORTED = re.compile(r"(?:import|from) (\w+(?:, ?\w+)*)")
NORMAL_FORMS: dict[str, Callable[[bytes], object]] = {
    "exact": bytes,
    "code.golf": lambda text: [line.rstrip() for line in text.rstrip().split(b"\n")],
    "anarchy": bytes.rstrip,
    "tokens": bytes.split,
}
WATCHED = {"sys": sys}


class Case(NamedTuple):
    question: bytes
    arguments: list[str]
    answer: bytes
    status: int | None
    seconds: float


class Stop(BaseException):
    """The candidate is out of time, or has printed something wrong."""


def stop(*_: object) -> None:
    raise Stop


class Output(io.RawIOBase):
    """Stops a program at the first line that can be no part of the answer."""

    def __init__(self, answer: bytes) -> None:
        self.wanted = answer.translate(None, SPACE)
        self.matched = 0
        self.room = len(answer) * 4 + 9999
        self.printed = bytearray()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.printed += data
        solid = bytes(data).translate(None, SPACE)
        is_right = self.wanted.startswith(solid, self.matched)
        self.matched += len(solid)
        if not is_right or len(self.printed) > self.room:
            raise Stop
        return len(data)


class Bench:
    """Runs one candidate on one case, as the judge would."""

    def __init__(self, judge: str, cases: dict[int, Case]) -> None:
        self.judge = judge
        self.cases = cases
        self.grids: dict[int, tuple[bytes, object]] = {}
        self.names: dict[str, Any] = {}
        self.extra: dict[str, Any] = {}
        self.stdin = os.open("stdin", os.O_RDWR | os.O_CREAT)
        self.laid_out = -1
        self.modules = [(vars(it), vars(it).copy()) for it in WATCHED.values()]

    def begin(self) -> None:
        self.names = {}
        for names, saved in self.modules:
            if names != saved:
                for name in names.keys() - saved.keys():
                    del names[name]
                names.update(saved)
        sys.setrecursionlimit(1000)

    def new_names(self) -> dict[str, Any]:
        name = "task" if self.judge == "arc" else "__main__"
        return {"__name__": name, "__builtins__": {**vars(builtins), **self.extra}}

    def passes(self, code: CodeType, number: int, patience: float) -> bool:
        seconds = self.cases[number].seconds * patience
        # These end a fork that is stuck in C, or asleep.
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds + 0.02)
        signal.setitimer(signal.ITIMER_REAL, seconds * 4 + 0.3)
        try:
            try:
                signal.setitimer(signal.ITIMER_PROF, seconds, 0.002)
                if self.judge == "arc":
                    return self.solves(code, number)
                return self.prints(code, number)
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        except BaseException:  # noqa: BLE001
            return False

    def solves(self, code: CodeType, number: int) -> bool:
        if not self.names:
            self.names = self.new_names()
            exec(code, self.names)  # noqa: S102
        if number not in self.grids:
            case = self.cases[number]
            grid = marshal.dumps(json.loads(case.question))
            self.grids[number] = grid, json.loads(case.answer)
        grid, wanted = self.grids[number]
        result = self.names["p"](marshal.loads(grid))
        if type(result) not in (list, tuple) or {*map(type, result)} - {list, tuple}:
            return False
        if [*map(list, result)] != wanted:
            return False
        return type(sum(map(sum, result))) is int or "-" not in repr(result)

    def prints(self, code: CodeType, number: int) -> bool:
        case = self.cases[number]
        if self.laid_out != number:
            self.laid_out = number
            os.ftruncate(self.stdin, os.pwrite(self.stdin, case.question, 0))
        os.lseek(self.stdin, 0, os.SEEK_SET)
        os.dup2(self.stdin, 0)
        output: Any = Output(case.answer)
        sys.stdout = stdout = io.TextIOWrapper(output, "utf-8", line_buffering=True)
        sys.stdin = open(0, encoding="utf-8", newline="\n", closefd=False)  # noqa: SIM115
        sys.argv = ["-", *case.arguments]
        names = self.new_names()
        ended = 0
        try:
            exec(code, names)  # noqa: S102
        except SystemExit as end:
            ended = end.code if isinstance(end.code, int) else int(end.code is not None)
        except Exception:  # noqa: BLE001
            ended = 1
        finally:
            # Now, since a file that the program holds would close the next one's input.
            names.clear()
        stdout.flush()
        normal = NORMAL_FORMS[self.judge]
        is_right = normal(bytes(output.printed)) == normal(case.answer)
        return is_right and case.status in (None, ended)


def sift(bench: Bench, request: dict[str, Any], slots: memoryview) -> None:
    """Slot 0 is the candidate under way; each other has the case that one is at."""
    order = request["order"]
    gc.set_threshold(50_000)
    for index in range(slots[0], len(request["codes"])):
        slots[0] = index
        slots[index + 1] = NOT_A_PROGRAM
        try:
            source = request["codes"][index].encode("latin-1")
            code = compile(source, "solution.py", "exec", dont_inherit=True)
        except (SyntaxError, ValueError, MemoryError, RecursionError):
            continue
        bench.begin()
        for place, number in enumerate(order):
            slots[index + 1] = number
            if not bench.passes(code, number, request["patience"]):
                # The first case is a cheap one, and keeps its place.
                if place > 1:
                    order.insert(1, order.pop(place))
                break
        else:
            slots[index + 1] = PASSED
    slots[0] = len(request["codes"])


def measure(bench: Bench, request: dict[str, Any]) -> list[float]:
    source = request["code"].encode("latin-1")
    code = compile(source, "solution.py", "exec", dont_inherit=True)
    times = []
    for number in request["order"]:
        began = time.perf_counter(), time.process_time()
        bench.passes(code, number, 1)
        times.append(
            min(time.perf_counter() - began[0], time.process_time() - began[1])
        )
    return times


def observe(bench: Bench, request: dict[str, Any]) -> object:
    question = request["question"]
    code = compile(question["source"], "solution.py", "exec", dont_inherit=True)
    observer = Observer(question["terms"], question["seed"])
    bench.extra["_observe"] = observer.note
    for number in request["order"]:
        observer.next_case()
        bench.passes(code, number, request["patience"])
        if observer.has_seen_enough():
            break
    signal.setitimer(signal.ITIMER_REAL, 10)
    return observer.report()


def in_fork(work: Callable[[], object]) -> bytes:
    """The JSON of what `work` returns; `null` if it dies."""
    reader, writer = os.pipe()
    fork = os.fork()
    if not fork:
        try:
            os.dup2(2, 3)
            result = json.dumps(work()).encode()
            with open(writer, "wb") as pipe:
                pipe.write(result)
        finally:
            os._exit(0)
    os.close(writer)
    with open(reader, "rb") as answers:
        result = answers.read()
    os.waitpid(fork, 0)
    return result or b"null"


def answer(judge: str, cases: dict[int, Case], request: dict[str, Any]) -> bytes:
    for number, question, arguments, wanted, *limits in request["cases"]:
        question, wanted = question.encode("latin-1"), wanted.encode("latin-1")
        cases[number] = Case(question, arguments, wanted, *limits)
    if "question" in request:
        return in_fork(lambda: observe(Bench(judge, cases), request))
    if "code" in request:
        return in_fork(lambda: measure(Bench(judge, cases), request))
    count = len(request["codes"])
    slots = memoryview(mmap.mmap(-1, 4 * count + 4)).cast("i")
    while slots[0] < count:
        in_fork(lambda: sift(Bench(judge, cases), request, slots))
        slots[0] += 1
    return json.dumps(slots[1:].tolist()).encode()


def main() -> None:
    judge, *hidden = sys.argv[1:]
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGPROF, stop)
    for stream in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    for name in hidden:
        sys.modules[name] = None  # type: ignore[assignment]
    with open("reference", encoding="latin-1") as file:
        imported = re.findall(r"\w+", " ".join(IMPORTED.findall(file.read())))
    for name in imported:
        try:
            WATCHED[name] = __import__(name)
        except ImportError:
            continue
    cases: dict[int, Case] = {}
    with open(3, "rb") as requests, open(3, "wb", closefd=False) as answers:
        for line in requests:
            gc.freeze()
            answers.write(answer(judge, cases, json.loads(line)) + b"\n")
            answers.flush()


main()
