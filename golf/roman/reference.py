"""Prints each argument in Roman numerals."""

import sys

VALUES = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1]
NUMERALS = ["M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I"]

for argument in sys.argv[1:]:
    rest = int(argument)
    for value, numeral in zip(VALUES, NUMERALS):
        count, rest = divmod(rest, value)
        print(numeral * count, end="")
    print()
