//! The languages. They read no file and start no process.

pub mod python;
pub mod rust;
