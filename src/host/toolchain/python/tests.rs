use super::*;
use crate::host::process::{End, MIB};

const LAUNCH: Launch = Launch {
    hash_seed: 1,
    memory: 1024 * MIB,
    from_stdin: false,
    hidden_modules: &[],
};

fn run_of<'a>(launch: Launch, program: &'a str, args: &'a [OsString]) -> PythonRun<'a> {
    PythonRun {
        launch,
        program: program.as_bytes(),
        beside: &[],
        args,
        streams: Streams::for_tool("one\ntwo é\n".as_bytes()),
    }
}

#[test]
fn a_program_cannot_tell_a_fork_from_a_cold_start() {
    let programs = [
        "print(open(0).read())",
        "import sys;print(sys.stdin.buffer.read())",
        "print(input(),input('?'));input()",
        "print(1);exit(3)",
        "exit('bye')",
        "import os;print('lost');os.write(1,b'kept');os._exit(4)",
        "import atexit;atexit.register(print,'last');print('first')",
        "f=open(1,'w');f.write('unflushed')\ndef keep():f",
        "class A:\n def __del__(s):print('gone')\na=A()",
        "import threading,time;threading.Timer(.05,print,['late']).start()",
        "import sys;print(sys.argv,__name__,sorted(globals()),sys.flags,sys.path[1:])",
        "import os;print(os.path.relpath(__file__),len(open(__file__).read()))",
        "def f(n):\n try:return f(n+1)\n except RecursionError:return n\nprint(f(0))",
        "import sys;print(sys._getframe().f_back,sys.exc_info(),sorted(sys.modules))",
        "import os;print(sorted(os.environ),os.listdir(),os.getsid(0)==os.getpid(),os.dup(0))",
        "import sys;print([(s.encoding,s.errors,s.line_buffering,s.seekable())for s in(sys.stdin,sys.stdout)])",
        "import builtins,os;print(hasattr(builtins,'x'),os.path.exists('x'));builtins.x=open('x','w')",
        "import os;os.kill(os.getpid(),9)",
        "import socket;print(hash('a'),socket.AF_INET)",
        "print(",
        "print(1);1/0",
        "raise KeyboardInterrupt",
        "import sys;sys.excepthook=lambda*a:exit(5);1/0",
        "globals().clear();raise SystemExit(6)",
        "import atexit;atexit._run_exitfuncs();print('still here')",
        "import atexit;atexit.register(print,'last');1/0",
        "def g():\n try:yield\n finally:print('closed')\na=g();next(a)",
        "class A:\n __slots__=()\n def __del__(s):print('gone')\na=A()",
        "import weakref\nclass A:0\na=A();r=[weakref.ref(a,lambda r:print('dead'))]",
        "import sys;print('kept');sys.stdout=None",
        "import os;print('lost');os.close(1)",
    ];
    // `GOLF_PYTHON` points this at another version.
    let python = Python::find(std::env::var_os("GOLF_PYTHON").as_deref().map(Path::new)).unwrap();
    let args = ["a b".into(), "".into(), "é".into()];
    for launch in [
        LAUNCH,
        Launch {
            from_stdin: true,
            hidden_modules: &["zlib"],
            ..LAUNCH
        },
    ] {
        for program in programs {
            let run = run_of(launch, program, &args);
            let seen = |outcome: Outcome| (outcome.end, String::from_utf8(outcome.stdout).unwrap());
            let cold = seen(python.run_cold(&run).unwrap());
            for _ in 0..2 {
                assert_eq!(seen(python.run_in_fork(&run).unwrap()), cold, "{program}");
            }
        }
    }
}

#[test]
fn forks_do_not_share_random_numbers() {
    let python = Python::find(None).unwrap();
    let run = run_of(LAUNCH, "import random;print(random.random())", &[]);
    assert_ne!(
        python.run_in_fork(&run).unwrap().stdout,
        python.run_in_fork(&run).unwrap().stdout
    );
}

#[test]
fn a_fork_that_kills_its_server_spoils_no_later_run() {
    let python = Python::find(None).unwrap();
    let mut run = run_of(LAUNCH, "import os;os.kill(os.getppid(),9)", &[]);
    let _ = python.run_in_fork(&run);
    run.program = b"print(1)";
    assert_eq!(python.run_warm(&run).unwrap().end, End::Exited(0));
}

#[test]
fn compile_time_errors_are_located() {
    let python = Python::find(None).unwrap();
    assert_eq!(python.syntax_error(b"print(1)").unwrap(), None);
    let error = python.syntax_error(b"x=1\nreturn x").unwrap().unwrap();
    assert_eq!(
        (error.line, error.message.as_str()),
        (2, "'return' outside function")
    );
}
