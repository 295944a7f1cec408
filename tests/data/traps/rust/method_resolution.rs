// Which method a call finds depends on borrows, derives, privacy and the traits in scope.
use std::ops::Deref;
trait Name { fn name(self) -> &'static str; }
struct Thing;
impl Name for Thing { fn name(self) -> &'static str { "value" } }
impl Name for &Thing { fn name(self) -> &'static str { "reference" } }
trait Describe { fn describe(&self) -> &'static str { "trait" } }
impl Describe for Thing {}
impl Thing { fn describe(&self) -> &'static str { "inherent" } }
fn through_bound<T: Describe>(thing: &T) -> &'static str { thing.describe() }
fn through_object() -> Box<dyn Describe> { Box::new(Thing) }
struct Inner { depth: u8, only_inner: u8 }
struct Outer { inner: Inner, width: u8 }
impl Deref for Outer { type Target = Inner; fn deref(&self) -> &Inner { &self.inner } }
trait Length { fn len(&self) -> usize { 99 } }
impl<T> Length for T {}
mod hidden {
    pub struct Plain;
    impl Plain { fn kind(&self) -> u8 { 1 } pub fn own(&self) -> u8 { self.kind() } }
}
trait Kind { fn kind(&self) -> u8 { 2 } }
impl Kind for hidden::Plain {}
fn main() {
    println!("{} {}", Thing.name(), (&Thing).name());
    println!("{} {} {}", Thing.describe(), through_bound(&Thing), through_object().describe());
    let outer = Outer { inner: Inner { depth: 1, only_inner: 2 }, width: 3 };
    println!("{} {} {}", outer.depth, outer.only_inner, outer.width);
    println!("{} {}", vec![1].len(), 5u8.len());
    println!("{} {}", hidden::Plain.kind(), hidden::Plain.own());
}
