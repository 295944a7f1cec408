// A number's type can come from far away: a parameter, a result, a constant or dead code.
const WIDE: u64 = 1;
const NARROW: u8 = 5;
fn flip(value: u8) -> u8 { !value }
fn seven() -> u16 { 7 }
fn total() -> u64 { let mut sum = 0; for step in 0..3 { sum += step; } !sum }
fn first(list: &[u8]) -> String { format!("{}", !list[0]) }
fn third() -> f32 { 1.0 / 3.0 }
fn nothing() -> Option<u8> { None }
fn main() {
    println!("{} {} {} {}", flip(1), !seven(), total(), third());
    println!("{} {}", WIDE << 40, !NARROW);
    let anchored = 3;
    let _unused: u8 = anchored;
    println!("{}", !anchored);
    let empty = None;
    let _also_unused: Option<u16> = empty;
    println!("{} {}", !empty.unwrap_or(5), !nothing().unwrap_or(1));
    let list = vec![1, 2];
    println!("{}", first(&list));
    let big = 300;
    let copy = NARROW;
    println!("{} {} {}", big as u8, !copy, !copy >> 1);
    let precise = 0.1;
    println!("{}", precise as f32 as f64);
    let other = if false { 1u8 } else { 2 };
    println!("{}", !other);
    for index in 0..NARROW { print!("{} ", !index); }
    println!("{}", match 200 { 0u8 => 0, 1..=255 => std::mem::size_of::<u8>() });
}
