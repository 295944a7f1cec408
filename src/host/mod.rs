//! Everything that touches the machine.

pub mod files;
pub mod game;
pub mod hole;
pub mod judge;
pub mod notice;
pub mod process;
pub mod report;
pub mod toolchain;
