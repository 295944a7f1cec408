//! Ways to propose small programs. What "accepted" means is the caller's closure.

mod back_out;
mod shrinker;
mod tournament;
mod variants;

pub use shrinker::{Polished, Shrinker};
pub use tournament::{Entrant, Standings, Tournament, Winner};

/// Whether a program behaves as it must. An error is a fault of the tools, not of the program.
pub type Accept<'a> = &'a (dyn Fn(&[u8]) -> anyhow::Result<bool> + Sync);
