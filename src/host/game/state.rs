//! A game in progress.

use super::board::{Board, Move};
use super::{Game, post, real};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    Win,
    Lose,
}

#[derive(Clone, Copy, Debug)]
pub struct State {
    game: Game,
    pub board: Board,
    /// Always 0 in `2048-post`.
    pub score: u32,
    /// The generator's state in `2048`, and the number of its draws in `2048-post`.
    random: u64,
    has_moved: bool,
}

impl State {
    /// The opening position. `2048` needs a seed in [`SEEDS`](super::SEEDS); `2048-post` ignores it.
    pub fn new(game: Game, seed: u64) -> Self {
        let (mut board, mut random) = (Board::default(), seed);
        match game {
            Game::Real => (0..2).for_each(|_| real::spawn(&mut board, &mut random)),
            Game::Post => (board, random) = (post::opening(), 0),
        }
        Self {
            game,
            board,
            score: 0,
            random,
            has_moved: false,
        }
    }

    /// The position once the tiles have slid, before a new one appears.
    pub(super) fn slid(&self, direction: Move) -> Self {
        let mut score = self.score;
        let board = match self.game {
            Game::Real => self
                .board
                .slid(direction, |line| real::slide(line, &mut score)),
            Game::Post => self.board.slid(direction, post::slide),
        };
        Self {
            board,
            score,
            has_moved: true,
            ..*self
        }
    }

    #[must_use]
    pub fn after(&self, direction: Move) -> Self {
        let mut next = self.slid(direction);
        if next.board != self.board {
            match self.game {
                Game::Real => real::spawn(&mut next.board, &mut next.random),
                Game::Post => post::spawn(&mut next.board, direction, &mut next.random),
            }
        }
        next
    }

    pub fn ending(&self) -> Option<Ending> {
        match self.game {
            Game::Real if self.board.0.contains(&real::WINNING) => Some(Ending::Win),
            Game::Real if self.board.is_stuck() => Some(Ending::Lose),
            _ => None,
        }
    }

    /// No move will change anything. `2048-post` gets here without saying so.
    pub fn is_over(&self) -> bool {
        self.ending().is_some() || self.board.is_stuck()
    }

    /// Appends all that a solution prints on reaching this position.
    pub fn print(&self, output: &mut Vec<u8>) {
        match self.game {
            Game::Real => output.extend(real::frame(&self.board, self.score).bytes()),
            Game::Post => {
                if self.has_moved {
                    output.extend(post::frame(&self.board).bytes());
                }
                output.push(post::PROMPT);
            }
        }
        match self.ending() {
            Some(Ending::Win) => output.extend(b"WIN\n"),
            Some(Ending::Lose) => output.extend(b"LOSE\n"),
            None => {}
        }
    }
}
