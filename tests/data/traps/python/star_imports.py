# a star import binds short names and hides builtins, wherever it stands
first, second, third, fourth, fifth, sixth = (int(digit) for digit in "123456")
print(pow(2, 3))
from math import *
print(pow(2, 3), floor(e), first, second, third, fourth, fifth, sixth)
print(first, second, third, fourth, fifth, sixth)
