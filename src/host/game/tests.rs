use std::path::Path;

use super::*;

fn transcript(game: Game, input: &str) -> String {
    String::from_utf8(game.transcript(input.as_bytes()).unwrap()).unwrap()
}

#[test]
fn recorded_games_are_reproduced() {
    for (game, folder, count) in [(Game::Real, "games", 6), (Game::Post, "post", 3)] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/data/2048")
            .join(folder);
        let inputs: Vec<_> = std::fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .filter(|path| path.extension().is_some_and(|extension| extension == "in"))
            .collect();
        assert_eq!(inputs.len(), count);
        for path in inputs {
            let input = std::fs::read(&path).unwrap();
            let expected = std::fs::read(path.with_extension("out")).unwrap();
            assert!(
                game.transcript(&input).unwrap() == expected,
                "{}",
                path.display()
            );
            assert_eq!(game.canonical_input(&input).unwrap(), input);
        }
    }
}

#[test]
fn transcripts() {
    insta::assert_snapshot!("real", transcript(Game::Real, "1 aawdsd"));
    insta::assert_snapshot!("post", transcript(Game::Post, "wwasda"));
}

#[test]
fn the_generator_is_minstd() {
    assert_eq!(
        (0..10_000).fold(1, |state, _| real::next_random(state)),
        399_268_537
    );
}

#[test]
fn only_the_post_merges_a_tile_twice() {
    let mut score = 0;
    assert_eq!(real::slide([2, 2, 2, 0], &mut score), [3, 2, 0, 0]);
    assert_eq!(real::slide([2, 2, 2, 2], &mut score), [3, 3, 0, 0]);
    assert_eq!(real::slide([1, 1, 2, 0], &mut score), [2, 2, 0, 0]);
    assert_eq!(score, 8 + 16 + 4);
    assert_eq!(post::slide([1, 1, 2, 0]), [3, 0, 0, 0]);
}

#[test]
fn the_post_keeps_four_characters_of_a_cell() {
    let mut board = board::Board::default();
    board.0[..4].copy_from_slice(&[9, 10, 14, 0]);
    assert!(post::frame(&board).starts_with("\t51210246384\t0\n\n"));
}

#[test]
fn scripts_read_the_same_however_they_are_written() {
    let utf16: Vec<u8> = "\u{feff}12\r\nw\r\nas"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let spellings: [&[u8]; 5] = [
        b"12\nw\na\ns\n",
        b"\xef\xbb\xbf12\r\nW\r\n\r\nA\r\nS",
        b"# seed 3\n\n 12 # d\nw a\ts # the end",
        b"12was",
        &utf16,
    ];
    for spelling in spellings {
        assert_eq!(Game::Real.canonical_input(spelling).unwrap(), spellings[0]);
    }
}

#[test]
fn faults_in_scripts_are_located_and_named() {
    let faults = [
        (Game::Real, "", "1:1: the seed is missing"),
        (Game::Real, "# moves\nwasd", "2:1: the seed is missing"),
        (Game::Real, "0", "1:1: the seed 0 is out of range"),
        (Game::Real, "\n-4\nw", "2:1: the seed -4 is out of range"),
        (
            Game::Real,
            "2147483647",
            "1:1: the seed 2147483647 is out of range",
        ),
        (Game::Real, "1.5", "1:1: the seed 1.5 is out of range"),
        (Game::Real, "1\nw\nwaé", "3:3: 'é' is not a move"),
        (
            Game::Real,
            "1\n2",
            "2:1: '2' is not a move: a script has one seed",
        ),
        (
            Game::Post,
            "1\nw",
            "1:1: '1' is not a move: 2048-post takes no seed",
        ),
    ];
    for (game, script, start) in faults {
        let error = game.transcript(script.as_bytes()).unwrap_err().to_string();
        assert!(error.starts_with(start), "{script:?} gave {error}");
    }
}

#[test]
fn output_is_traced_to_its_move() {
    let frame = transcript(Game::Real, "1").len();
    let move_at = |offset| Game::Real.move_at(b"1 as", offset);
    assert_eq!(move_at(frame - 1), None);
    assert_eq!(move_at(frame), Some((1, 'a')));
    assert_eq!(move_at(2 * frame), Some((2, 's')));
    assert_eq!(move_at(usize::MAX), Some((2, 's')));
    assert_eq!(Game::Post.move_at(b"d", 0), None);
    assert_eq!(Game::Post.move_at(b"d", 1), Some((1, 'd')));
}

#[test]
fn fresh_scripts_are_repeatable_and_mixed() {
    let outputs: Vec<_> = (0..40)
        .map(|seed| Game::Real.transcript(&Game::Real.fresh(seed)).unwrap())
        .collect();
    let ending_in = |end: &[u8]| {
        outputs
            .iter()
            .filter(|output| output.ends_with(end))
            .count()
    };
    let (wins, losses) = (ending_in(b"WIN\n"), ending_in(b"LOSE\n"));
    assert!(
        wins >= 1 && losses >= 10 && wins + losses <= 30,
        "{wins} wins, {losses} losses"
    );
    for game in Game::ALL {
        assert_eq!(game.fresh(5), game.fresh(5));
        assert_ne!(game.fresh(5), game.fresh(6));
    }
}
