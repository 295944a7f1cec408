// Write down every idea; `golf gen` keeps the shortest combination that passes.
fn main() {
    for word in std::env::args().skip(1) {
        println!("{}", {@ word.chars().rev().collect::<String>() @| String::from_iter(word.chars().rev()) @});
    }
}
