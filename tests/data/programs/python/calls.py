# super() reads the first parameter
class Base:
    def show(self): return self.name
class Node(Base):
    def __init__(self, name, nxt=None): self.name = name; self.nxt = nxt
    def show(self):
        cur = self
        while cur.nxt: cur = cur.nxt
        print(cur.name)
        return super().show()
print(Node("a", Node("b")).show())


# as it is now
class A:
    def f(self): return self.v
class B(A):
    def __init__(self, v): self.v = v
    def f(self):
        self = B(2)
        return super().f()
print(B(1).f())


# a thread calls a method with keywords
import threading
class W:
    def work(self, count): print(count)
t = threading.Thread(target=W().work, kwargs={"count": 3}); t.start(); t.join()


# or a lambda
import threading
t = threading.Thread(target=lambda count: print(count), kwargs=dict(count=3)); t.start(); t.join()


# a method is called through type()
class K:
    def go(self, a=0, b=0): print(a, b)
    def run(self): type(self).go(self, b=2)
K().run()


# through a variable that holds the class
class K:
    def go(self, a=0, b=0): print(a, b)
for k in [K]: k.go(K(), b=2)


# through a nested class
class O:
    class I:
        def go(self, a=0, b=0): print(a, b)
O.I.go(O.I(), b=2)


# replace() passes every field by keyword
from dataclasses import dataclass, replace
@dataclass(init=False)
class P:
    left: int
    right: int
    def __init__(self, left, right): self.left = left; self.right = right * 2
print(replace(P(1, 2), left=5))


# a field's default is bound again
from dataclasses import dataclass
@dataclass
class A:
    x: int = 0
    y: int = 0
    x = 5
print(A(y=1))


# a partial is a decorator with an effect
from functools import partial
R = {}
def reg(f, key): R[key] = f; return f
@partial(reg, key="a")
def first(): return 1
print(R["a"]())


# evaluated text means the builtin
import math
print(math.sin(1), math.cos(1), math.tan(1), math.exp(1), eval("pow(2,3)"))


# a builtin is patched by its name
from unittest.mock import patch
def main():
    with patch("builtins.input", return_value="z"):
        print(input(), input(), input(), input(), input())
main()


# a function of os.path is replaced
import os
from os.path import exists
os.path.exists = lambda p: "fake"
print(exists("zz"), os.path.exists("zz"))


# sum gives back its start
EMPTY = []
def f(): return sum([], EMPTY)
f().append(1); print(f())


# a counter's elements are used up
import re
from collections import Counter
c = Counter("aab").elements()
a = list(c); b = list(c); print(b, a)
