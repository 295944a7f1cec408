// A value that is used once must still be worked out at its own time, and exactly once.
fn loud(text: &str) -> i32 { println!("{text}"); text.len() as i32 }
fn subtract(first: i32, second: i32) -> i32 { second - first }
fn main() {
    let early = loud("early");
    let late = loud("later on");
    println!("{}", subtract(late, early));
    let skipped = loud("always");
    if early > 100 { println!("{skipped}"); }
    let once = loud("once");
    for _ in 0..2 { println!("{once}"); }
    let mut list = vec![1, 2, 3];
    let before = list.len();
    list.push(4);
    println!("{before} {}", list.len());
    let (mut left, mut right) = (1, 2);
    let kept = left;
    left = right;
    right = kept;
    println!("{left} {right}");
    let mut count = 0;
    let mut tick = move || { count += 1; count };
    let one = tick();
    let two = tick();
    println!("{two} {one} {count}");
    let snapshot = move || left;
    left += 10;
    println!("{} {left}", snapshot());
    let lazy = list.iter().map(|item| loud(&item.to_string()));
    let between = loud("between");
    println!("{} {between}", lazy.count());
    let mut copy = right;
    copy += 1;
    println!("{copy} {right}");
    let mut limit = 3;
    let mut index = 0;
    while index < limit { if index == 1 { limit += 1; } print!("{index}"); index += 1; }
    let signed = -early;
    println!(" {} {}", signed % 3 == 0, signed != 0);
}
