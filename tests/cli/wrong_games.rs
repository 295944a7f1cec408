//! The default suite of `2048` tells a right program from nearly right ones.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::support::Sandbox;

const RIGHT: &str = include_str!("../data/wrong-2048/right.py");
const SUITE: &str = include_str!("../../src/host/game/suite/2048.txt");
const FAULTS: &str = include_str!("../data/wrong-2048/faults.toml");

#[derive(Deserialize)]
struct Fault {
    from: String,
    to: String,
}

impl Fault {
    fn program(&self) -> String {
        assert_eq!(
            RIGHT.matches(&self.from).count(),
            1,
            "{:?} needs one place to change",
            self.from
        );
        RIGHT.replace(&self.from, &self.to)
    }
}

fn faults() -> BTreeMap<String, Fault> {
    toml::from_str(FAULTS).unwrap()
}

#[test]
fn a_default_check_runs_the_suite() {
    let sandbox = Sandbox::new();
    let check = |code: &str| {
        let run = sandbox
            .write("game.py", code)
            .run("golf check 2048 --file game.py --format json");
        run.json()["results"][0].clone()
    };
    // Only a program that is otherwise right is called over budget.
    let right = check(RIGHT);
    assert_eq!(right["verdict"], "over-budget");
    assert_eq!(right["cases"], SUITE.lines().count());
    assert_eq!(
        check(&faults()["loses-with-a-pair-in-the-middle"].program())["verdict"],
        "wrong-output"
    );
}

/// The scripts are laid out as case files, which saves shrinking one for each fault.
#[test]
fn the_suite_catches_every_fault() {
    let sandbox = Sandbox::new();
    sandbox
        .write("golf/game/hole.toml", "")
        .write("golf/game/solutions/right.py", RIGHT);
    for (number, line) in SUITE.lines().enumerate() {
        let mut words = line.split_whitespace().skip(1);
        let seed = words.next().unwrap();
        let moves: String = words
            .flat_map(str::chars)
            .flat_map(|key| [key, '\n'])
            .collect();
        let case = format!("golf/game/cases/{number:02}");
        sandbox.write(&format!("{case}.in"), format!("{seed}\n{moves}"));
        sandbox
            .run(&format!("golf play 2048 --script {case}.in > {case}.out"))
            .exits(0);
    }
    for (name, fault) in faults() {
        sandbox.write(&format!("golf/game/solutions/{name}.py"), fault.program());
    }
    let report = sandbox.run("golf check --format json").exits(1).json();
    let results = report["results"].as_array().unwrap();
    assert_eq!(results.len(), 1 + 52);
    for result in results {
        let is_right = result["path"].as_str().unwrap().ends_with("/right.py");
        let expected: &[&str] = if is_right {
            &["pass"]
        } else {
            &["wrong-output", "crash"]
        };
        assert!(
            expected.contains(&result["verdict"].as_str().unwrap()),
            "{result:#}"
        );
    }
}
