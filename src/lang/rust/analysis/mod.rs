//! What rewrites need to know beyond syntax and names.

mod arithmetic;
pub mod effects;
pub mod facts;
pub mod inference;
mod other_code;
mod program;
mod standard;
mod streams;
mod total_calls;
pub mod types;
mod typing;

pub use other_code::other_code;
pub use program::Program;
