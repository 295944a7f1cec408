# a name that is not bound yet falls back, or raises where that is caught
size = "global"
class Box:
    size = size + "!"
    len = len(size)
def maybe(flag):
    if flag:
        value = 1
    try:
        return value
    except UnboundLocalError:
        return "unset"
try:
    later
except NameError:
    print("missing")
later = 1
max = max(1, 2)
print(Box.size, Box.len, maybe(True), maybe(False), later, max)
