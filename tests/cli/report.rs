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

#[test]
fn a_hole_is_reported_by_its_name() {
    let sandbox = repository();
    sandbox
        .write("golf/other/hole.toml", "")
        .write("golf/other/solutions/a.py", "0");
    sandbox.run(COMMIT).exits(0);
    for name in ["other", "golf/other/"] {
        let run = sandbox.run(&format!("golf report {name} --base HEAD --chart c.svg"));
        run.exits(0).says("1 solution, 1 byte (0 against HEAD)");
    }
    sandbox
        .run("golf report othr")
        .refuses("did you mean `other`?");
}

#[test]
fn a_linked_solution_has_the_size_of_what_it_leads_to() {
    let sandbox = Sandbox::with_hole("");
    let link = "mkdir golf/h/solutions; ln -s ../../../real.py golf/h/solutions/a.py";
    sandbox
        .write("real.py", "print(4)")
        .run(&format!("{link}; git init -q; {COMMIT}"))
        .exits(0);
    sandbox
        .run("golf report --base HEAD --chart c.svg")
        .says("(0 against HEAD)");
    assert!(!sandbox.read("c.svg").contains("uncommitted"));
    sandbox
        .write("real.py", "print(2+2)")
        .run("golf report --base HEAD")
        .says("(+2 against HEAD)");
}

#[test]
fn a_solutions_output_is_no_workflow_command() {
    let sandbox = Sandbox::with_hole("");
    sandbox.write(
        "golf/h/solutions/a.py",
        "print('##[warning]x');exit(' ::warning::y')",
    );
    for format in ["text", "json", "markdown", "junit"] {
        let run = sandbox
            .run(&format!("GITHUB_ACTIONS=true golf check --format {format}"))
            .exits(1);
        let log = format!("{}{}", run.stdout, run.stderr);
        let is_command = |line: &&str| line.contains("##[") || line.trim_start().starts_with("::");
        let commands: Vec<&str> = log.lines().filter(is_command).collect();
        assert!(
            matches!(commands[..], [ours] if ours.starts_with("::error file=")),
            "{log}"
        );
        if format == "json" {
            assert_eq!(run.json(), sandbox.run("golf check --format json").json());
        }
    }
}

#[test]
fn annotations_come_once_and_no_more_than_a_step_shows() {
    let sandbox = Sandbox::with_hole("");
    for number in 0..12 {
        sandbox.write(&format!("golf/h/solutions/{number}.py"), "");
    }
    let shard = sandbox.run("GITHUB_ACTIONS=true golf check --shard 1/1 --format json > 1.json");
    assert_eq!(shard.exits(1).stderr, "");
    let merged = sandbox
        .run("GITHUB_ACTIONS=true golf report 1.json")
        .says("3 more solutions fail");
    assert_eq!(merged.stderr.lines().count(), 10);
}
