"""Runs a generator script once for each seed on standard input, all in this process.

Each output is given as its length, a line break and its bytes.
"""

import io
import os
import sys


def main() -> None:
    script, *arguments = sys.argv[1:]
    sys.path[0] = os.path.dirname(os.path.realpath(script))
    with open(script, "rb") as file:
        code = compile(file.read(), script, "exec")
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    for seed in sys.stdin.read().split():
        printed = io.BytesIO()
        sys.stdout = stdout = io.TextIOWrapper(printed, "utf-8")
        sys.argv = [script, *arguments, seed]
        try:
            exec(code, {"__name__": "__main__", "__file__": script})  # noqa: S102
        except SystemExit as end:
            if end.code:
                raise
        stdout.flush()
        results.write(b"%d\n%b" % (len(printed.getvalue()), printed.getvalue()))
    results.close()


main()
