# builtins call methods by name, and private names are mangled
class Sink:
    def __init__(self):
        self.__parts = []
        self.count = 0
    def write(self, text):
        self.__parts.append(text)
        self.count += text.count("a")
    def keys(self):
        return ["size"]
    def __getitem__(self, key):
        return len(self.__parts)
class Loud(Sink):
    @property
    def volume(self):
        print("asked")
        return self.count
sink = Loud()
print("banana", file=sink)
first = sink.volume
print("between")
print(dict(sink), first, sink._Sink__parts, sink.volume + sink.volume)
