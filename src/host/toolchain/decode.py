"""Prints `+` and standard input in UTF-8, or why the encoding in the argument fails on it."""

import sys

try:
    answer = ("+" + sys.stdin.buffer.read().decode(sys.argv[1])).encode()
except LookupError:
    answer = b"is not supported"
except ValueError:
    answer = b"does not fit the file"
sys.stdout.buffer.write(answer)
