import sys

for argument in sys.argv[1:]:
    # Write the number in ones, then trade runs of a symbol for larger ones.
    numeral = "I" * int(argument)
    #@ choose
    for one, five, ten in "IVX", "XLC", "CDM":
        numeral = (
            numeral.replace(one * 10, ten)
            .replace(one * 9, one + ten)
            .replace(one * 5, five)
            .replace(one * 4, one + five)
        )
    #@ or
    for one, five, ten in "IVX", "XLC", "CDM":
        for count, shorter in (10, ten), (9, one + ten), (5, five), (4, one + five):
            numeral = numeral.replace(one * count, shorter)
    #@ or
    for one, five, ten in "IVX", "XLC", "CDM":
        # A tempting shortcut that the cases reject: it writes 9 as VIV.
        numeral = numeral.replace(one * 10, ten).replace(one * 5, five).replace(one * 4, one + five)
    #@ end
    print(numeral)
