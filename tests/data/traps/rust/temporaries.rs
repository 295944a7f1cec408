// A guard in a temporary lasts to the end of its statement, and longer in a block's value.
use std::cell::RefCell;
struct Noisy(u8);
impl Noisy { fn get(&self) -> u8 { self.0 } }
impl Drop for Noisy { fn drop(&mut self) { println!("drop {}", self.0); } }
fn early() -> u8 { let _local = Noisy(1); return Noisy(2).get(); }
fn checked() { let _local = Noisy(3); assert_eq!(Noisy(4).get(), 4); }
fn takes(_first: Noisy, _second: Noisy) { println!("inside"); }
fn main() {
    let cell = RefCell::new(vec![1]);
    let length = cell.borrow().len();
    cell.borrow_mut().push(length);
    println!("{:?} {}", cell, early());
    checked();
    takes(Noisy(5), Noisy(6));
    { let _inner = Noisy(7); }
    let moved = Noisy(8);
    { moved };
    let mut total = 0;
    { let _local = Noisy(9); total += Noisy(10).get(); }
    match Some(Noisy(11)) { None => println!("none"), Some(_held) => println!("some") }
    println!("{total}");
}
