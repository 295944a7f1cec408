# A module beside the program may look at its caller.
from debug import note

def work():
    note("started")
work()
