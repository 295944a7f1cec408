//! What rewrites need to know beyond syntax and names.

pub mod effects;
mod program;
pub mod types;

pub use program::{Program, other_code};
