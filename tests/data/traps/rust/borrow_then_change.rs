// A value read through a borrow must be read before its source changes, though the borrow goes.
fn length(list: &Vec<i32>) -> usize { list.len() }
fn main() {
    let mut list = vec![3, 1, 2];
    let before = length(&list);
    list.clear();
    println!("{before}");
    let mut total = 1;
    let view = &total;
    let mut copy = total;
    copy += 1;
    println!("{view} {view} {copy}");
    let kept = copy;
    copy += 1;
    println!("{kept} {kept} {copy}");
    total = 0;
    let _ = total;
}
