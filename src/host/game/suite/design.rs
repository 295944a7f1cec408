//! Chooses the suites: scripts steered into rare situations, then random ones that add the most.

use std::collections::BTreeSet;

use super::coverage::{Feature, features, is_half_way};
use crate::host::game::player::{BEAM, careless, disorder, look_ahead};
use crate::host::game::script::Script;
use crate::host::game::{Ending, Game, Move, SEEDS, State};

const CANDIDATES: u64 = 800;
/// The generator's next state is 1, which has no tens.
const SEED_BEFORE_ONE: u64 = 1_899_818_559;

type Suite = Vec<(String, Script)>;

fn with_keys(mut script: Script, keys: &str) -> Script {
    script.moves.extend(keys.chars().filter_map(Move::from_key));
    script
}

fn steered(
    mut script: Script,
    width: usize,
    cost: fn(&State) -> u32,
    goal: impl Fn(&State) -> bool,
) -> Option<Script> {
    look_ahead(&mut script, width, cost, goal).then_some(script)
}

fn real_specials() -> Vec<(&'static str, Script)> {
    let new = |seed| Script::new(Game::Real, seed);
    let has_won = |state: &State| state.ending() == Some(Ending::Win);
    let win = (2..100).find_map(|seed| {
        let start = steered(new(seed), BEAM, disorder, |state| state.score >= 2048)?;
        (start.last_state().score == 2048).then(|| steered(start, BEAM, disorder, has_won))?
    });
    let stuck_win = (100..110).find_map(|seed| {
        let start = steered(new(seed), BEAM, disorder, |state| is_half_way(&state.board))?;
        let least_room = |state: &State| state.board.empties();
        steered(start, 32 * BEAM, least_room, |state| {
            has_won(state) && state.board.is_stuck()
        })
    });
    let upside_down = |state: &State| {
        let mut turned = *state;
        turned.board.0.reverse();
        disorder(&turned)
    };
    let far_win = steered(new(200), BEAM, upside_down, has_won);
    vec![
        ("no-moves", new(7)),
        (
            "smallest-seed",
            with_keys(new(*SEEDS.start()), "aawwddsswasd"),
        ),
        ("largest-seed", with_keys(new(*SEEDS.end()), "dsawddssaaww")),
        ("smallest-state", with_keys(new(SEED_BEFORE_ONE), "sdwa")),
        ("win-then-more-input", with_keys(win.unwrap(), "wasd")),
        ("win-in-the-last-row", far_win.unwrap()),
        ("win-on-a-stuck-board", stuck_win.unwrap()),
    ]
}

fn post_specials() -> Vec<(&'static str, Script)> {
    let new = || Script::new(Game::Post, 0);
    let five_digits = steered(new(), BEAM, disorder, |state| state.board.0.contains(&14));
    vec![
        ("no-moves", new()),
        ("opening", with_keys(new(), "wwaassddwdsa")),
        (
            "five-digit-tile",
            with_keys(five_digits.unwrap(), "wasdwdsa"),
        ),
    ]
}

fn design(game: Game) -> Suite {
    let specials = match game {
        Game::Real => real_specials(),
        Game::Post => post_specials(),
    };
    let mut suite: Suite = specials
        .into_iter()
        .map(|(name, script)| (name.to_owned(), script))
        .collect();
    let mut covered: BTreeSet<Feature> = suite
        .iter()
        .flat_map(|(_, script)| features(script))
        .collect();
    let mut candidates: Vec<_> = (0..CANDIDATES)
        .map(|seed| careless(game, seed))
        .map(|script| (features(&script), script))
        .collect();
    for number in 1.. {
        for (new, _) in &mut candidates {
            new.retain(|feature| !covered.contains(feature));
        }
        candidates.retain(|(new, _)| !new.is_empty());
        let Some((new, script)) = candidates.iter().max_by_key(|(new, _)| new.len()) else {
            break;
        };
        covered.extend(new);
        let kind = if script.last_state().board.is_stuck() {
            "stuck"
        } else {
            "random"
        };
        suite.push((format!("{kind}-{number}"), script.clone()));
    }
    suite.sort_by_key(|(_, script)| script.moves.len());
    suite
}

#[test]
fn the_kept_suites_are_the_designed_ones() {
    for game in Game::ALL {
        let line = |(name, script): (String, Script)| {
            let keys: String = script
                .moves
                .iter()
                .map(|direction| direction.key())
                .collect();
            let seed = if game == Game::Real {
                format!(" {}", script.seed)
            } else {
                String::new()
            };
            format!("{name}:{seed} {keys}").trim_end().to_owned() + "\n"
        };
        let designed: String = design(game).into_iter().map(line).collect();
        if std::env::var_os("UPDATE_SUITES").is_some() {
            let path = format!(
                "{}/src/host/game/suite/{}.txt",
                env!("CARGO_MANIFEST_DIR"),
                game.name()
            );
            std::fs::write(path, &designed).unwrap();
        } else {
            assert!(
                designed.lines().eq(super::text(game).lines()),
                "run with UPDATE_SUITES=1 to keep the new suite"
            );
        }
    }
}
