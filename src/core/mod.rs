//! What knows no language and starts no process.

pub mod bundle;
pub mod find;
pub mod golfer;
pub mod language;
pub mod problem;
pub mod rule;
pub mod search;
pub mod seen;
pub mod shrink;
pub mod source;
pub mod template;
pub mod text;
