#@ choose
for number in range(1, 101):
    # A string times False is empty, and `or` then gives the number.
    print("Fizz" * (number % 3 < 1) + "Buzz" * (number % 5 < 1) or number)
#@ or
# Counted from 0, the multiples of n are where the remainder is n - 1, the only one that
# a division by n - 1 does not round to 0.
for index in range(100):
    print(index % 3 // 2 * "Fizz" + index % 5 // 4 * "Buzz" or {@ index + 1 @| -~index @})
#@ end
