use crate::support::{GOLF, REPOSITORY, Sandbox};

#[test]
fn a_script_prints_the_reference_output_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let clean = sandbox
        .write("s", "1\na\nw\n")
        .run("golf play --script s")
        .exits(0)
        .stdout;
    insta::assert_snapshot!(clean);
    let utf16: Vec<u8> = "\u{feff}1\r\naw"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for saved in [
        "\u{feff}# a game\r\n\r\n1\r\nA W # two moves".as_bytes(),
        &utf16,
    ] {
        assert_eq!(
            sandbox
                .feed("golf play 2048 --script -", saved)
                .exits(0)
                .stdout,
            clean
        );
    }
}

#[test]
fn a_bad_script_is_located() {
    let sandbox = Sandbox::new();
    sandbox
        .write("s", "1\na\nx\n")
        .run("golf play --script s")
        .refuses("s:3:1");
    sandbox
        .write("s", "2147483647\n")
        .run("golf play --script s")
        .refuses("s:1:1");
    sandbox
        .write("s", "a\n")
        .run("golf play --script s")
        .refuses("seed");
    sandbox
        .run("golf play --script missing")
        .refuses("cannot read missing");
}

#[test]
fn a_closed_pipe_is_quiet() {
    let line = format!(
        "(golf play --script '{REPOSITORY}/tests/data/2048/games/win.in'; echo $? >status) | true"
    );
    let sandbox = Sandbox::new();
    assert_eq!(
        (sandbox.run(&line).stderr, sandbox.read("status")),
        (String::new(), "0\n".to_owned())
    );
}

#[test]
fn help_has_examples_and_shells_have_completions() {
    let sandbox = Sandbox::new();
    insta_cmd::assert_cmd_snapshot!(
        std::process::Command::new(GOLF)
            .arg("--help")
            .env("COLUMNS", "100")
            .env_remove("CLICOLOR_FORCE")
    );
    for command in [
        "",
        "min",
        "gen",
        "check",
        "report",
        "init",
        "tighten",
        "unpack",
        "play",
        "completions",
    ] {
        sandbox
            .run(&format!("golf {command} --help"))
            .exits(0)
            .says("Examples:");
    }
    for shell in ["bash", "zsh", "fish"] {
        sandbox
            .run(&format!("golf completions {shell}"))
            .exits(0)
            .says("effort");
    }
}
