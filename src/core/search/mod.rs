//! Finds the smallest program that is accepted. What "accepted" means is the caller's closure.

mod back_out;
mod examiner;
mod memo;
mod packing;
mod shrinker;
mod tournament;
mod variants;

pub use examiner::Examiner;
pub use memo::Memo;
pub use shrinker::{Polished, Shrinker, Target};
pub use tournament::{Entrant, Standings, Tournament, Winner};
pub use variants::Trial;

/// Whether a program behaves as it must. An error is a fault of the tools, not of the program.
pub type Accept<'a> = &'a (dyn Fn(&[u8]) -> anyhow::Result<bool> + Sync);
