import sys

from micropython import const

_WIDTH = const(1000)
LIMIT = const(_WIDTH + 24)


class Counter:
    def __init__(self, start):
        self.value = start

    def step(self, amount):
        self.value += amount if amount > 1 else 2
        return self.value


def mirror(text):
    return "".join(reversed(text))


letters = list("golf")
unique = set(letters)
counter = Counter(1000)
for index in range(0, 10, 2):
    print(counter.step(index) % _WIDTH, LIMIT, 1000, "{}:{}".format(index, ",".join(letters)))
print(mirror("abc"), sorted(unique), tuple(letters), letters + [1000], 1 if letters else 0)
if len(sys.argv) > 3:
    sys.exit(0)
print(isinstance(counter.value, (int, float)), bin(counter.value).count("1"))
sys.exit(3)
