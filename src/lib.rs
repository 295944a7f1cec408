//! A toolkit for code golf. Its interface is the `golf` command, which [`run`] starts.

#[cfg(not(unix))]
compile_error!(
    "golf needs Linux or macOS; on Windows, build and run it under WSL (`wsl --install`)"
);

#[cfg(unix)]
mod cli;
#[cfg(unix)]
mod core;
#[cfg(unix)]
mod host;
#[cfg(unix)]
mod lang;

#[cfg(unix)]
pub use cli::run;
