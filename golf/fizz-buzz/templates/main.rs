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
        // Each remainder that is not 0 sets one bit of an index.
        println!("{}", ["FizzBuzz", "Buzz", "Fizz", &format!("{number}")][1.min(number % 3) + 2.min(number % 5 * 2)])
        //@ end
    }
}
