fn main() {
    for number in 1..101 {
        // Each remainder that is not 0 sets one bit of an index.
        println!("{}", ["FizzBuzz", "Buzz", "Fizz", &format!("{number}")][1.min(number % 3) + 2.min(number % 5 * 2)])
    }
}
