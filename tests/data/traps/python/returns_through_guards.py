# a return that is inlined must still leave loops, handlers and managers in order
import contextlib
def search(rows):
    for row in rows:
        try:
            if 6 // row == 2:
                return row
        except ZeroDivisionError:
            continue
        finally:
            print("seen", row)
    return -1
def quiet(values):
    with contextlib.suppress(IndexError):
        return values[5]
def last(values):
    while values:
        if values.pop() == 2:
            break
    else:
        return "none"
    return values
print(search([0, 1, 3, 4]))
print(quiet([1]))
print(last([1, 2, 3]))
