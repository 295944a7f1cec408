# a comparison reads the name of the other member
from enum import Enum
class C(Enum):
    RED = 1
    BLUE = 2
    def __lt__(self, other): return len(other.name) < 4
print(C.RED < C.BLUE, C.BLUE < C.RED)


# a record is the message of a failed assertion
from dataclasses import dataclass
@dataclass
class P:
    left: int
    def check(self): assert self.left, self
try: P(0).check()
except AssertionError as e: print(e)


# its own __str__ calls repr
from dataclasses import dataclass
@dataclass
class P:
    left: int
    def __str__(self): return repr(self)
print(P(0))


# or shows a record inside it
from dataclasses import dataclass
def main():
    @dataclass
    class P:
        left: int
    @dataclass
    class Q:
        inner: object
        def __str__(self): return f"{self.inner}"
    print(Q(P(1)))
main()


# a shown record shares a field with one that is not
from dataclasses import dataclass
from typing import NamedTuple
class P(NamedTuple):
    count: int
    total: int
@dataclass
class Q:
    total: int
print(P(1, 2).count, P(total=1, count=2).total, Q(total=3))


# keywords follow the fields, and parameters keep theirs
from dataclasses import dataclass
@dataclass
class P:
    first: list
    total: int = 0
    extra: int = 0
def f(*, extra, total): return extra + total
print(P(extra=print(1), first=[], total=print(2)).extra, f(extra=1, total=2))


# also through cls
from dataclasses import dataclass
@dataclass
class P:
    total: int = 0
    extra: int = 0
    @classmethod
    def of(cls, n): return cls(extra=n)
print(P.of(3).extra, P.of(3).total)


# a private field is passed by its mangled name
from dataclasses import dataclass
@dataclass
class P:
    _total: int = 0
    __hid: int = 1
    def get(self): return self.__hid
print(P(_total=1)._total, P(_P__hid=4).get())


# members are the keys of a dict that is shown
from enum import Enum
class C(Enum):
    RED = 1
count = {}
for c in C: count[c] = count.get(c, 0) + 1
print(count)
