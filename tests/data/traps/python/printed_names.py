# reprs and messages hold the names of classes, fields and functions
import collections, dataclasses, enum, functools
class Club(enum.Enum):
    DRIVER = 1
@dataclasses.dataclass
class Shot:
    yards: int
    club: Club = Club.DRIVER
class Lost(Exception):
    pass
def logged(function):
    def wrapper(*args):
        return function(*args)
    return wrapper
@logged
def swing(power):
    return power
Point = collections.namedtuple("Point", "across down")
print(Shot(yards=3), Club["DRIVER"], Point(1, down=2).down, repr(Lost("ball")), swing.__name__)
