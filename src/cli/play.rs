//! Plays a built-in game in a terminal.

use std::io::{self, IsTerminal, Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use anstyle::{Ansi256Color, Style};
use anyhow::{Context, ensure};
use rustix::termios::{self, LocalModes, OptionalActions, SpecialCodeIndex, Termios};
use signal_hook::consts::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGUSR1, SIGUSR2};
use signal_hook::iterator::Signals;

use crate::host::game::{Ending, Game, Move, SEEDS, State};

/// Those that people send, and that end or stop a process.
const SIGNALS: [i32; 8] = [
    SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGALRM, SIGUSR1, SIGUSR2,
];
const CTRL_D: u8 = 4;
const ESCAPE: u8 = 0x1b;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Event {
    Move(Move),
    Quit,
    Signal(i32),
}

/// Plays until the game ends or the player quits. With no seed, one is picked and shown.
pub fn interactive(game: Game, seed: Option<u64>) -> anyhow::Result<()> {
    let (seed, title) = match game {
        Game::Real => {
            let seed = seed.unwrap_or_else(|| fastrand::u64(SEEDS));
            let (first, last) = SEEDS.into_inner();
            ensure!(
                SEEDS.contains(&seed),
                "the seed {seed} is out of range: it must be from {first} to {last}"
            );
            (seed, format!("{}, seed {seed}", game.name()))
        }
        Game::Post => {
            ensure!(seed.is_none(), "{} takes no seed", game.name());
            (0, game.name().to_owned())
        }
    };
    ensure!(
        io::stdin().is_terminal() && io::stdout().is_terminal(),
        "playing needs a terminal; to play the moves in a file, use --script FILE"
    );
    let events = listen().context("cannot watch for signals")?;
    let mut screen = Screen::open().context("cannot set up the terminal")?;
    let mut state = State::new(game, seed);
    loop {
        screen.draw(&picture(game, &title, &state))?;
        if state.is_over() {
            return Ok(());
        }
        match events.recv().unwrap_or(Event::Quit) {
            Event::Move(direction) => state = state.after(direction),
            Event::Quit => return Ok(()),
            Event::Signal(signal) => {
                drop(screen);
                // Returns only from Ctrl-Z, once the shell has resumed the game.
                signal_hook::low_level::emulate_default_handler(signal)?;
                screen = Screen::open()?;
            }
        }
    }
}

fn listen() -> io::Result<Receiver<Event>> {
    let (keys, events) = mpsc::channel();
    let interrupts = keys.clone();
    let mut signals = Signals::new(SIGNALS)?;
    thread::spawn(move || {
        signals
            .forever()
            .try_for_each(|signal| interrupts.send(Event::Signal(signal)))
    });
    thread::spawn(move || {
        let mut bytes = io::stdin().lock().bytes().map_while(Result::ok);
        while let Some(event) = next_key(&mut bytes) {
            keys.send(event)?;
        }
        keys.send(Event::Quit)
    });
    Ok(events)
}

/// Skips every key that means nothing here, with the whole of its escape sequence.
fn next_key(bytes: &mut impl Iterator<Item = u8>) -> Option<Event> {
    let mut after_escape = false;
    loop {
        let byte = bytes.next()?;
        let direction = match byte {
            b'[' | b'O' if after_escape => match bytes.find(|byte| *byte >= b'@')? {
                b'A' => Some(Move::Up),
                b'B' => Some(Move::Down),
                b'C' => Some(Move::Right),
                b'D' => Some(Move::Left),
                _ => None,
            },
            b'q' | b'Q' | CTRL_D => return Some(Event::Quit),
            _ => Move::from_key(byte.into()),
        };
        if let Some(direction) = direction {
            return Some(Event::Move(direction));
        }
        after_escape = byte == ESCAPE;
    }
}

fn picture(game: Game, title: &str, state: &State) -> String {
    let bold = Style::new().bold();
    let mut text = format!("{bold}{title}{bold:#}\n\n");
    for row in state.board.rows() {
        for line in 0..3 {
            for number in row {
                let label = match (line, number) {
                    (1, 0) => ".".to_owned(),
                    (1, _) => number.to_string(),
                    _ => String::new(),
                };
                let style = tile_style(number);
                text += &format!("{style}{label:^8}{style:#}");
            }
            text.push('\n');
        }
    }
    if game == Game::Real {
        text += &format!("\nScore {bold}{}{bold:#}", state.score);
    }
    let status = match state.ending() {
        Some(Ending::Win) => "WIN",
        Some(Ending::Lose) => "LOSE",
        None if state.is_over() => "No move is left.",
        None => "Arrows or w a s d move; q quits.",
    };
    format!("{text}\n{status}\n")
}

fn tile_style(number: u32) -> Style {
    // Grey for an empty cell, then from cream through red to gold, and purple past 2048.
    const BACKGROUNDS: [u8; 13] = [
        250, 255, 230, 223, 216, 209, 203, 229, 228, 227, 221, 220, 141,
    ];
    let exponent = number.checked_ilog2().unwrap_or(0) as usize;
    let background = Ansi256Color(BACKGROUNDS[exponent.min(BACKGROUNDS.len() - 1)]);
    Ansi256Color(235).on(background).bold()
}

/// The terminal, passing on single keys with no echo until this is dropped.
struct Screen {
    saved: Termios,
    lines_drawn: usize,
}

impl Screen {
    fn open() -> io::Result<Self> {
        let screen = Self {
            saved: termios::tcgetattr(io::stdin())?,
            lines_drawn: 0,
        };
        let mut single_keys = screen.saved.clone();
        single_keys.local_modes -= LocalModes::ICANON | LocalModes::ECHO;
        single_keys.special_codes[SpecialCodeIndex::VMIN] = 1;
        single_keys.special_codes[SpecialCodeIndex::VTIME] = 0;
        termios::tcsetattr(io::stdin(), OptionalActions::Now, &single_keys)?;
        Ok(screen)
    }

    /// Draws over the last picture, so that the final board stays among the shell's output.
    fn draw(&mut self, picture: &str) -> io::Result<()> {
        let mut frame = b"\x1b[?25l".to_vec();
        if self.lines_drawn > 0 {
            write!(frame, "\x1b[{}F\x1b[J", self.lines_drawn)?;
        }
        // Only the colours are optional: the cursor must move under NO_COLOR too.
        let colours = anstream::AutoStream::choice(&io::stdout());
        anstream::AutoStream::new(&mut frame, colours).write_all(picture.as_bytes())?;
        self.lines_drawn = picture.lines().count();
        io::stdout().write_all(&frame)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // These fail only when the terminal has gone, and then there is nothing to restore.
        let _ = termios::tcsetattr(io::stdin(), OptionalActions::Flush, &self.saved);
        let _ = io::stdout()
            .write_all(b"\x1b[?25h")
            .and_then(|()| io::stdout().flush());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letters_and_arrows_move_and_other_keys_are_skipped() {
        let mut typed = b"wD\x1b[A\x1bOD\x1b[1;5Bx\x1b[15~\x1bOS\x1b\x1b[C\x1bq"
            .iter()
            .copied();
        let events: Vec<_> = std::iter::from_fn(|| next_key(&mut typed)).collect();
        let moves = [
            Move::Up,
            Move::Right,
            Move::Up,
            Move::Left,
            Move::Down,
            Move::Right,
        ];
        assert_eq!(events[..6], moves.map(Event::Move));
        assert_eq!(events[6..], [Event::Quit]);
    }

    #[test]
    fn the_picture_reads_without_colour() {
        let state = State::new(Game::Real, 1).after(Move::Up);
        let coloured = picture(Game::Real, "2048, seed 1", &state);
        let plain = anstream::adapter::strip_str(&coloured).to_string();
        let words: Vec<_> = plain.split_whitespace().collect();
        assert_eq!(
            words.join(" "),
            "2048, seed 1 . . . 4 2 . . . . . . . . . . . Score 4 Arrows or w a s d move; q quits."
        );
    }
}
