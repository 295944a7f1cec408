//! Shrinks Rust source.

mod edition;

pub use edition::Edition;
