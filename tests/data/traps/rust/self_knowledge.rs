// A program can print the names of its types, its own line numbers and its panic messages.
mod course { pub struct Green; pub fn here() -> &'static str { module_path!() } }
fn main() {
    println!("{} {}", std::any::type_name::<course::Green>(), course::here());

    println!("{} {}", line!(), column!());
    let caught = std::panic::catch_unwind(|| None::<u8>.expect("out of bounds"));
    println!("{:?}", caught.unwrap_err().downcast_ref::<String>());
    std::process::exit(3);
}
