use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStdout};

use crate::support::Sandbox;

struct Watcher(Child, Lines<BufReader<ChildStdout>>);

impl Watcher {
    fn start(sandbox: &Sandbox, arguments: &str) -> Self {
        let mut golf = sandbox
            .shell(&format!("exec golf watch {arguments}"))
            .spawn()
            .unwrap();
        let lines = BufReader::new(golf.stdout.take().unwrap()).lines();
        Self(golf, lines)
    }

    /// Asserts that the next line has each of `parts`.
    #[track_caller]
    fn says(&mut self, parts: &[&str]) -> String {
        let line = self.1.next().unwrap().unwrap();
        assert!(parts.iter().all(|part| line.contains(part)), "{line}");
        line
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = rustix::process::kill_process(
            rustix::process::Pid::from_child(&self.0),
            rustix::process::Signal::INT,
        );
        let _ = self.0.wait();
    }
}

#[test]
fn each_save_is_judged_however_it_is_made() {
    let sandbox = Sandbox::with_hole("limits.seconds = 600");
    sandbox
        .write("golf/h/cases/2.in", "3\n")
        .write("golf/h/cases/2.out", "6\n")
        .write("golf/h/solutions/mine.py", "print( int(input())*2 )")
        .write("golf/h/solutions/wrong.py", "0")
        .write("try.py", "print(4)\n");
    let mut watcher = Watcher::start(&sandbox, "try.py");
    watcher.says(&[
        "wrong-output, 1 of 2 cases right, 9 bytes",
        "the final newline costs 1 byte",
        "2.in",
    ]);
    assert!(!sandbox.path("golf/h/solutions/best.py").exists());

    sandbox
        .write("new", "print(int(input())*2)")
        .run("mv new try.py");
    watcher.says(&[
        "pass, 2 of 2",
        "21 bytes (2 under the best)",
        "kept as golf/h/solutions/best.py",
    ]);
    sandbox.write("try.py", "while 1:0");
    std::thread::sleep(std::time::Duration::from_millis(500));
    sandbox
        .write("real", "print(int(input())*2);exit('seen')")
        .run("ln -s real link; mv link try.py");
    let mut line = watcher.says(&[]);
    if line.contains("saved again") {
        line = watcher.says(&[]);
    }
    assert!(
        line.contains("34 bytes (13 over the best)") && line.ends_with("stderr: seen"),
        "{line}"
    );
    assert_eq!(
        sandbox.read("golf/h/solutions/best.py"),
        "print(int(input())*2)"
    );

    sandbox
        .write("golf/h/hole.toml", "jugde = 1")
        .run("touch try.py");
    watcher.says(&["error: ", "unknown key `jugde`"]);
    sandbox
        .write("golf/h/hole.toml", "")
        .write("golf/h/cases/2.out", "7\n")
        .run("touch try.py");
    watcher.says(&["wrong-output, 1 of 2"]);
}

#[test]
fn bytes_and_characters_each_have_a_best() {
    let sandbox = Sandbox::with_hole("score = 'chars'\n[budget]\npy = 11");
    sandbox
        .write("golf/h/solutions/best.py", "print(5)")
        .write("golf/h/try.py", "print(4)#abc");
    let mut watcher = Watcher::start(&sandbox, "golf/h/try.py");
    watcher.says(&[
        "over-budget",
        "12 characters (budget 11)",
        "kept as golf/h/solutions/best.py",
    ]);
    let solution = |name: &str| sandbox.read(&format!("golf/h/solutions/{name}"));
    assert_eq!(solution("best.py.~1~"), "print(5)");

    sandbox.write("golf/h/try.py", "print(4)#😀");
    watcher.says(&[
        "pass",
        "13 bytes (1 over the best)",
        "10 characters (2 under the best",
    ]);
    assert_eq!(
        [solution("best.py"), solution("best.bytes.py")],
        ["print(4)#😀", "print(4)#abc"]
    );
    sandbox.run("golf check").exits(0);
    sandbox.run("golf tighten").says("py = 11 → 10");

    sandbox.write("golf/h/try.py", "print(4)#ab");
    watcher.says(&["kept as golf/h/solutions/best.bytes.py"]);
    sandbox.write("golf/h/try.py", "print(4)");
    watcher.says(&["kept as golf/h/solutions/best.py"]);
    assert!(!sandbox.path("golf/h/solutions/best.bytes.py").exists());
}

#[test]
fn what_cannot_be_watched_is_refused() {
    let sandbox = Sandbox::with_hole("");
    sandbox.run("golf watch a.py").refuses("cannot read a.py");
    sandbox
        .write("a.py", "")
        .run("golf watch a.py other")
        .refuses("no hole `other`");
    sandbox
        .run("golf watch a.py --python no-such")
        .refuses("install Python");
    sandbox
        .write("golf/h/solutions/best.py", "print(4)")
        .run("golf watch golf/h/solutions/best.py")
        .refuses("watch the copy");
}

#[test]
fn a_championship_task_counts_grids_and_keeps_its_best() {
    let sandbox = Sandbox::new();
    let grids = r#"[{"input":[[1]],"output":[[1]]},{"input":[[2]],"output":[[2]]}]"#;
    sandbox
        .write("tasks/task001.json", format!(r#"{{"train":{grids}}}"#))
        .write("solutions/task001.py", "p=lambda g:g");
    let mut watcher = Watcher::start(&sandbox, "solutions/task001.py");
    watcher.says(&["pass, 2 of 2", "kept as solutions/best/task001.py"]);
    sandbox.write("solutions/task001.py", "p=lambda g:[[2]]");
    watcher.says(&["wrong-output, 1 of 2", "16 bytes (4 over the best)"]);
    assert_eq!(sandbox.run("golf check").exits(1).stderr, "");
}
