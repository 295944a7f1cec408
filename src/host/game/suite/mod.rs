//! The default scripts. Choosing them takes a search, so they are kept as text, one a line, and a
//! test shows that `design` still chooses the same.

#[cfg(test)]
mod coverage;
#[cfg(test)]
mod design;

use super::Game;
use super::script::Script;

fn text(game: Game) -> &'static str {
    match game {
        Game::Real => include_str!("2048.txt"),
        Game::Post => include_str!("2048-post.txt"),
    }
}

pub fn scripts(game: Game) -> impl Iterator<Item = (&'static str, Script)> {
    text(game).lines().map(move |line| {
        let (name, script) = line.split_once(':').expect("each line starts with a name");
        (
            name,
            Script::parse(game, script.as_bytes()).expect("the suite is valid"),
        )
    })
}
