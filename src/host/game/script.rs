//! A seed and moves, as people write them and as solutions read them.

use super::{Game, Move, SEEDS, State};
use crate::core::source::{SourceError, decode_text};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Script {
    pub game: Game,
    /// Means nothing in `2048-post`.
    pub seed: u64,
    pub moves: Vec<Move>,
}

impl Script {
    pub fn new(game: Game, seed: u64) -> Self {
        Self {
            game,
            seed,
            moves: Vec::new(),
        }
    }

    pub fn parse(game: Game, input: &[u8]) -> Result<Self, SourceError> {
        let text = decode_text(input)?;
        let error = |rest: &str, message| {
            SourceError::at(text.as_bytes(), text.len() - rest.len(), message)
        };
        let mut script = Self::new(game, 0);
        let mut rest = skip_blanks(&text);
        if game == Game::Real {
            (script.seed, rest) = split_seed(rest).map_err(|message| error(rest, message))?;
        }
        loop {
            rest = skip_blanks(rest);
            let Some(key) = rest.chars().next() else {
                return Ok(script);
            };
            let direction =
                Move::from_key(key).ok_or_else(|| error(rest, not_a_move(game, key)))?;
            script.moves.push(direction);
            rest = &rest[1..];
        }
    }

    pub fn to_input(&self) -> Vec<u8> {
        let mut input = match self.game {
            Game::Real => format!("{}\n", self.seed),
            Game::Post => String::new(),
        };
        input.extend(
            self.moves
                .iter()
                .flat_map(|direction| [direction.key(), '\n']),
        );
        input.into_bytes()
    }

    /// The opening position, and the one after each move until the game ends.
    pub fn states(&self) -> impl Iterator<Item = State> {
        let mut moves = self.moves.iter();
        std::iter::successors(Some(State::new(self.game, self.seed)), move |state| {
            let direction = moves.next().filter(|_| state.ending().is_none())?;
            Some(state.after(*direction))
        })
    }

    pub fn last_state(&self) -> State {
        self.states().last().expect("there is an opening position")
    }
}

/// Skips whitespace and comments.
fn skip_blanks(mut text: &str) -> &str {
    while let Some(comment) = text.trim_start().strip_prefix('#') {
        text = comment.trim_start_matches(|c| c != '\n');
    }
    text.trim_start()
}

fn split_seed(text: &str) -> Result<(u64, &str), String> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit() || "+-.,_".contains(c));
    let word = &text[..text.len() - rest.len()];
    let range = format!("a whole number from {} to {}", SEEDS.start(), SEEDS.end());
    match word.parse() {
        Ok(seed) if SEEDS.contains(&seed) => Ok((seed, rest)),
        _ if word.is_empty() => Err(format!("the seed is missing: a script starts with {range}")),
        _ => {
            let ellipsis = if word.len() > 30 { "..." } else { "" };
            Err(format!(
                "the seed {word:.30}{ellipsis} is out of range: it must be {range}"
            ))
        }
    }
}

fn not_a_move(game: Game, key: char) -> String {
    let hint = match game {
        Game::Real if key.is_ascii_digit() => "a script has one seed, and then",
        Game::Post if key.is_ascii_digit() => "2048-post takes no seed, only",
        _ => "the moves are",
    };
    format!("{key:?} is not a move: {hint} w (up), a (left), s (down) and d (right)")
}
