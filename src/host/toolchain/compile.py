"""Compiles standard input without running it. A fault is printed as `line column cause`."""

import sys

try:
    compile(sys.stdin.buffer.read(), "solution.py", "exec")
except SyntaxError as error:
    print(max(error.lineno or 1, 1), max(error.offset or 1, 1), error.msg)
except (ValueError, MemoryError, RecursionError, OverflowError) as error:
    print(1, 1, str(error) or "too deeply nested for CPython")
