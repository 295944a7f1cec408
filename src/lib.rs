//! A toolkit for code golf. Its interface is the `golf` command, which [`run`] starts.

mod cli;
mod game;
mod python;
mod rust;
mod shrink;
mod source;

pub use cli::run;
