//! The `golf` command, run as a user runs it.

mod bundle;
mod check;
mod earned;
mod find;
mod generate;
mod hint;
mod holes;
mod import;
mod judges;
mod languages;
mod min;
mod nothing_lost;
mod play;
mod report;
mod search;
mod support;
mod targets;
mod traps;
mod unruly;
mod watch;
mod wrong_games;
