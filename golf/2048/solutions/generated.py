def d(e,f=191):*b,i=-f*a or d(e,f-4);g=f%48*e%-17;h=f//48==2;c=b[g];c*=h*c==b[g+e];b[g+e]+=c;b[g]-=c;return*b,i+h*c*2
b=int(input())
c=2
a=*[0]*16,.1
while(f:=exec('e=b=b*48271%~-2**31;a=*[b or(767>>~(e:=e-10)%(10*a.count(0)))*4%6for b in a],;'*c)==print((('%5d'*4+'\n')*4+'%d')%a)!=2048in a)in d(1)+d(4):c=a!=(a:=d(4-199%ord(input())%12))
print(f*'WIN'or'LOSE')