//! Players that write scripts: careless ones, and one that looks ahead.

use fastrand::Rng;

use super::script::Script;
use super::{Game, Move, SEEDS, State, real};

/// The positions that a look-ahead keeps at each move.
pub const BEAM: usize = 8;

/// One script in fifteen is played well, up to a 2048.
pub fn fresh(game: Game, seed: u64) -> Script {
    let rng = &mut Rng::with_seed(!seed);
    if rng.u8(..15) > 0 {
        return careless(game, seed);
    }
    let mut script = Script::new(game, rng.u64(SEEDS));
    look_ahead(&mut script, BEAM, disorder, |state| {
        state.board.0.contains(&real::WINNING)
    });
    // Only `2048-post` goes on from here.
    wander(&mut script, rng.usize(..100), 0, rng);
    type_past_the_end(&mut script, rng);
    script
}

/// A short game, one with many blocked moves, or one played until the board is stuck.
pub fn careless(game: Game, seed: u64) -> Script {
    let rng = &mut Rng::with_seed(seed);
    let mut script = Script::new(game, rng.u64(SEEDS));
    match rng.u8(..4) {
        0 => wander(&mut script, rng.usize(..40), 0, rng),
        1 => wander(&mut script, rng.usize(10..120), 70, rng),
        _ => wander(&mut script, usize::MAX, rng.u8(..30), rng),
    }
    type_past_the_end(&mut script, rng);
    script
}

fn type_past_the_end(script: &mut Script, rng: &mut Rng) {
    if script.last_state().is_over() {
        script.moves.extend((0..rng.u8(..5)).map(|_| any_move(rng)));
    }
}

fn any_move(rng: &mut Rng) -> Move {
    Move::ALL[usize::from(rng.u8(..4))]
}

/// Adds up to `count` random moves while any move is left. Repeated moves are often blocked.
fn wander(script: &mut Script, count: usize, repeat_percent: u8, rng: &mut Rng) {
    let mut state = script.last_state();
    for _ in 0..count {
        if state.is_over() {
            return;
        }
        let repeated = script
            .moves
            .last()
            .filter(|_| rng.u8(..100) < repeat_percent);
        let direction = repeated.copied().unwrap_or_else(|| any_move(rng));
        state = state.after(direction);
        script.moves.push(direction);
    }
}

/// Low for boards with few tiles, which fall in size along a path that snakes through the rows.
pub fn disorder(state: &State) -> u32 {
    const SNAKE: [usize; 16] = [0, 1, 2, 3, 7, 6, 5, 4, 8, 9, 10, 11, 15, 14, 13, 12];
    let value = |cell: usize| 1u32 << state.board.0[cell];
    let rises = SNAKE
        .windows(2)
        .map(|pair| value(pair[1]).saturating_sub(value(pair[0])));
    4 * (16 - state.board.empties()) + rises.sum::<u32>()
}

/// Extends the script by a beam search that keeps the positions of lowest `cost`. Says whether it
/// reached the goal; if not, the script goes as far as any line of play did.
pub fn look_ahead(
    script: &mut Script,
    width: usize,
    cost: impl Fn(&State) -> u32,
    goal: impl Fn(&State) -> bool,
) -> bool {
    // For each move, how each kept position came about: its parent's index and the direction.
    let mut history: Vec<Vec<(usize, Move)>> = Vec::new();
    let mut beam = vec![script.last_state()];
    while !goal(&beam[0]) {
        let mut children = Vec::new();
        for (parent, state) in beam
            .iter()
            .enumerate()
            .filter(|(_, state)| state.ending().is_none())
        {
            for direction in Move::ALL {
                let child = state.after(direction);
                if child.board != state.board {
                    let rank = (
                        !goal(&child),
                        cost(&child),
                        u128::from_le_bytes(child.board.0),
                    );
                    children.push((rank, child, (parent, direction)));
                }
            }
        }
        if children.is_empty() {
            break;
        }
        children.sort_by_key(|child| child.0);
        children.dedup_by_key(|child| child.0);
        children.truncate(width);
        beam = children.iter().map(|child| child.1).collect();
        history.push(children.iter().map(|child| child.2).collect());
    }
    let start = script.moves.len();
    let mut index = 0;
    for step in history.iter().rev() {
        script.moves.push(step[index].1);
        index = step[index].0;
    }
    script.moves[start..].reverse();
    goal(&beam[0])
}
