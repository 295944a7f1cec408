//! A toolkit for code golf. Its interface is the `golf` command, which [`run`] starts.

mod cli;
mod files;
mod game;
mod hole;
mod judge;
mod process;
mod python;
mod report;
mod rust;
mod search;
mod shrink;
mod source;
mod template;
mod text;
mod toolchain;

pub use cli::run;
