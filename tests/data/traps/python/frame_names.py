# a frame shows the name of a function that is only ever called
import logging, sys
logging.basicConfig(stream=sys.stdout, format="{funcName} {message}", style="{")
def tee_off():
    logging.warning("fore")
def caller():
    return sys._getframe(1).f_code.co_name
def putt():
    return caller()
tee_off()
print(putt())
