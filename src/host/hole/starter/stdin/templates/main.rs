// Write down every idea; `golf gen` keeps the shortest combination that passes.
fn main() {
    let line = std::io::stdin().lines().next().unwrap().unwrap();
    //@ choose
    for width in 1..=line.parse().unwrap() {
        println!("{}", "*".repeat(width));
    }
    //@ or
    // Pad an empty string with stars.
    for width in 1..=line.parse().unwrap() {
        println!("{:*<width$}", "");
    }
    //@ end
}
