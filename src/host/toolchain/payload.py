"""Runs `packed.py` with an `exec` that prints what it is given, and does not run it."""

import sys


def record(code: "str | bytes") -> None:
    sys.stdout.buffer.write(code.encode() if isinstance(code, str) else code)


with open("packed.py", "rb") as packed:
    exec(packed.read(), {"exec": record})  # noqa: S102
