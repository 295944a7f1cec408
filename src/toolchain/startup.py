"""Runs as `sitecustomize`, before the interpreter opens the solution.

It hides the modules that a judge lacks and, for warm runs, serves forks (see
`process/fork_server.rs`). Each fork returns from this import, so the interpreter
goes on to run the solution as it would have from cold: the same stack depth, the
same `__main__`, the same shutdown.
"""

import os
import sys

CONTROL_FD = 3


def serve_forks() -> None:
    """Return only in a fork, with the streams and arguments of its case."""
    loaded = set(sys.modules)
    import _socket

    for name in set(sys.modules) - loaded:
        del sys.modules[name]
    control = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM, 0, CONTROL_FD)
    while True:
        length, attached, _, _ = control.recvmsg(4, _socket.CMSG_SPACE(12))
        if not length:
            os._exit(0)
        streams = memoryview(attached[0][2]).cast("i").tolist()
        size = int.from_bytes(length, "little")
        arguments = control.recv(size, _socket.MSG_WAITALL) if size else b""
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
