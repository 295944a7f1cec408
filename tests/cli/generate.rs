use crate::support::{REPOSITORY, Run, Sandbox};

fn committed(path: &str) -> Vec<u8> {
    std::fs::read(format!("{REPOSITORY}/golf/{path}")).unwrap()
}

/// Asserts that `gen`, run in `folder`, gives the committed solution.
#[track_caller]
fn regenerates(folder: &str, hole: &str, flags: &str, solution: &str) -> Run {
    let run = Sandbox::new()
        .run(&format!("cd '{folder}' && golf gen {hole} {flags}"))
        .exits(0);
    let is_current = run.bytes == committed(&format!("{hole}/solutions/{solution}"));
    assert!(
        is_current,
        "{hole}/solutions/{solution} is stale (see docs/architecture.md); it would now be:\n{}",
        run.stdout
    );
    run
}

#[test]
fn the_python_games_are_regenerated_from_any_folder_with_no_import() {
    for hole in ["2048", "2048-post"] {
        assert!(
            !regenerates(".", hole, "--lang py", "generated.py")
                .stdout
                .contains("import")
        );
    }
}

#[test]
fn the_rust_games_are_regenerated() {
    for hole in ["2048", "2048-post"] {
        regenerates(".", hole, "--lang rs", "generated.rs");
    }
}

#[test]
fn the_packed_game_is_regenerated() {
    regenerates(".", "2048", "--lang py --pack auto", "packed.py");
}

#[test]
fn the_examples_are_regenerated() {
    for (hole, lang) in [("fizz-buzz", "py"), ("fizz-buzz", "rs"), ("roman", "py")] {
        let run = regenerates(
            REPOSITORY,
            hole,
            &format!("--lang {lang}"),
            &format!("generated.{lang}"),
        );
        insta::assert_snapshot!(format!("{hole}-{lang}"), run.stdout);
    }
}

#[test]
fn the_readme_shows_the_generated_game() {
    let game = String::from_utf8(committed("2048/solutions/generated.py")).unwrap();
    let readme = std::fs::read_to_string(format!("{REPOSITORY}/README.md")).unwrap();
    assert!(readme.contains(&game) && readme.contains(&format!("{} bytes", game.len())));
}

#[test]
fn the_smallest_variant_that_passes_wins() {
    let sandbox = Sandbox::with_hole("");
    let template = "\u{feff}number = int(input())\r\nprint({@ number * 1 + number @| number << 1 @| 3 @| ( @})\r\n";
    sandbox.write("golf/h/templates/main.py", template);
    let listed = sandbox.run("golf gen --all --explain").exits(0);
    insta::assert_snapshot!(listed.stdout + &listed.stderr);
    let printed = sandbox.run("golf gen --lang py").exits(0).stdout;
    assert_eq!(
        sandbox
            .run("RAYON_NUM_THREADS=1 golf gen --write -o copy.py")
            .exits(0)
            .stdout,
        ""
    );
    assert_eq!(
        [
            sandbox.read("copy.py"),
            sandbox.read("golf/h/solutions/generated.py")
        ],
        [printed.clone(), printed]
    );
}

#[test]
fn code_that_failed_is_never_emitted() {
    let sandbox = Sandbox::with_hole("");
    let run = sandbox
        .write("golf/h/templates/main.py", "print({@ 3 @| 5 @})")
        .run("golf gen --write")
        .exits(1)
        .says("no variant passes");
    assert!(run.stdout.is_empty() && !sandbox.path("golf/h/solutions").exists());
}

#[test]
fn a_winner_must_pass_cases_that_the_search_never_saw() {
    let sandbox = Sandbox::with_hole("reference = \"awk '{ print $1 * 2 }'\"\ngenerator = 'echo'");
    sandbox
        .write(
            "golf/h/templates/main.py",
            "print({@ 4 @| int(input()) * 2 @})",
        )
        .run("golf gen")
        .exits(0)
        .says("input()");
}

#[test]
fn a_rewrite_that_the_hole_forbids_is_left_out() {
    let sandbox = Sandbox::with_hole("forbid.py = ['lambda']");
    sandbox.write(
        "golf/h/templates/main.py",
        "def twice(n):\n    return n * 2\nprint(twice(twice(twice(int(input())) // 4)))",
    );
    assert!(!sandbox.run("golf gen").exits(0).stdout.contains("lambda"));
}

#[test]
fn mistakes_in_a_template_name_their_line() {
    let sandbox = Sandbox::with_hole("");
    sandbox
        .write("golf/h/templates/main.py", "\nprint({@ 4 @| 5)")
        .run("golf gen")
        .refuses("golf/h/templates/main.py:2:7: this choice is never closed");
    sandbox
        .write(
            "golf/h/templates/main.py",
            "#@ choose\nx=1\n#@ or\nx=2\n#@ end\nx x",
        )
        .run("golf gen")
        .refuses("golf/h/templates/main.py:6:3");
    sandbox.run("golf gen --lang rs").refuses("has no .rs file");
    Sandbox::new()
        .run("golf gen --lang py --write")
        .refuses("no folder");
}

#[test]
fn ctrl_c_gives_the_best_so_far() {
    let sandbox = Sandbox::with_hole("limits.seconds = 600");
    let right = "print(int(input()) * 2)\ninput(input().replace('right, but longer', 'than the other one'))";
    sandbox.write(
        "golf/h/templates/main.py",
        format!("{{@ {right} @| import time;open('started','w');time.sleep(600) @}}"),
    );
    let best = sandbox
        .interrupt_once_started("golf gen")
        .exits(130)
        .says("interrupted")
        .stdout;
    sandbox.verdicts(&[(&best, "pass")]);
}
