// Parentheses and braces that look needless, and are not.
#[derive(PartialEq)]
struct Holder { action: fn(i32) -> i32 }
impl Holder { fn action(&self, value: i32) -> i32 { value + 100 } }
fn negate(value: i32) -> i32 { -value }
fn leading(flag: bool) -> i32 { (if flag { 1 } else { 2 }) - 1 }
fn main() {
    let holder = Holder { action: negate };
    println!("{} {}", (holder.action)(1), holder.action(1));
    let count = std::env::args().count() as i32;
    let sum = count + 2;
    let negative = -3i32;
    println!("{} {} {}", sum * 2, 10 - (count - 4), negative.abs());
    println!("{} {}", leading(true), leading(false));
    let either = if count > 0 || count < -5 { true } else { false };
    println!("{}", count > 7 && either);
    let range = 1..count + 2;
    println!("{:?} {:?}", range.rev().next(), (0..=2).map(|step| step + count));
    println!("{:}>4}|{:<03}|{:.*}|{{}}|{:5}|", 1, 2, 1, 2.55, "a");
    println!("{}", "{}");
    let Some(found) = ({ Some(count) }) else { return };
    println!("{}", (found as u8) << 2);
}
