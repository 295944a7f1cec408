"""Runs a stranger's program in a scratch folder, unless it would reach beyond that."""

import ast
import atexit
import hashlib
import os
import random
import re
import resource
import signal
import subprocess
import sys
import tempfile
import threading
import time
import types
import warnings
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

SECONDS = 1
OUTPUT_LIMIT = 1 << 20
MEMORY_LIMIT = 2 << 30
# The network, other processes, the screen and foreign code.
REACHING_MODULES = """_ctypes _posixsubprocess _socket antigravity asynchat asyncore cgi concurrent
    ctypes curses ensurepip ftplib getpass http idlelib imaplib multiprocessing nntplib pipes
    platform poplib pty select selectors smtpd smtplib socket socketserver ssl subprocess syslog
    telnetlib test tkinter turtle urllib venv webbrowser wsgiref xmlrpc"""
REACHING_PYTHON = re.compile(
    rb"\b(system|popen|fork\w*|exec[lv]\w*|\w*spawn\w*|kill\w*|\w+_(connection|server|endpoint))\("
    rb"|subprocess|logging\.handlers|logging\.config"
)
REACHING_RUST = re.compile(rb"\b(net|Command|fs|File|extern|asm)\b|\bmod \w+;")
REACHING_EVENT = re.compile(
    r"(socket|subprocess|ctypes|pty)\.|os\.(system|fork|exec|\w*spawn|kill)"
)
CHANGES_FILES = re.compile(
    r"shutil\.|sqlite3\.connect$|os\.(ch|link|mkdir|re|rmdir|symlink|truncate|utime)"
)


class Outcome(NamedTuple):
    output: str
    status: int
    files: str
    """A digest of those that the program left in its folder."""


def stays_inside(code: bytes) -> bool:
    """Whether it is a program that imports only harmless standard modules."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(code)
            compile(tree, "program.py", "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    modules = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules |= {alias.name.split(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            modules.add("" if node.level else (node.module or "").split(".")[0])
    harmless = sys.stdlib_module_names - set(REACHING_MODULES.split())
    return modules <= harmless | {"__main__"} and not REACHING_PYTHON.search(code)


def run_python(code: bytes, typed: bytes) -> Outcome | None:
    """In a fork, which costs a fraction of a new interpreter. None if a limit ended it."""
    if not stays_inside(code):
        return None
    with tempfile.TemporaryDirectory() as scratch:
        home = _lay_out(scratch, typed)
        (home / "program.py").write_bytes(code)
        sys.stdout.flush()
        child = os.fork()
        if child == 0:
            _become(home, code)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        (home / "program.py").unlink(missing_ok=True)
        return _outcome(home, status)


def run_rust(code: bytes, typed: bytes, rustc: str) -> Outcome | None:
    if b"fn main" not in code or REACHING_RUST.search(code):
        return None
    with tempfile.TemporaryDirectory() as scratch:
        home = _lay_out(scratch, typed)
        Path(scratch, "main.rs").write_bytes(code)
        build = [rustc, "--edition=2021", "main.rs"]
        built = subprocess.run(build, cwd=scratch, capture_output=True, check=False)
        if built.returncode:
            return None
        child = os.fork()
        if child == 0:
            try:
                _confine(home)
                os.execv("../main", ["main"])
            finally:
                os._exit(127)
        return _outcome(home, os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


def _lay_out(scratch: str, typed: bytes) -> Path:
    Path(scratch, "in").write_bytes(typed)
    home = Path(scratch, "home").resolve()
    home.mkdir()
    return home


def _outcome(home: Path, status: int) -> Outcome | None:
    if status < 0:
        return None
    output = (home.parent / "out").read_bytes().decode("latin-1")
    output = output.replace(str(home.parent), "")
    # A default `repr` is not kept: it holds an address.
    output = re.sub(r"<[^<>\n]*(<\w+>[^<>\n]*)* at 0x[0-9a-f]+", "<", output)
    left = sorted(path for path in home.rglob("*") if path.is_file())
    files = b"".join(path.name.encode() + path.read_bytes() for path in left)
    return Outcome(output, status, hashlib.sha256(files).hexdigest()[:8])


def _confine(home: Path) -> None:
    os.chdir(home)
    os.dup2(os.open("../in", os.O_RDONLY), 0)
    os.dup2(os.open("../out", os.O_WRONLY | os.O_CREAT), 1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_PROF, SECONDS)
    signal.alarm(60 * SECONDS)
    resource.setrlimit(resource.RLIMIT_FSIZE, (OUTPUT_LIMIT, OUTPUT_LIMIT))
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))


def _become(home: Path, code: bytes) -> NoReturn:
    def watch(event: str, args: tuple[Any, ...]) -> None:
        writes = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
        paths = args[:1] if writes else args if CHANGES_FILES.match(event) else ()
        leaves = any(
            not os.path.realpath(os.fsdecode(path)).startswith((str(home), os.devnull))
            for path in paths
            if isinstance(path, (str, bytes, os.PathLike))
        )
        if leaves or REACHING_EVENT.match(event):
            signal.raise_signal(signal.SIGKILL)

    status = 1
    try:
        _confine(home)
        sys.stdin = os.fdopen(0, encoding="utf-8", closefd=False)
        sys.stdout = os.fdopen(1, "w", encoding="utf-8", closefd=False)
        random.seed(1)
        vars(time)["sleep"] = lambda *_: None
        tempfile.tempdir, sys.dont_write_bytecode = str(home), True
        sys.argv, sys.path[0] = ["program.py"], str(home)
        sys.modules["__main__"] = main = types.ModuleType("__main__")
        main.__file__ = str(home / "program.py")
        vars(main)["__builtins__"] = sys.modules["builtins"]
        atexit._clear()
        sys.addaudithook(watch)
        exec(compile(code, main.__file__, "exec"), vars(main))  # noqa: S102
        status = 0
    except SystemExit as ending:
        is_number = isinstance(ending.code, int)
        status = int(ending.code or 0) if is_number else int(ending.code is not None)
    finally:
        try:
            for thread in threading.enumerate()[1:]:
                thread.join(0 if thread.daemon else None)
            atexit._run_exitfuncs()
            sys.stdout.flush()
        finally:
            os._exit(status & 255)
