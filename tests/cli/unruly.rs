use std::net::TcpListener;

use crate::support::{Run, Sandbox};

/// The processes that work in the sandbox's temporary folder, and the files there.
fn leftovers(sandbox: &Sandbox) -> (usize, usize) {
    let temporary = sandbox.temporary_files().canonicalize().unwrap();
    let processes = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    let folders = processes.filter_map(|process| process.path().join("cwd").read_link().ok());
    (
        folders
            .filter(|folder| folder.starts_with(&temporary))
            .count(),
        std::fs::read_dir(&temporary).unwrap().count(),
    )
}

/// With a second case, which runs in a fork.
fn with_two_cases(manifest: &str) -> Sandbox {
    let sandbox = Sandbox::with_hole(manifest);
    sandbox
        .write("golf/h/cases/2.in", "2".repeat(5 << 20))
        .write("golf/h/cases/2.out", "4\n");
    sandbox
}

#[test]
fn an_endless_loop_that_ignores_sigterm_times_out() {
    let sandbox = with_two_cases("limits.seconds = 0.5");
    sandbox.verdicts(&[(
        "import signal;signal.signal(15,signal.SIG_IGN)\nwhile 1:0",
        "timeout",
    )]);
    assert_eq!(leftovers(&sandbox), (0, 0));
}

#[test]
fn floods_are_cut_off() {
    let sandbox = with_two_cases("limits = { seconds = 60, output_mib = 24 }");
    sandbox.verdicts(&[
        ("while 1:print('x'*9999)", "output-limit"),
        ("import sys;sys.stderr.write('x'*30**5);print(4)", "pass"),
        ("import os;os.write(1,b'\\xff\\xfe')", "wrong-output"),
    ]);
    let result = sandbox.result("a.py", "print('wrong answer\\n'*1600000)");
    assert!(
        result["verdict"] == "wrong-output" && result.to_string().len() < 1000,
        "{result}"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn memory_is_limited() {
    let sandbox = with_two_cases("limits.memory_mib = 100");
    sandbox.verdicts(&[
        ("a='x'*200**3;print(4)", "pass"),
        ("a=[]\nwhile 1:a+=['x'*10**6+str(len(a))]", "memory-limit"),
    ]);
    assert_eq!(
        sandbox.result("a.rs", "fn main(){print!(\"{}\",vec![1u8;1<<28].len())}")["verdict"],
        "memory-limit"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn children_neither_hold_up_a_run_nor_outlive_it() {
    let sandbox = with_two_cases("");
    sandbox.verdicts(&[
        ("import os,time\nif os.fork():print(4)\nelse:time.sleep(600)", "pass"),
        ("import os,time\nif os.fork():os.wait();print(4)\nelse:os.setsid();os.fork()or time.sleep(600)", "pass"),
        ("import os;os.makedirs('a/b');os.chmod('a',0);print(4)", "pass"),
    ]);
    assert_eq!(leftovers(&sandbox), (0, 0));
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_the_shell_left_open_is_withheld() {
    let sandbox = with_two_cases("");
    sandbox.write(
        "golf/h/solutions/a.py",
        "import os\ntry:os.write(7,b'x')\nexcept OSError:print(4)",
    );
    sandbox.run("golf check 7>log").exits(0).says("pass");
}

/// As under `docker exec`, where the session has no id. Not every system lets a user make one.
#[test]
#[cfg(target_os = "linux")]
fn children_are_ended_in_a_container_whose_session_began_outside() {
    let sandbox = with_two_cases("");
    sandbox.write(
        "golf/h/solutions/a.py",
        "import os,time\nif os.fork():print(4)\nelse:os.setsid();time.sleep(600)",
    );
    let line = "enter='unshare -rpf --mount-proc'; $enter true || enter=; $enter golf check";
    sandbox.run(line).exits(0).says("pass");
    assert_eq!(leftovers(&sandbox), (0, 0));
}

#[test]
#[cfg(target_os = "linux")]
fn ctrl_c_leaves_nothing_behind() {
    let sandbox = with_two_cases("limits.seconds = 600");
    sandbox.write(
        "golf/h/solutions/a.py",
        "import os,time\nif not os.fork():os.setsid();open('started','w')\ntime.sleep(600)",
    );
    assert_eq!(
        sandbox
            .interrupt_once_started("golf check")
            .exits(130)
            .stdout,
        ""
    );
    assert_eq!(leftovers(&sandbox), (0, 0));
}

#[test]
fn a_solution_is_confined_or_the_user_is_told_once() {
    let sandbox = with_two_cases("");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let attempts = format!(
        "import os,socket
for attempt in lambda:open({outside:?},'w'),lambda:socket.create_connection(('127.0.0.1',{port})):
 try:attempt()
 except OSError:pass
open('mine','w');print(os.environ.get('SECRET',4))",
        outside = sandbox.path("outside"),
        port = listener.local_addr().unwrap().port(),
    );
    let output = sandbox
        .write("golf/h/solutions/a.py", attempts)
        .shell("SECRET=x golf check")
        .output()
        .unwrap();
    let warnings = String::from_utf8_lossy(&output.stderr)
        .matches("Landlock")
        .count();
    Run::of(output).exits(0);
    let escaped = sandbox.path("outside").exists() || listener.accept().is_ok();
    assert_eq!(warnings, usize::from(escaped));
}

#[test]
#[cfg(target_os = "linux")]
fn solutions_and_references_die_with_golf_when_it_is_killed_outright() {
    let lingers =
        "import os,time\nif not os.fork():os.setsid();open('started','w')\ntime.sleep(600)";
    for manifest in ["limits.seconds = 600", "reference = 'sh reference.sh'"] {
        let sandbox = with_two_cases(manifest);
        let own_folder = "cd $TMPDIR; mkdir ${GOLF_RUN#/}; cd ${GOLF_RUN#/}";
        sandbox.write("golf/h/solutions/a.py", lingers).write(
            "golf/h/reference.sh",
            format!("{own_folder}; python3 -c \"{lingers}\"; :"),
        );
        if manifest.starts_with("reference") {
            sandbox.write("golf/h/cases/open.in", "");
        }
        sandbox.signal_once_started("golf check", rustix::process::Signal::KILL);
        let is_clean = (0..3000).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(10));
            leftovers(&sandbox) == (0, 0)
        });
        assert!(is_clean, "left over: {:?}", leftovers(&sandbox));
    }
}
