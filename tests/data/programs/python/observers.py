import contextlib
class Show:
    def __enter__(self): return self
    def __exit__(self, *details):
        print(details[1].args)
        return True
with Show():
    count = None
    count = count + 1


import contextlib
def report(kind, error, trace):
    print(error)
    return True
with contextlib.ExitStack() as stack:
    stack.push(report)
    values = None
    print(list(values))


class Show:
    __enter__ = lambda self: self
    __exit__ = lambda self, kind, error, trace: print(error) or True
with Show():
    total = "a"
    total = total + 1


class Wrapped(Exception): pass
def step(items):
    try:
        items.append(1)
    except AttributeError as error:
        raise Wrapped() from error
try:
    step((1,) if len(str(step)) else [])
except Wrapped as error:
    print(error.__cause__)


import builtins
def grow(total, item):
    total = total + item
    return total
for item in 1, "x":
    try:
        print(grow(1, item))
    except builtins.TypeError as error:
        print(error)


from concurrent.futures import ThreadPoolExecutor
def total(values):
    result = 0
    for value in values:
        result = result + value
    return result
with ThreadPoolExecutor(1) as pool:
    print(pool.submit(total, [1, None]).exception())


import asyncio
async def spread(value):
    return list(value)
async def main():
    print(await asyncio.gather(spread(3), return_exceptions=True))
asyncio.run(main())


for row in [1, 2], []:
    try:
        last = row[len(row) - 1]
        first, = row[:1]
        print(first, last, "ab"[len(row)])
    except (IndexError, ValueError) as error:
        print(error)


flags = {True: "on"}
try:
    print(flags[False])
except LookupError as error:
    print("no", error)


import sys
def where():
    frame = sys._getframe(1)
    return frame.f_lineno

# a comment
print(where())


from inspect import currentframe as here

def show():
    print(str(here()).split(",")[2:])

show()


import logging, sys
logging.basicConfig(stream=sys.stdout, format="%(funcName)s %(message)s")
def connect():
    logging.warning("slow")
connect()


import logging
class Printer(logging.Handler):
    def emit(self, record):
        print(getattr(record, "line" + "no"))
logging.getLogger().addHandler(Printer())

logging.warning("here")


import warnings
with warnings.catch_warnings(record=True) as caught:
    for turn in 1, 2:
        warnings.warn("old")

        warnings.warn("old")
print([warning.lineno for warning in caught])


import sys, traceback
sys.stderr = sys.stdout
def trail():
    # This line goes.
    traceback.print_stack(limit=0)   # This stays.
    return traceback.extract_stack()[-1].line   # And this.
print(trail())


import dis
def double(number):

    return number * 2
print([line for _, line in dis.findlinestarts(double.__code__)])


def steps():
    position = 1

    yield position
walk = steps()
next(walk)
print(walk.gi_frame.f_lineno, walk.gi_frame.f_locals)


# The first line.
from pathlib import Path
here = Path(__file__).resolve()
print(here.read_text().splitlines()[0])


# Read through the arguments.
import sys
def first_line(arguments):
    script, *rest = arguments
    return open(script).readline()
print(first_line(sys.argv))


# Its size is its own business.
import os
print(os.path.getsize(globals()["__file__"]))


# Looked up by line.
import linecache, __main__
print(linecache.getline(__main__.__file__, 1))


class Order:
    customer = "Ann"
def render(template, order):
    return template.format_map({"order": order})
print(render("{order." + "remotsuc"[::-1] + "}", Order()))


import string
class Order:
    customer = "Ann"
print(string.Formatter().format("".join(reversed("}remotsuc.0{")), Order()))


def helper(): pass
for field in ["__name__"]:
    print(getattr(helper, field))


import functools
def original():
    """The text."""
def logged(function):
    def inner(): pass
    functools.wraps(function)(inner)
    print(inner.__name__, inner.__doc__)
logged(original)


import dataclasses
class Point:
    across: int = 1
make = dataclasses.dataclass(order=True)
print(make(Point)(3))


from timeit import Timer
def work(size=1): return size
print(Timer("work(size=2)", "from " + __name__ + " import work").timeit(1) < 9)


import json
class Reader:
    def __init__(self, parse_int): self.made = parse_int
    def decode(self, text): return self.made(text)
options = {"cls": Reader, "parse_int": float}
print(json.loads("1", **options))


import sys
class Finder:
    def find_spec(self, name, path, target=None):
        print("looking for", name)
sys.meta_path.insert(0, Finder())
try:
    import no_such_module
except ImportError:
    print("none")


doubled = map(lambda n: n * 2, [1])
print(type(doubled) is map, isinstance((abs(n) for n in [1]), map))


import io, sys
sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding="latin-1")
try:
    print("first")
    print("\u20ac")
except ValueError:
    print("plain")


import io
def peek(stream):
    view = stream.getbuffer()
    return view[0] + view[1]
stream = io.BytesIO(b"ab")
total = peek(stream)
stream.write(b"more text")
print(total, stream.getvalue())


class Base:
    def tell(self, word): print("base", word)
class Other:
    def tell(self, word): print("other", word)
class Child(Base):
    def change(self):
        Child.__bases__ = (Other,)
        return "changed"
child = Child()
word = child.change()
child.tell(word)


size = 1
def measure():
    while False:
        for size in []: pass
    try:
        return size
    except NameError:
        return "unbound"
print(measure(), size)


try:
    frozenset
except NameError:
    raise SystemExit
print(frozenset(), frozenset([1]), frozenset([2]))


def count(number): return number
try:
    exec("count(1);*rest")
except SyntaxError:
    print("refused")


class Outer:
    def show(self): print(str(super())[:22])
Outer().show()


walk = iter([1, 2, 3])
print(walk.__class__, type(reversed([4, 5])))


class Card:
    """A playing card."""
card = Card()
print([getattr(card, name) for name in dir(card) if "doc" in name])


class Card:
    """A playing card."""
    rank: int = 1
print([value for value in vars(type(Card())).values() if isinstance(value, str)])


value, turns = 1, 0
while turns < 200:
    value *= 1000
    turns += 1
    try:
        float(value)
        half = value / 2
    except ArithmeticError:
        break
print(turns)


import contextlib, io, threading
def work():

    raise OSError("no disk")
with contextlib.redirect_stderr(io.StringIO()) as errors:
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
print(errors.getvalue().split("program.py")[1])


# 3.12
width = 1
type Alias = width
width = 2
print(Alias.__value__)


# 3.13
class Shape:

    sides = 3
print(Shape.__firstlineno__, vars(Shape)["__firstlineno__"])


# 3.14
class Guest:
    title = "Dr"
def greet(guest, width):
    greeting = t"Hello {guest.title !r:>{width}} { width + 1 }" t'!'
    return [(part.expression, part.value, part.format_spec) for part in greeting.interpolations]
print(greet(Guest(), 4))


# 3.14
import annotationlib
Kind = int
class Record:
    field: Kind
Kind = str
print(annotationlib.get_annotations(Record))


# 3.14
from operator import *
from functools import *
def is_not_none(value): return "mine"
print(is_none(None), is_not_none(1), partial(pow, Placeholder, 2)(3))


# 3.14
try:
    int("x")
except KeyError, ValueError:
    print("caught")
