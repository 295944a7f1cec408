"""Runs as `sitecustomize`, before the interpreter opens the solution.

It hides the modules that a judge lacks and, for warm runs, serves forks (see
`process/fork_server.rs`). Each fork returns from this import, so the interpreter
goes on to run the solution as it would have from cold: the same stack depth, the
same `__main__`, the same shutdown.
"""

import os
import sys

ALREADY_LOADED = set(sys.modules)

import _io
import _socket
import _weakref
import gc

CONTROL_FD = 3
# Versions whose shutdown `QuickExit` has been compared with. Before 3.10, `atexit`
# keeps its handlers in its module, so that cannot be hidden from `sys.modules`.
QUICK_EXIT_VERSIONS = (3, 10) <= sys.version_info < (3, 14)
# The callbacks with which the standard library tidies its own weak containers.
TIDYING = {"_remove", "_destroy", "remove", "cb"}
FILES = {_io.TextIOWrapper, _io.BufferedReader, _io.FileIO}
GENERATOR = type(_ for _ in "")

if QUICK_EXIT_VERSIONS:
    import atexit


class QuickExit:
    """Skips tearing the interpreter down, which is most of the cost of a fork.

    `atexit` drops this after its last handler. The fork ends there only if no
    object made since the fork could act on being destroyed.
    """

    def __del__(self) -> None:
        try:
            status = exit_status()
            by_the_program = sys._getframe().f_back
            if status is not None and not by_the_program and teardown_is_silent():
                sys.stdout.flush()
                sys.stderr.flush()
                os._exit(status)
        except Exception:  # noqa: BLE001, S110
            # The program may have broken anything; the real shutdown knows what to do.
            pass
        gc.unfreeze()


def exit_status() -> "int | None":
    """Unknown after `SystemExit`, which leaves `__file__` and `__cached__` set."""
    names = vars(sys.modules["__main__"])
    if "__file__" in names or "__cached__" in names or "__loader__" not in names:
        return None
    if not hasattr(sys, "last_value"):
        return 0
    top = sys.last_traceback
    uncaught = top and not top.tb_frame.f_back and top.tb_frame.f_globals is names
    return 1 if uncaught and isinstance(sys.last_value, Exception) else None


def teardown_is_silent() -> bool:
    streams = sys.stdout is sys.__stdout__ and sys.stderr is sys.__stderr__
    if not streams or "_ctypes" in sys.modules:
        return False
    kinds = set()
    for thing in gc.get_objects():
        kind = type(thing)
        if kind is GENERATOR:
            if thing.gi_frame and thing.gi_code.co_name != "<genexpr>":
                return False
        elif kind in FILES:
            if not thing.closed and thing.writable():
                return False
        elif issubclass(kind, _weakref.ref):
            if thing.__callback__ and thing.__callback__.__name__ not in TIDYING:
                return False
        elif kind is not QuickExit:
            kinds.add(thing if issubclass(kind, type) else kind)
    return kinds.isdisjoint(
        (_weakref.ProxyType, _weakref.CallableProxyType)
    ) and not any("__del__" in vars(base) for kind in kinds for base in kind.__mro__)


def serve_forks() -> None:
    """Return only in a fork, with the streams and arguments of its case."""
    control = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM, 0, CONTROL_FD)
    if sys.argv[0] != "-":
        # Saves each fork from finding out that the script is not a zip file.
        sys.path_importer_cache[os.path.abspath(sys.argv[0])] = None
    if QUICK_EXIT_VERSIONS:
        atexit.register(id, QuickExit())
    while True:
        length, attached, _, _ = control.recvmsg(4, _socket.CMSG_SPACE(12))
        if not length:
            os._exit(0)
        streams = memoryview(attached[0][2]).cast("i").tolist()
        size = int.from_bytes(length, "little")
        arguments = control.recv(size, _socket.MSG_WAITALL) if size else b""
        if QUICK_EXIT_VERSIONS:
            gc.freeze()
        fork = os.fork()
        if not fork:
            break
        for stream in streams:
            os.close(stream)
        control.sendall(fork.to_bytes(4, "little"))
        status = os.waitpid(fork, 0)[1]
        control.sendall(
            status.to_bytes(4, "little") + has_children().to_bytes(4, "little")
        )
    control.close()
    os.setsid()
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    words = [os.fsdecode(word) for word in arguments.split(b"\0")[:-1]]
    sys.argv += words
    getattr(sys, "orig_argv", []).extend(words)


def has_children() -> bool:
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return False
    return True


def main() -> None:
    for name in set(sys.modules) - ALREADY_LOADED:
        del sys.modules[name]
    folder = os.environ.pop("PYTHONPATH")
    hidden = os.environ.pop("GOLF_HIDDEN_MODULES").split()
    warm = os.environ.pop("GOLF_WARM", None)
    sys.path.remove(folder)
    sys.path_importer_cache.pop(folder, None)
    # Make way for the installation's own. If it has none, `site` expects the error.
    ourselves = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    finally:
        for name in hidden:
            sys.modules[name] = None  # type: ignore[assignment]
        if warm:
            serve_forks()
        del ourselves


main()
