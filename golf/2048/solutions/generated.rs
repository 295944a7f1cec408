fn main(){let mut a@[mut c,mut g,mut d,mut b,..]=[0;17];for h in std::io::stdin().lines().flatten(){c=h.parse().unwrap_or(c);for e in 0..6{let i@mut f=a;for c in 0..69{let f=b;b=(c<<2*e)%17;if a[f]^c%51/34*a[b]<!c%17%4&&{d=2;h=="awds  "[e..=e]}{g+=a[f];a[f]+=a[b];a[b]=0}}for c in 1..17{f[b]=c;b+=1>>a[c]%3;d%=!a[c]%26;if e>4{print!("{:5}{:.*}",a[c]/2,1>>c%4,"
")}}if i!=a||b>14{c=c*48271%(!0>>33);d=b;a[f[c/10%b]]=4<<(1>>c%10)}}print!{"{g}
{}",["WIN
","LOSE
",""][d]}c/=d/2}}