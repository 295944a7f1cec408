//! The `golf` command, run as a user runs it.

mod check;
mod generate;
mod holes;
mod judges;
mod min;
mod nothing_lost;
mod play;
mod report;
mod support;
mod unruly;
mod wrong_games;
