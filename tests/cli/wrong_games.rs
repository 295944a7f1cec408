//! The default suite of `2048` tells a right program from nearly right ones.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::support::Sandbox;

const RIGHT: &str = include_str!("../data/wrong-2048/right.py");
const FAULTS: &str = include_str!("../data/wrong-2048/faults.toml");

#[derive(Deserialize)]
struct Fault {
    from: String,
    to: String,
}

fn check(code: &str) -> serde_json::Value {
    let run = Sandbox::new()
        .write("game.py", code)
        .run("golf check 2048 --file game.py --format json");
    run.json()["results"][0]["verdict"].clone()
}

#[test]
fn the_right_game_passes() {
    // Only a program that is otherwise right is called over budget.
    let verdict = check(RIGHT);
    assert!(verdict == "pass" || verdict == "over-budget", "{verdict}");
}

#[test]
fn every_fault_is_caught() {
    let faults: BTreeMap<String, Fault> = toml::from_str(FAULTS).unwrap();
    assert_eq!(faults.len(), 52);
    for (name, fault) in faults {
        assert_eq!(
            RIGHT.matches(&fault.from).count(),
            1,
            "{name} needs one place to change"
        );
        let verdict = check(&RIGHT.replace(&fault.from, &fault.to));
        assert!(
            verdict == "wrong-output" || verdict == "crash",
            "{name}: {verdict}"
        );
    }
}
