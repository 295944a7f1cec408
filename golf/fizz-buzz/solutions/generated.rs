fn main(){for a in 1..101{print!("{}
",[&*format!("{a}"),"Fizz","Buzz","FizzBuzz"][1>>a%3|2>>a%5*2])}}