# a generator has the name of its function
def counter(): yield 1
print(counter().__name__)


# a dataclass's docstring lists its annotations
from dataclasses import dataclass
@dataclass
class P:
    x: int
print(P.__doc__)


# its fields hold them
from dataclasses import dataclass
@dataclass
class P:
    x: int
    def __post_init__(self):
        for n, f in self.__dataclass_fields__.items(): setattr(self, n, f.type(getattr(self, n)))
print(P("3"))


# it looks up a quoted ClassVar
from dataclasses import dataclass
from typing import ClassVar
@dataclass
class P:
    n: "ClassVar[int]" = 0
    x: int = 1
print(P())


# a metaclass sees the docstring and the annotations
class Meta(type):
    def __new__(m, name, bases, ns):
        print(name, sorted(ns)); return super().__new__(m, name, bases, ns)
class A(metaclass=Meta):
    "Doc"
    size: int = 1
    def run(self): return 1


# and reads one by its key
class Meta(type):
    def __init__(cls, name, bases, ns):
        print(name, ns.get("__doc__"))
class A(metaclass=Meta):
    "Doc"


# so does __dict__
class A:
    "Doc"
    size: int = 1
print(A.__dict__["__doc__"], sorted(vars(A)))


# the module's annotations name its variables
x: int = 1
print(__annotations__)


# a bare annotation makes a name the class's own
x = 1
def f():
    x = 2
    class A:
        x: int
        y = x
    return A.y
print(f())


# a string in the main guard is no docstring
if __name__ == "__main__":
    "text"
    print(__doc__)


# annotations are listed under the names of parameters
def scale(value: int, by: float = 2) -> int: return value
print(scale.__annotations__)


# and of attributes
import typing
class Config:
    host: str = "a"
    port: int = 1
print(typing.get_type_hints(Config))
