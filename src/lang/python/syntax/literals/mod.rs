//! The shortest spelling of each literal.

mod numbers;
mod strings;

pub use numbers::{float, imaginary, int};
pub use strings::{Piece, Style, Within, bytes, fstring_text, string};
