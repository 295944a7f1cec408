# a generic function's body reads its type parameter
def kind[T]():
    return T
print(kind())
