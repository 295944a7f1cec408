"""Shows how the time of `golf min` grows with the size of a Python source, for many shapes of source.

python3 tests/bench/python_growth.py target/release/golf
"""

from __future__ import annotations

import argparse
import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

START = "x=int(input())\ns=input()\n"


class Shape(NamedTuple):
    piece: Callable[[int], str]
    before: str = ""
    after: str = ""
    separator: str = "\n"


def word(number: int) -> str:
    digest = hashlib.sha256(str(number).encode()).digest()
    return "".join(chr(97 + byte % 26) for byte in digest[:8])


SHAPES = {
    "elif chain": Shape(lambda n: f"elif x=={n}:print({n})", "if x<0:print(0)\n"),
    "elif chain of stores": Shape(
        lambda n: f"elif s=='{word(n)}':y={n};x+=y", "y=0\nif x<0:y=1\n", "\nprint(x,y)"
    ),
    "early returns": Shape(
        lambda n: f" if x=={n}:return {n * n % 97}",
        "def f(x):\n",
        "\nprint(f(x),f(-x))",
    ),
    "separate ifs": Shape(lambda n: f"if x=={n}:print({n})"),
    "match": Shape(lambda n: f" case {n}:print({n * 7})", "match x:\n"),
    "handlers": Shape(lambda n: f"try:print(x//{n})\nexcept ZeroDivisionError:x+={n}"),
    "distinct strings": Shape(lambda n: f"print('{word(n)} {word(-n)}')"),
    "distinct prompts": Shape(
        lambda n: f"s+=input('{word(n)} {word(-n)}')", after="\nprint(s)"
    ),
    "alike strings": Shape(
        lambda n: f"input('the answer to question {n} is {word(n)}')"
    ),
    "f-strings": Shape(lambda n: f"print(f'{word(n)} {{x+{n}}} {{s}}')"),
    "one long string": Shape(word, "print('", "')", " "),
    "one long f-string": Shape(lambda n: f"{{x+{n}}}", "print(f'", "')", " "),
    "list of strings": Shape(lambda n: repr(word(n)), "print([", "][x])", ","),
    "list of rows": Shape(
        lambda n: f"[{n},{n * n % 97},'{word(n)}']", "print([", "][x])", ","
    ),
    "dict": Shape(lambda n: f"'{word(n)}':{n}", "print({", "}[s])", ","),
    "arguments": Shape(lambda n: f"x+{n}", "print(", ")", ","),
    "sum": Shape(lambda n: f"x*{n}", "print(", ")", "+"),
    "or": Shape(lambda n: f"x=={n * n}", "print(", ")", " or "),
    "conditionals": Shape(
        lambda n: f"{n * n % 97} if x=={n} else", "print(", " 0)", " "
    ),
    # Much longer chains nest too deeply for CPython.
    "method chains": Shape(
        lambda n: f".replace('{word(n)}','a')" + ")\nprint(s" * (n % 200 == 0),
        "print(s",
        ")",
        "",
    ),
    "chain of variables": Shape(
        lambda n: f"v{n + 1}=v{n}*3%{n + 7}", "v0=v1=x\n", "\nprint(v2)"
    ),
    "live variables": Shape(
        lambda n: f"v{n}=int(input())\nif x:print(v{n},v{n // 2 or 1})"
    ),
    "updates": Shape(lambda n: f"x=x*{n}%1009;s+=str(x)", after="\nprint(x,s)"),
    "constants": Shape(lambda n: f"C{n}={n}\nprint(x+C{n})"),
    "appends": Shape(lambda n: f"a.append(x+{n})", "a=[]\n", "\nprint(a)"),
    "repeats": Shape(lambda n: f"print(len(s)*x+{n % 50},len(s)*x)"),
    "loops": Shape(lambda n: f"for i in range({n}):\n if i>x:print(i+{n})"),
    "functions": Shape(
        lambda n: f"def f{n}(a):\n b=a+{n}\n return b*b\nprint(f{n}(x),f{n}(1))"
    ),
    "chain of calls": Shape(
        lambda n: f"def f{n}(a):print(a);return f{n - 1}(a+{n})\nx=f{n}(x)", "f0=abs\n"
    ),
    "classes": Shape(
        lambda n: f"class K{n}:\n def get{n}(s):return {n}\nprint(K{n}().get{n}())"
    ),
    "methods": Shape(
        lambda n: f" def m{n}(s):s.a{n}={n};return s.m{n - 1}()+s.a{n}",
        "class K:\n def m0(s):return 0\n",
        "\nprint(getattr(K(),s)())",
    ),
}


def source(shape: Shape, count: int) -> str:
    pieces = shape.separator.join(map(shape.piece, range(1, count + 1)))
    return START + shape.before + pieces + shape.after + "\n"


def measure(command: list[str], code: str, rounds: int) -> tuple[float, float]:
    """The least CPU time, and the size of the result over that of the source."""
    with tempfile.TemporaryDirectory() as folder:
        path, result = Path(folder, "a.py"), Path(folder, "b.py")
        path.write_text(code)
        times = []
        for _ in range(rounds):
            process = subprocess.Popen(
                [*command, path, "-o", result], stderr=subprocess.DEVNULL
            )
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                sys.exit(f"failed on {code[:80]!r}")
            times.append(usage.ru_utime + usage.ru_stime)
        return min(times), result.stat().st_size / len(code)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("golf", type=Path)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help="default: all")
    parser.add_argument(
        "--count", type=int, default=250, help="pieces in the smaller source"
    )
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    command = [str(args.golf.resolve()), "--python", sys.executable, "min"]
    print(
        "| Shape | Smaller | Larger | Time ratio | Smaller shrinks to | Larger shrinks to |"
    )
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    for name in args.shapes or SHAPES:
        codes = [source(SHAPES[name], count) for count in (args.count, 10 * args.count)]
        small, large = (measure(command, code, args.rounds) for code in codes)
        print(
            f"| {name} | {small[0]:.2f} s | {large[0]:.2f} s | {large[0] / small[0]:.1f}×"
            f" | {small[1]:.0%} | {large[1]:.0%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
