//! A toolkit for code golf. Its interface is the `golf` command, which [`run`] starts.

mod cli;
mod game;
mod process;
mod python;
mod rust;
mod shrink;
mod source;
mod toolchain;

pub use cli::run;
