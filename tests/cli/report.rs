use crate::support::Sandbox;

const COMMIT: &str = "git add -A && GIT_COMMITTER_DATE=2025-01-01T12:00Z git -c user.name=golf -c user.email=golf@example.com commit -qm sizes";

/// Since the last commit, one solution has grown, one is new and one is gone.
fn repository() -> Sandbox {
    let sandbox = Sandbox::with_hole("[budget]\npy = 30  # par\n");
    for (name, code) in [
        ("same", "print( 4 )"),
        ("grew", "print(4)"),
        ("gone", "print(2+2)"),
    ] {
        sandbox.write(&format!("golf/h/solutions/{name}.py"), code);
    }
    sandbox
        .run(&format!(
            "git init -q && {COMMIT} && rm golf/h/solutions/gone.py"
        ))
        .exits(0);
    sandbox
        .write("golf/h/solutions/grew.py", "print(4)#é")
        .write("golf/h/solutions/new.py", "print(8>>1)");
    sandbox
}

#[test]
fn sizes_are_compared_with_a_revision() {
    let sandbox = repository();
    insta::assert_snapshot!(
        sandbox
            .run("cd golf/h && golf report --base HEAD")
            .exits(0)
            .stdout
    );
    insta::assert_snapshot!(
        "markdown",
        sandbox
            .run("golf report --base HEAD --format markdown")
            .exits(0)
            .stdout
    );
    assert_eq!(
        sandbox.run("golf report --base HEAD --format json").json()["totals"]["change"],
        4
    );
    sandbox
        .write("golf/h/hole.toml", "budget.py = 10")
        .run("golf report")
        .exits(1)
        .says("2 over budget");
}

#[test]
fn a_revision_that_cannot_be_read_gets_its_remedy() {
    let sandbox = repository();
    sandbox
        .run("golf report --base nope")
        .refuses("git knows no revision `nope`");
    sandbox
        .run("golf report --base=--output=x")
        .refuses("git knows no revision");
    sandbox
        .run(&format!(
            "{COMMIT} && git clone -q --depth 1 \"file://$PWD\" shallow"
        ))
        .exits(0);
    sandbox
        .run("cd shallow && golf report --base HEAD~1")
        .refuses("git fetch --unshallow");
    sandbox
        .run("cd shallow && golf report --chart c.svg")
        .refuses("git fetch --unshallow");
    Sandbox::with_hole("")
        .run("GIT_CEILING_DIRECTORIES=$(dirname \"$PWD\") golf report --base HEAD")
        .refuses("needs a git repository");
}

#[test]
fn pictures_show_todays_sizes_and_the_history() {
    let sandbox = repository();
    sandbox
        .run("golf report --badges badges --chart chart.svg")
        .exits(0);
    assert!(sandbox.read("badges/h/grew.py.svg").contains(">11 bytes<"));
    insta::assert_snapshot!(sandbox.read("chart.svg"));
}

#[test]
fn budgets_are_lowered_and_never_raised() {
    let sandbox = repository();
    sandbox.run("golf tighten").exits(0).says("h: py = 30 → 11");
    sandbox
        .write("golf/h/solutions/new.py", "print(int(input())*2)")
        .run("golf tighten")
        .exits(0);
    assert_eq!(
        sandbox.read("golf/h/hole.toml"),
        "[budget]\npy = 11  # par\n"
    );
}

#[test]
fn shards_cover_every_hole_once_and_merge() {
    let sandbox = Sandbox::new();
    for name in ["a", "b", "c", "d", "e"] {
        sandbox
            .write(&format!("golf/{name}/hole.toml"), "")
            .write(&format!("golf/{name}/cases/1.out"), "4\n");
        sandbox.write(&format!("golf/{name}/templates/main.py"), "print(4)\n");
    }
    sandbox.run("for k in 1 2 3; do golf gen --write --shard $k/3 && golf check --shard $k/3 --format json > $k.json || exit; done").exits(0);
    assert_eq!(
        sandbox
            .run("golf report 3.json 1.json 2.json --format json")
            .exits(0)
            .stdout,
        sandbox.run("golf check --format json").stdout
    );
    sandbox
        .run("golf report 1.json 3.json")
        .refuses("missing shard 2/3");
    sandbox
        .write("2.json", "")
        .run("golf report ?.json")
        .refuses("2.json:1:");
    sandbox
        .run("golf check --shard 4/3")
        .refuses("K from 1 to N");
}

#[test]
fn github_gets_annotations_and_a_summary() {
    let sandbox = repository();
    sandbox
        .write("golf/h/solutions/new.py", "print(5)")
        .write("summary", "before\n");
    let run = sandbox.run("GITHUB_ACTIONS=true GITHUB_WORKSPACE=.. GITHUB_STEP_SUMMARY=summary golf check --format json").exits(1);
    assert!(
        run.stderr
            .starts_with("::error file=work/golf/h/solutions/new.py,title=golf wrong-output::"),
        "{}",
        run.stderr
    );
    assert_eq!(run.json()["totals"]["failed"], 1);
    assert!(
        sandbox
            .read("summary")
            .starts_with("before\n### golf: 3 solutions")
    );
}
