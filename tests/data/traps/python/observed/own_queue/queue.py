print("queue loaded")
class Queue:
    def drain(self, sink): return sink.accept("item")
