fn main(){let mut a@[mut d,mut g,mut c,mut b,..]=[0;17];for h in std::io::stdin().lines().flatten(){h.parse().map(|a|d=a);for e in c..6{let i@mut f=a;for f in 0..69{let d=(f<<2*e)%17;if a[b]^f%51/34*a[d]<!f%17%4&&{c=2;h=="awds  "[e..=e]}{g+=a[b];a[b]+=a[d];a[d]=0}b=d}for d in 1..17{if e>4{print!("{:5}{:.*}",a[d]/2,1>>d%4,"
")}f[b]=d;b+=1>>a[d]%3;c%=!a[d]%26}if i!=a||b>14{d=d*48271%(!0>>33);c=b;a[f[d/10%b]]=4<<(1>>d%10)}}print!{"{g}
{}",["WIN
","LOSE
",""][c]}c-=2}}