# the end of a call closes a file that was its argument
def save(out, rows):
    for r in rows: out.write(r)
save(open("t.txt", "w"), ["a", "b"])
print(open("t.txt").read())


# the parameter lets go before the caller does
def use(h): h.write("a"); h.write("b")
f = open("o.tmp", "w")
use(f)
del f
print(open("o.tmp").read())


# a loop's variable holds a file
def save():
    for f in [open("o.tmp", "w")]: f.write("r")
save(); print(open("o.tmp").read())


# open has another name
o = open
def save():
    f = o("o.tmp", "w"); f.write("q"); f.write("z")
save(); print(o("o.tmp").read())


# a local list keeps an object
class R:
    def __del__(self): print("freed")
def work():
    items = []
    items.append(R())
    print(len(items))
work()
print("after")


# a parameter does
class R:
    def __del__(self): print("freed")
def work(r):
    print(r is None); print(r is r)
work(R())
print("after")


# a weak reference sees it go
import weakref
class A: pass
def make(obj):
    print(obj is None)
    return weakref.ref(obj)
r = make(A())
print(r())


# and so does the file system
import tempfile, os
def use(d):
    print(len(d.name) > 0); return d.name
p = use(tempfile.TemporaryDirectory())
print(os.path.exists(p))
