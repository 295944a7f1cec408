//! From text to a tree, and back.

pub mod ast;
pub mod literals;
pub mod parse;
pub mod print;
