a=[0]*16
a[10]=2
h=123456789,362436069,521288629
b=c=88675123
while d:=4-199%ord(input('?'))%12:
 for j in[a*1]*48:e=c%48*d%-17;c+=4;i=a[e+d]or-1;a[e+d]+=i&a[e];a[e]&=~i
 if a!=j:f,*h=*h,b;f^=f<<11;b^=b>>19^f^f>>8;g={(b//4,b%4)[::d%-2|1]:b for b in range(16)if a[b]<1};a[g[[*{0,*sorted(g)}][b%len(g)+1]]]=2<<b%2
 for k in a:c=c%4+1;print(end=f'	{k}'[-4:]+8%c*'\n')