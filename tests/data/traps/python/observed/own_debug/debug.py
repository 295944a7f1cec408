import sys
def note(message):
    caller = sys._getframe(1)
    print(caller.f_code.co_name, caller.f_lineno, message)
