# a call or a generator can change a variable between two reads
counter = 0
def bump():
    global counter
    counter += 1
    return counter
def watch():
    before = counter
    yield
    yield before, counter
watcher = watch()
next(watcher)
old = counter
new = bump()
print(new, old, counter * counter + 7, bump(), counter * counter + 7, next(watcher))
def outer():
    depth = 0
    def inner():
        nonlocal depth
        depth += 1
    inner(); inner()
    return depth
print(outer())
