fn main() {
    for number in 1..101 {
        //@ choose
        match (number % 3, number % 5) {
            (0, 0) => println!("FizzBuzz"),
            (0, _) => println!("Fizz"),
            (_, 0) => println!("Buzz"),
            _ => println!("{number}"),
        }
        //@ or
        // A remainder that is not 0 shifts its bit away. `&*` makes the first element a `&str`.
        println!("{}", [&*format!("{number}"), "Fizz", "Buzz", "FizzBuzz"][1 >> number % 3 | 2 >> number % 5 * 2])
        //@ end
    }
}
