// The same text can name other variables, which a macro for it would not see.
fn main() {
    let mut text = String::from("the ninth hole of the day");
    println!("{}", text.chars().rev().skip(2).step_by(3).filter(|c| *c > 'f').count());
    text += " is long";
    println!("{}", text.chars().rev().skip(2).step_by(3).filter(|c| *c > 'f').count());
    text += " and narrow";
    println!("{}", text.chars().rev().skip(2).step_by(3).filter(|c| *c > 'f').count());
    for text in ["short", "rather longer than that"] {
        println!("{}", text.bytes().rev().skip(1).step_by(2).filter(|c| *c > 103).count());
    }
    println!("{}", text.bytes().rev().skip(1).step_by(2).filter(|c| *c > 103).count());
}
