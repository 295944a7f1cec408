"""Given a seed, prints the arguments of one case, one a line."""

import random
import sys

random.seed(int(sys.argv[1]))
for _ in range(20):
    print(random.randint(1, 3999))
