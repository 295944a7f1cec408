import sys
for e in sys.argv[1:]:
 a='I'*int(e)
 for b,c,d in'IVX','XLC','CDM':
  for f,g in(10,d),(9,b+d),(5,c),(4,b+c):a=a.replace(b*f,g)
 print(a)