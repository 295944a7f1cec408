//! `golf find`.

use std::io::{BufRead, BufReader};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Run, Sandbox};

fn find(flags: &str) -> Run {
    Sandbox::new().run(&format!("golf find {flags}"))
}

const HARD: &str = "--var n=3,14,15,92,65,35,89,79,32,38,46 --goal 27,18,28,1,82,84,59,4,52,35,36";

#[test]
fn the_expression_is_printed_alone() {
    let run = find("--var n=69,87,78,83 --goal 1,-1,0,0").exits(0);
    assert_eq!(run.stdout, "n%5-3\n");
    run.says("5 bytes; with literals up to 99, there is no shorter formula");
}

#[test]
fn goals_can_be_negative_free_true_or_text() {
    for (flags, answer) in [
        ("--var n=1,2,7 --goal -2,-3,-8", "~n"),
        ("--var x=1,2,3,9 --var y=5,0,4,7 --goal 5,0,12,63", "x*y"),
        ("--var 'n = 0, 1, 2, 3' --goal _,6,3,2", "6>>n-1|2"),
        (
            "--var n=3,4,5,6,7,9 --goal False,True,True,False,True,False --truthy",
            "n%3",
        ),
        ("--var n=0,1,2 --goal a,b,c", "'abc'[n]"),
        (
            "--var n=10,11,12,13 --goal Even,Odd,Even,Odd",
            "'EOvdedn'[n%2::2]",
        ),
        ("--var s=a,bb,dddd --goal 1,2,4", "len(s)"),
        ("--var \"c=',','a','\\n'\" --goal 44,97,10", "ord(c)"),
    ] {
        let found = find(&format!("{flags} --max-length {}", answer.len()))
            .exits(0)
            .stdout;
        assert!(found.len() <= answer.len() + 1, "{found} for {flags}");
    }
}

#[test]
fn rust_has_its_own_division_and_types() {
    let table = "--var n=-7,-3,5,9,-20 --goal -3,-1,2,4,-10 --lang rs";
    assert_eq!(find(table).exits(0).stdout, "n/2\n");
    find(&format!("{table} --type u8")).refuses("in n is out of range for u8");
    let run = find("--var n=1,2,8,9 --goal 0,0,1,1 --truthy --lang rs --type usize");
    assert_eq!(run.exits(0).stdout, "2<n\n");
}

#[test]
fn all_gives_each_answer_of_the_shortest_length() {
    let run = find("--var n=1,2,3 --goal 2,4,6 --all").exits(0);
    let answers: Vec<_> = run.stdout.lines().collect();
    assert!(
        answers.contains(&"n+n") && answers.contains(&"n*2"),
        "{answers:?}"
    );
    assert!(answers.iter().all(|answer| answer.len() == 3));
}

#[test]
fn finding_none_says_up_to_which_length() {
    let run = find(&format!("{HARD} --max-length 6")).exits(1);
    assert_eq!(run.stdout, "");
    run.says("found nothing; with literals up to 99, there is no formula up to length 6");
}

#[test]
fn the_best_is_given_when_time_is_up_and_on_ctrl_c() {
    assert_ne!(find(&format!("{HARD} --for 0.2")).exits(0).stdout, "");
    let sandbox = Sandbox::new();
    let mut golf = sandbox
        .shell(&format!("exec golf find {HARD} --for 10m"))
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(golf.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("best so far")));
    kill_process(Pid::from_child(&golf), Signal::INT).unwrap();
    assert_ne!(
        Run::of(golf.wait_with_output().unwrap()).exits(130).stdout,
        ""
    );
}

#[test]
fn bad_tables_are_refused_with_the_cause() {
    for (flags, cause) in [
        ("--var n=1,2,3 --goal 1,2", "n has 3, and the goal has 2"),
        (
            "--var n=1,2,1 --goal 5,6,7",
            "n=1 has two goals: 5 in place 1, and 7 in place 3",
        ),
        (
            "--var n=1,9999999999 --goal 1,2",
            "--var n: value 2: 9999999999 is out of range",
        ),
        (
            "--var n=1,2 --goal 1,2.5",
            "--goal: value 2: 2.5 is not an integer",
        ),
        ("--var n=1,2, --goal 1,2,3", "value 3 is the text \"\""),
        ("--var n=1,_ --goal 1,2", "only a goal can be free"),
        ("--var n=1,2 --goal _,_", "nothing to find"),
        ("--var n= --goal 1", "there are no values"),
        ("--var 1,2 --goal 1,2", "expected NAME=V,V"),
        ("--var 'a b=1' --goal 1", "a name has"),
        ("--var in=1,2 --goal 2,3", "a keyword of Python"),
        (
            "--var fn=1,2 --goal 2,3 --lang rs",
            "rustc refuses the variables",
        ),
        ("--var n=1 --var n=2 --goal 1", "given twice"),
        ("--var \"n='a\" --goal 1", "is not closed"),
        ("--var n=1 --goal 1 --type u8", "--type is for --lang rs"),
        ("--var n=1 --goal 1 --lang c", "only in `py` and `rs`"),
        ("--var n=1 --goal 1 --memory 1", "--memory"),
        ("--var n=1 --goal 1 --python nowhere", "was not found"),
    ] {
        find(flags).refuses(cause);
    }
}
