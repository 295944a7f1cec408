//! The two built-in games: their reference engines, and scripts that play them.

mod board;
mod player;
mod post;
mod real;
mod script;
mod state;
mod suite;
#[cfg(test)]
mod tests;

pub use board::Move;
pub use real::SEEDS;
pub use state::{Ending, State};

use crate::core::source::SourceError;
use script::Script;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Game {
    /// `2048`, the real game.
    Real,
    /// `2048-post`, the blog post's program.
    Post,
}

impl Game {
    pub const ALL: [Self; 2] = [Self::Real, Self::Post];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|game| game.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Real => "2048",
            Self::Post => "2048-post",
        }
    }

    /// The lines of an input that come before its moves.
    pub fn header_lines(self) -> usize {
        usize::from(self == Self::Real)
    }

    /// The reference output for a script file or a case's standard input.
    pub fn transcript(self, input: &[u8]) -> Result<Vec<u8>, SourceError> {
        let script = Script::parse(self, input)?;
        let mut output = Vec::new();
        for state in script.states() {
            state.print(&mut output);
        }
        Ok(output)
    }

    /// The script as a solution reads it: the seed, if any, then one move a line.
    pub fn canonical_input(self, input: &[u8]) -> Result<Vec<u8>, SourceError> {
        Ok(Script::parse(self, input)?.to_input())
    }

    /// The default cases as names and inputs, shortest first.
    pub fn suite(self) -> Vec<(String, Vec<u8>)> {
        suite::scripts(self)
            .map(|(name, script)| (name.to_owned(), script.to_input()))
            .collect()
    }

    /// One generated input. About one in fifteen is a long game, played well.
    pub fn fresh(self, seed: u64) -> Vec<u8> {
        player::fresh(self, seed).to_input()
    }

    /// The move, counted from 1, that printed a byte of the reference output; `None` for the opening
    /// frame. An offset past the end belongs to the last frame.
    pub fn move_at(self, input: &[u8], output_offset: usize) -> Option<(usize, char)> {
        let script = Script::parse(self, input).ok()?;
        let mut output = Vec::new();
        let mut played = 0;
        for (number, state) in script.states().enumerate() {
            played = number;
            state.print(&mut output);
            if output.len() > output_offset {
                break;
            }
        }
        Some((played, script.moves[played.checked_sub(1)?].key()))
    }
}
