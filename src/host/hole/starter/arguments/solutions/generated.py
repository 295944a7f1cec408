import sys
for a in sys.argv[1:]:print(a[::-1])