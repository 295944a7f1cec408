//! Everything that touches the machine.

pub mod bundle;
pub mod check;
pub mod delivery;
pub mod files;
pub mod find;
pub mod game;
pub mod generate;
pub mod hint;
pub mod hole;
pub mod judge;
pub mod languages;
pub mod minimise;
pub mod notice;
pub mod oracle;
pub mod process;
pub mod report;
pub mod search;
mod sieve;
pub mod toolchain;
pub mod watch;
