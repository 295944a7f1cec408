//! A toolkit for code golf. Its interface is the `golf` command, which [`run`] starts.

mod cli;
mod core;
mod host;
mod lang;

pub use cli::run;
