//! What rewrites need to know beyond syntax and names.

mod arithmetic;
pub mod effects;
pub mod facts;
pub mod inference;
mod program;
mod streams;
pub mod types;
mod typing;

pub use program::{Program, other_code};
