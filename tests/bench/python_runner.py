"""Runs a program on scripted input, with a fixed random seed and no sleeping.

As a command, `python_runner.py CASES.json PROGRAM` exits with 0 if the program does what
the cases record. That is the check which the benchmark gives to `golf min --test`.
"""

import json
import os
import random
import resource
import signal
import sys
import tempfile
import time
import types
from pathlib import Path
from typing import NamedTuple, NoReturn

OUTPUT_LIMIT = 1 << 18
MEMORY_LIMIT = 1 << 30


class Outcome(NamedTuple):
    """What a user of the program sees. A negative status means that a limit ended it."""

    output: str
    status: int


def run(code: bytes, script: str, seconds: float = 5) -> Outcome:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "in").write_text(script)
        sys.stdout.flush()
        child = os.fork()
        if child == 0:
            os.chdir(scratch)
            _become(code, seconds)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        return Outcome(Path(scratch, "out").read_bytes().decode("latin-1"), status)


def _become(code: bytes, seconds: float) -> NoReturn:
    status = 1
    try:
        os.dup2(os.open("in", os.O_RDONLY), 0)
        os.dup2(os.open("out", os.O_WRONLY | os.O_CREAT), 1)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        sys.stdin = os.fdopen(0, encoding="utf-8", closefd=False)
        sys.stdout = os.fdopen(1, "w", encoding="utf-8", closefd=False)
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, seconds)
        resource.setrlimit(resource.RLIMIT_FSIZE, (OUTPUT_LIMIT, OUTPUT_LIMIT))
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))
        random.seed(1)
        vars(random)["seed"] = vars(time)["sleep"] = lambda *_: None
        sys.argv = ["program.py"]
        sys.modules["__main__"] = main = types.ModuleType("__main__")
        exec(compile(code, "program.py", "exec"), vars(main))  # noqa: S102
        status = 0
    except SystemExit as ending:
        status = (
            ending.code
            if isinstance(ending.code, int)
            else int(ending.code is not None)
        )
    finally:
        try:
            sys.stdout.flush()
        finally:
            os._exit(status)


def main() -> int:
    cases, program = map(Path, sys.argv[1:])
    code = program.read_bytes()
    for script, output, status in json.loads(cases.read_text()):
        if run(code, script) != (output, status):
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
