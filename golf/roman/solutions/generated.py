import sys
for argument in sys.argv[1:]:
 numeral='I'*int(argument)
 for one,five,ten in'IVX','XLC','CDM':numeral=numeral.replace(one*10,ten).replace(one*9,one+ten).replace(one*5,five).replace(one*4,one+five)
 print(numeral)