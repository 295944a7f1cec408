//! The situations that a script puts a solution in.

use std::collections::BTreeSet;

use crate::host::game::board::{Board, Line};
use crate::host::game::script::Script;
use crate::host::game::{Ending, Game, Move, State, real};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feature {
    Seed(u64),
    NoMoves,
    /// The exponents of the first tiles, in reading order.
    Opening(u8, u8),
    Slide(Move, Shape),
    /// The move changed this line alone.
    OnlyLine(Move, usize),
    /// So many merges in one move.
    Merges(u32),
    Blocked {
        direction: Move,
        full: bool,
    },
    /// The exponent of the largest tile.
    Largest(u8),
    Spawn {
        empties: u32,
        exponent: u8,
    },
    SpawnAt {
        empties: u32,
        cell: usize,
    },
    /// A full board that only these two cells keep alive.
    OnlyPair(usize, usize),
    /// A board with no pair that only this empty cell keeps alive.
    OnlyGap(usize),
    Stuck {
        direction: Move,
        spawned: u8,
    },
    /// A stuck board with equal tiles in two cells that careless indexing takes for neighbours.
    StuckDespite(usize, usize),
    /// Two 1024s, and no 2048.
    HalfWay,
    /// No 2048 on the board, but one in the score's digits.
    ScoreReads2048,
    Win {
        stuck: bool,
    },
    End {
        ending: Ending,
        more_input: bool,
    },
}

/// A line, as far as sliding can tell lines apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shape {
    filled: [bool; 4],
    /// From each tile to the next: -1 for half, 0 for equal, 1 for double, and 2 for anything else.
    steps: [i8; 3],
    merges: usize,
}

impl Shape {
    fn of(before: Line, after: Line) -> Self {
        let tiles = |line: Line| line.into_iter().filter(|&tile| tile != 0);
        let merges = tiles(before).count() - tiles(after).count();
        let mut steps = [2; 3];
        for (step, (tile, next)) in steps
            .iter_mut()
            .zip(tiles(before).zip(tiles(before).skip(1)))
        {
            if merges > 0 && tile.abs_diff(next) < 2 {
                *step = next as i8 - tile as i8;
            }
        }
        Self {
            filled: before.map(|tile| tile != 0),
            steps,
            merges,
        }
    }
}

pub fn features(script: &Script) -> BTreeSet<Feature> {
    let states: Vec<State> = script.states().collect();
    let mut found = BTreeSet::new();
    let mut opening = states[0].board.0.into_iter().filter(|&tile| tile != 0);
    if let (Some(first), Some(second)) = (opening.next(), opening.next()) {
        found.insert(Feature::Opening(first, second));
    }
    if [*real::SEEDS.start(), *real::SEEDS.end()].contains(&script.seed) {
        found.insert(Feature::Seed(script.seed));
    }
    if script.moves.is_empty() {
        found.insert(Feature::NoMoves);
    }
    for (pair, &direction) in states.windows(2).zip(&script.moves) {
        of_move(&pair[0], direction, &pair[1], &mut found);
        of_position(&pair[1], &mut found);
    }
    if let Some(ending) = states.last().and_then(State::ending) {
        found.insert(Feature::End {
            ending,
            more_input: script.moves.len() >= states.len(),
        });
    }
    // The real game's spawn treats all cells alike; the post's follows a set's order.
    found.retain(|feature| match feature {
        Feature::SpawnAt { empties, .. } => script.game == Game::Post || *empties == 1,
        Feature::OnlyPair(..) | Feature::OnlyGap(_) | Feature::StuckDespite(..) => {
            script.game == Game::Real
        }
        _ => true,
    });
    found
}

fn of_move(before: &State, direction: Move, after: &State, found: &mut BTreeSet<Feature>) {
    let slid = before.slid(direction).board;
    let mut changed = Vec::new();
    for (index, cells) in direction.lines().iter().enumerate() {
        let (old, new) = (before.board.line(cells), slid.line(cells));
        found.insert(Feature::Slide(direction, Shape::of(old, new)));
        changed.extend((old != new).then_some(index));
    }
    if let [index] = changed[..] {
        found.insert(Feature::OnlyLine(direction, index));
    }
    let empties = slid.empties();
    let Some(cell) = (0..16).find(|&cell| slid.0[cell] != after.board.0[cell]) else {
        found.insert(Feature::Blocked {
            direction,
            full: empties == 0,
        });
        return;
    };
    let exponent = after.board.0[cell];
    found.extend([
        Feature::Merges(empties - before.board.empties()),
        Feature::Spawn { empties, exponent },
        Feature::SpawnAt { empties, cell },
    ]);
    if after.board.is_stuck() {
        found.insert(Feature::Stuck {
            direction,
            spawned: exponent,
        });
    }
}

fn of_position(state: &State, found: &mut BTreeSet<Feature>) {
    let board = &state.board;
    found.extend(board.0.iter().max().copied().map(Feature::Largest));
    if state.ending() == Some(Ending::Win) {
        found.insert(Feature::Win {
            stuck: board.is_stuck(),
        });
        return;
    }
    found.extend(is_half_way(board).then_some(Feature::HalfWay));
    found.extend(
        state
            .score
            .to_string()
            .contains("2048")
            .then_some(Feature::ScoreReads2048),
    );
    if board.empties() > 1 {
        return;
    }
    let pairs: Vec<_> = board.pairs().collect();
    match (board.0.iter().position(|&tile| tile == 0), &pairs[..]) {
        (None, &[(a, b)]) => found.extend([Feature::OnlyPair(a, b)]),
        (Some(cell), []) => found.extend([Feature::OnlyGap(cell)]),
        (None, []) => found.extend(
            false_neighbours()
                .filter(|&(a, b)| board.0[a] == board.0[b])
                .map(|(a, b)| Feature::StuckDespite(a, b)),
        ),
        _ => {}
    }
}

pub fn is_half_way(board: &Board) -> bool {
    board
        .0
        .iter()
        .filter(|&&tile| tile == real::WINNING - 1)
        .count()
        == 2
}

/// The two ends of each row and column, and the end of each row with the start of the next.
fn false_neighbours() -> impl Iterator<Item = (usize, usize)> {
    (0..4).flat_map(|i| {
        [
            (4 * i, 4 * i + 3),
            (i, i + 12),
            (4 * i + 3, (4 * i + 4) % 16),
        ]
    })
}

fn covered(game: Game) -> BTreeSet<Feature> {
    super::scripts(game)
        .flat_map(|(_, script)| features(&script))
        .collect()
}

/// What both suites need: every kind of merge and blocked move, in every direction.
fn common_needs(slide: impl Fn(Line) -> Line) -> Vec<Feature> {
    let mut needs = vec![Feature::NoMoves, Feature::HalfWay];
    needs.extend((0..=4).map(Feature::Merges));
    for direction in Move::ALL {
        // Every line of 2s and 4s, and the chain 2 2 4 8.
        let lines = (0..81u8)
            .map(|n| [n % 3, n / 3 % 3, n / 9 % 3, n / 27])
            .chain([[1, 1, 2, 3]]);
        needs.extend(lines.map(|line| Feature::Slide(direction, Shape::of(line, slide(line)))));
        needs.extend([false, true].map(|full| Feature::Blocked { direction, full }));
        needs.extend((0..4).map(|line| Feature::OnlyLine(direction, line)));
        needs.extend([1, 2].map(|spawned| Feature::Stuck { direction, spawned }));
    }
    needs
}

fn assert_covers(game: Game, mut needs: Vec<Feature>) {
    let covered = covered(game);
    needs.retain(|feature| !covered.contains(feature));
    assert_eq!(needs, [], "the suite of {} misses these", game.name());
}

#[test]
fn the_real_suite_covers_the_rules() {
    let mut needs = common_needs(|line| real::slide(line, &mut 0));
    needs.extend([
        Feature::Seed(1),
        Feature::Seed(2_147_483_646),
        Feature::ScoreReads2048,
    ]);
    needs.extend([(1, 1), (1, 2), (2, 1), (2, 2)].map(|(a, b)| Feature::Opening(a, b)));
    needs.extend(Board([1; 16]).pairs().map(|(a, b)| Feature::OnlyPair(a, b)));
    needs.extend((0..16).map(Feature::OnlyGap));
    needs.extend(false_neighbours().map(|(a, b)| Feature::StuckDespite(a, b)));
    for empties in 1..=14 {
        needs.extend([1, 2].map(|exponent| Feature::Spawn { empties, exponent }));
    }
    for yes in [false, true] {
        needs.push(Feature::Win { stuck: yes });
        needs.extend([Ending::Win, Ending::Lose].map(|ending| Feature::End {
            ending,
            more_input: yes,
        }));
    }
    assert_covers(Game::Real, needs);
}

#[test]
fn the_post_suite_covers_the_rules() {
    let mut needs = common_needs(crate::host::game::post::slide);
    // Up to 16384, which has five digits.
    needs.extend((2..=14).map(Feature::Largest));
    for empties in 1..=12 {
        needs.extend([1, 2].map(|exponent| Feature::Spawn { empties, exponent }));
        // After a slide, a lone empty cell is at an edge.
        let cells = (0..16).filter(|cell| empties > 1 || ![5, 6, 9, 10].contains(cell));
        needs.extend(cells.map(|cell| Feature::SpawnAt { empties, cell }));
    }
    assert_covers(Game::Post, needs);
    let covered = covered(Game::Post);
    for empties in 13..=15 {
        assert!((1..=2).any(|exponent| covered.contains(&Feature::Spawn { empties, exponent })));
    }
}
