// What is printed before a panic stays printed, and an unused value can still panic.
fn pick(list: &[u8], index: usize) -> u8 { list[index] }
fn main() {
    let list: Vec<u8> = "abc".bytes().collect();
    let index = list.len();
    println!("guarded: {}", index < 3 && list[index] > 0);
    println!("first");
    println!("{}", pick(&list, 0));
    println!("last");
    let _unused = pick(&list, index);
    println!("never");
}
