# a return is no exit where a handler catches exits
def main():
    for line in range(3):
        for c in "ab":
            if c == "b":
                return
            print(line, c)
    print("end")
try:
    main()
except:
    print("crashed")


# nor where one catches SystemExit
import sys
def main():
    for line in range(3):
        for c in "ab":
            if c == "b": return
            if c == "z": sys.exit(2)
            print(line, c)
try: main()
except SystemExit as e: print("exit", e.code)


# __exit__ is handed the class of the error
class Boom(Exception): pass
class Guard:
    def __enter__(self): return self
    def __exit__(self, kind, value, tb):
        print("left", kind, value); return True
with Guard():
    raise Boom("x")


# and its message
class Thing:
    def __init__(self): self.size = 1
class Guard:
    def __enter__(self): return self
    def __exit__(self, kind, value, tb):
        print("left", value); return True
with Guard():
    Thing().size + Thing()


# and its attributes
class Box:
    def __init__(self): self.code = 1; self.value = 2
    def __enter__(self): return self
    def __exit__(self, t, e, tb): print(e.code, self.code); return True
with Box(): raise SystemExit(4)


# a failed call through a table names the function and its parameters
def add(left, right): return left + right
def neg(value): return -value
table = {"add": add, "neg": neg}
for name, *args in [("add", 1), ("neg", 1), ("neg", 1, 2)]:
    try: print(table[name](*args))
    except Exception as e: print("error:", e)


# so does that of a method
class Dog:
    def greet(self, name): return name
try: Dog().greet()
except Exception as e: print(e)


# and of a constructor
class Dog:
    def __init__(self, name): self.name = name
try: Dog()
except Exception as e: print(e)


# the message names an unbound local of a callee
count = 0
def bump():
    count += 1
try: bump()
except Exception as e: print(e)


# a callee's local stays a local
count = 0
def bump():
    total = count
    count = total + 1
try: bump()
except UnboundLocalError: print("unbound")


# a callee reads a global before it is bound
def show(): print(LIMIT)
try: show()
except NameError: print("not yet")
LIMIT = 5
show()


# a local is unbound again at each call
def parse(text):
    if text.isdigit():
        value = int(text)
    print("parsing", text)
    return value
for word in "1", "x":
    try: print(parse(word))
    except: print("bad")


# and the message says which
def grade(score):
    if score > 5: letter = "A"
    elif score > 2: letter = "B"
    return letter
for s in 9, 0:
    try: print(grade(s))
    except Exception as e: print(e)


# a variable holds the classes that are caught
ERRORS = (TypeError, AttributeError)
class A:
    def run(self): return 1
try: A().run + A()
except ERRORS as e: print(e)


# a manager catches by class
from contextlib import suppress
with suppress(NameError):
    print(late)
late = 5
print(late)


# the cause of an error shows its class
class Low(Exception): pass
class High(Exception): pass
try:
    try: raise Low("a")
    except Low as e: raise High("b") from e
except High as e: print([e.__cause__])


# a frozen dataclass names the attribute
from dataclasses import dataclass, FrozenInstanceError
@dataclass(frozen=True)
class A:
    x: int
    def bad(self): self.cache = 2
try: A(1).bad()
except FrozenInstanceError as e: print(e)


# no error is being handled after the handler
def load(x):
    try:
        return int(x)
    except ValueError:
        print("bad")
    import sys
    print(sys.exc_info()[0])
    return 0
print(load("x"))


# so a later error has no context
def load(x):
    try:
        return int(x)
    except ValueError:
        print("bad")
    raise KeyError(x)
try: print(load("x"))
except KeyError as e: print(e.__context__)


# and a bare raise takes the caller's
def load(x):
    try: return int(x)
    except ValueError: print("bad")
    raise
try:
    try: {}[1]
    except KeyError: print(load("x"))
except KeyError: print("key")


# an import tests whether a name exists
try:
    from typing import override
    NEW = True
except ImportError:
    NEW = False
print(NEW)


# a class that is never used fails to be made
from dataclasses import dataclass
try:
    @dataclass
    class C:
        x: list = []
except ValueError: print("mutable")


# for its bases, too
class A: pass
class B(A): pass
try:
    class C(A, B): pass
except TypeError: print("mro")


# an inner function reads a variable too early
def outer():
    def inner(): return late
    inner()
    late = 1
try: outer()
except NameError: print("unbound")
