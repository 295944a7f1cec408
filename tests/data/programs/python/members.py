# a copy is handed the attributes by name
import copy
class C:
    def __init__(self): self.size = 1
    def __setstate__(self, state): self.size = state["size"] + 1
print(copy.copy(C()).size)


# a module's function has the name of a method, and the globals are open
import math
class Vec:
    def __init__(self, v): self.v = v
    def sqrt(self): return math.sqrt(self.v)
def part1(): print(Vec(4).sqrt())
globals()["part1"]()


# or the module's variable is bound again
try:
    import random
except ImportError:
    random = None
import time
class T:
    def sleep(self): time.sleep(0)
T().sleep()
time = time.time() > 0
print(time)


# or the module has no variable
print(__import__("math").sqrt(4))
class A:
    def sqrt(s): return 1
print(A().sqrt())


# or it is imported into a class
class V:
    import math
    def floor(self): return self.math.floor(1.5)
print(V().floor())


# a submodule's class has the name of an attribute
from collections import abc
from os import path
class Kind:
    Iterable = 1
    def exists(self): return 2
print(isinstance([], abc.Iterable), Kind.Iterable, path.exists("."), Kind().exists())


# a standard error has attributes of its instance
import json
class P:
    def __init__(self): self.pos = 0; self.colno = 1
p = P()
try: json.loads("{x")
except json.JSONDecodeError as e: print(e.pos, p.pos, p.colno, e.colno)


# a memory view has one
class Box:
    def __init__(self): self.obj = 1
print(Box().obj, memoryview(b"a").obj)


# and so has an error that is not raised
class Box:
    def __init__(self): self.filename = 1
print(Box().filename, OSError(1, "a", "f").filename)


# a class body lists its own names
class C:
    red = 1
    green = 2
    names = [k for k in locals() if k[0] != "_"]
print(C.names)


# attrgetter under another name
import collections, operator
get = operator.attrgetter
class P:
    def __init__(self): self.size = 3
print(get("size")(P()))


# methodcaller as a value
from operator import methodcaller
class P:
    def first(self): return 1
    def second(self): return 2
for f in map(methodcaller, ["first", "second"]): print(f(P()))


# a parser stores into an object
import argparse
class Config:
    def __init__(self): self.verbose = False
    def show(self): print(self.verbose)
p = argparse.ArgumentParser(); p.add_argument("--verbose", action="store_true")
c = Config(); p.parse_args(["--verbose"], namespace=c); c.show()


# a dialect is any object
import csv, sys
class Semi:
    delimiter = ";"
    quotechar = '"'
    lineterminator = "\n"
    quoting = 0
csv.writer(sys.stdout, Semi).writerow([1, 2])


# so is a stream
import io
class Src:
    closed = False
    def readable(self): return True
    def writable(self): return False
    def seekable(self): return False
    def read(self, n=-1): return b""
    def read1(self, n=-1): return b""
    def close(self): pass
    def flush(self): pass
print(io.TextIOWrapper(Src()).read())


# a class becomes a dataclass later
from dataclasses import dataclass
class A:
    size: int = 0
A = dataclass(A)
print(A())


# a field of a format is put together
class P:
    def __init__(self): self.name = "a"; self.width = 3
for col in ["name", "width"]:
    print(("{0." + col + "}").format(P()))


# or stands in an f-string
class P:
    def __init__(self): self.name = "a"; self.width = 3
k = 4
print(f"{{0.width:{k}}}".format(P()))


# two classes keep a private member each
def one(n):
    class Base:
        def __init__(self): self.__v = 1
        def get(self): return self.__v
    bases.append(Base)
class Root:
    def __init__(self): self.__v = 1
    def get(self): return self.__v
class Mid(Root): pass
print(Root().get(), Root().get(), Root().get(), Root().get())
def two():
    class Sub(Mid):
        def __init__(self): super().__init__(); self.__v = 5
        def me(self): return self.__v
    print(Sub().get(), Sub().me(), Sub().me())
two(); two()


# a descriptor is handed the class
class D:
    def __get__(self, obj, owner): print(owner); return 1
class A: d = D()
A().d


# and is told its name
class F:
    def __set_name__(s, o, n): print(n)
f = F()
class A: x = f


# a function makes properties that have effects
def field(n):
    def get(self): print("get", n); return n
    return property(get)
class A:
    p = field(1)
    q = field(2)
a = A(); x = a.p; y = a.q; print(y, x)


# or they are added later
class A: pass
A.p = property(lambda s: print("p"))
A.q = property(lambda s: print("q"))
a = A(); x = a.p; y = a.q; print(y, x)
