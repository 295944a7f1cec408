# A module beside the program hides the standard one, and may call any method.
import queue
class Sink:
    def accept(self, item): return item.upper()
print(queue.Queue().drain(Sink()))
