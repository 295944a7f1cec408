use crate::support::Sandbox;

const DOUBLE: &str = "print(int(input())*2)";

#[test]
fn a_new_hole_works_at_once_under_every_judge() {
    let sandbox = Sandbox::new();
    for judge in ["exact", "code.golf", "anarchy", "tokens", "arc"] {
        sandbox
            .run(&format!(
                "golf init {judge} --judge {judge} && golf check {judge}"
            ))
            .exits(0);
        sandbox
            .run(&format!(
                "golf gen {judge} --write --effort 0 && golf check {judge}"
            ))
            .exits(0);
    }
    sandbox
        .run("golf init exact")
        .refuses("golf/exact is there already");
    sandbox
        .run("golf init ../out")
        .refuses("cannot name a hole");
}

#[test]
fn holes_are_found_from_below_and_reported_from_the_root() {
    let sandbox = Sandbox::with_hole("");
    let run = sandbox
        .write("golf/h/solutions/a.py", DOUBLE)
        .run("cd golf/h/cases && golf check --format json")
        .exits(0);
    assert_eq!(run.json()["results"][0]["path"], "golf/h/solutions/a.py");
    sandbox.run("golf check golf/h/").exits(0);
    sandbox
        .run("golf check hh")
        .refuses("there is no hole `hh` (there is h); did you mean `h`?");
}

#[test]
fn cases_come_from_nested_files_and_from_the_reference() {
    let sandbox = Sandbox::with_hole("\u{feff}reference = 'python3 reference.py'\r\n");
    sandbox
        .write("golf/h/reference.py", DOUBLE)
        .write("golf/h/cases/open.in", "21\n");
    sandbox
        .write("golf/h/cases/secret/deep/1.in", "5\n")
        .write("golf/h/cases/secret/deep/1.ans", "10\n");
    assert_eq!(sandbox.result("a.py", DOUBLE)["cases"], 3);
    sandbox.verdicts(&[
        ("n=int(input());print(n*2%40)", "wrong-output"),
        ("n=int(input());print(n*2+(n==5))", "wrong-output"),
    ]);
}

#[test]
fn what_is_missing_never_passes() {
    let sandbox = Sandbox::with_hole("");
    sandbox
        .run("golf check")
        .refuses("hole `h` has no solutions");
    sandbox.write("golf/h/solutions/a.py", DOUBLE);
    sandbox
        .run("golf check --lang rs")
        .refuses("no hole has a .rs solution");
    sandbox
        .run("golf check --fresh 1")
        .refuses("--fresh needs a `generator`");
    sandbox
        .run("golf check --python no-such-python")
        .refuses("install Python 3");
    sandbox
        .write("a.rs", "fn main(){}")
        .run("GOLF_RUSTC=no-such-rustc golf check --file a.rs")
        .refuses("install Rust");
    sandbox
        .run("rm golf/h/cases/1.out; golf check")
        .refuses("case golf/h/cases/1.in has no answer");
    sandbox
        .write("golf/h/hole.toml", "reference = 'echo broken >&2; false'")
        .run("golf check")
        .refuses("broken");
    sandbox
        .run("rm -r golf/h/cases; golf check")
        .refuses("hole `h` has no cases");
    sandbox
        .write("golf/h/hole.toml", "budget.'b.py' = 1")
        .run("golf check")
        .refuses("solutions/b.py, which is missing");
    sandbox
        .write("golf/h/hole.toml", "")
        .write("golf/lost/solutions/a.py", "")
        .run("golf check")
        .refuses("golf/lost/hole.toml");
}

#[test]
fn a_misspelt_key_gets_its_line_and_a_suggestion() {
    Sandbox::with_hole("\n\nrefrence = 'x'")
        .run("golf check")
        .exits(2)
        .says("golf/h/hole.toml:3:1: unknown key")
        .says("did you mean `reference`?");
}

#[test]
fn an_input_that_an_editor_changed_is_pointed_out() {
    let sandbox = Sandbox::with_hole("");
    sandbox.write("golf/h/solutions/a.py", "print(0)");
    sandbox
        .write("golf/h/cases/1.args", "a \n")
        .run("golf check")
        .says("an argument with trailing space");
    sandbox
        .write("golf/h/cases/1.in", "2\r\n")
        .run("golf check")
        .says("the input has CR or CRLF line ends");
    sandbox
        .write("golf/h/cases/1.in", "\u{feff}2\n")
        .run("golf check")
        .says("the input starts with a byte order mark");
}

#[test]
fn a_holes_own_folder_names_it() {
    let sandbox = Sandbox::with_hole("");
    sandbox
        .write("golf/h/templates/main.py", "print(4)")
        .write("golf/other/hole.toml", "")
        .write("idea.py", "print(2+2)");
    sandbox
        .run("golf gen --write")
        .refuses("name the hole to write (there are h, other)");
    sandbox.run("cd golf/h; golf gen --write").exits(0);
    assert_eq!(sandbox.read("golf/h/solutions/generated.py"), "print(4)");
    sandbox
        .run("cd golf/h/cases; golf check .. && golf check --file ../../../idea.py")
        .exits(0)
        .says("idea.py (h)");
}

#[test]
fn the_time_limit_can_be_given_for_one_run() {
    let sandbox = Sandbox::with_hole("limits.seconds = 600");
    sandbox.write("golf/h/solutions/a.py", "while 1:0");
    sandbox
        .run("golf check --seconds 0.1")
        .exits(1)
        .says("more than 0.1 s");
    sandbox.run("golf check --seconds 0").refuses("above 0");
}
