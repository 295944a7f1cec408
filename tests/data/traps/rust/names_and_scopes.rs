// Constants in patterns, shadowing, hygiene, labels and globs all decide what a name means.
use std::f64::consts::*;
use Shape::*;
enum Shape { Dot, Line(u8), Boxed { width: u8 } }
const LIMIT: u8 = 3;
fn max(first: u8, second: u8) -> u8 { first + second }
macro_rules! doubled { ($value:expr) => {{ let factor = 2; $value * factor }}; }
macro_rules! call { ($receiver:expr, $method:ident) => { $receiver.$method() }; }
fn print(r#type: u8) -> u8 { r#type }
fn main() {
    let factor = 10;
    let len = "four";
    println!("{} {}", doubled!(factor + 1), call!(len, len));
    for shape in [Dot, Line(3), Line(4), Boxed { width: 5 }] {
        match shape {
            Line(LIMIT) => print!("limit "),
            Line(width) | Boxed { width } => print!("{width} "),
            Dot => print!("dot "),
        }
    }
    let value = 1;
    let reader = || value;
    let value = value + 1;
    { fn value() -> u8 { 7 } print!("{} ", value()); }
    { use std::cmp::*; print!("{} ", max(1, 2)); }
    println!("{} {value} {} {E:.2} {}", reader(), max(1, 2), print(1));
    'outer: for row in 0..3 { 'inner: for column in 0..3 {
        if column == 2 { continue 'outer; }
        if row == 1 { break 'inner; }
        print!("{row}{column} ");
    } }
}
