fn main(){for a in 1..101{print!("{}
",["FizzBuzz","Buzz","Fizz",&format!("{a}")][1.min(a%3)+2.min(a%5*2)])}}