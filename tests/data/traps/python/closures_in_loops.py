# each call makes new variables for its closures, and defaults are made once
def make(step):
    total = step * 2
    return lambda: total + step
def remember(item, seen=[]):
    seen.append(item)
    return len(seen)
makers = []
for number in range(3):
    makers.append(make(number))
    print(remember(number))
print([call() for call in makers])
