//! Starts a process in a session of its own, and ends it with all its descendants.
//!
//! On Linux both `golf` and each child are subreapers. A descendant that leaves the session stays
//! under its child while that lives, and becomes ours only when the run is over. So any child of
//! ours that we did not start is left over from a finished run, and can be killed.

use std::io::{self, PipeReader};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::io::retry_on_intr;
use rustix::process::{
    self as sys, Pid, Resource, Rlimit, Signal, WaitId, WaitIdOptions, WaitOptions,
};

use super::confine::Confinement;
use super::guardian::Guardian;
use super::{Command, End, MIB};

/// Where a fork server finds its socket.
const CONTROL_FD: i32 = 3;
const LARGEST_FILE: usize = 256 * MIB;
/// Address space that a runtime may reserve beyond the memory that it may use.
const RESERVED_SPACE: u64 = 4 << 30;

static STARTED: Mutex<Vec<Pid>> = Mutex::new(Vec::new());
static GUARDIAN: Mutex<Option<Guardian>> = Mutex::new(None);
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

fn started() -> MutexGuard<'static, Vec<Pid>> {
    STARTED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Child {
    process: std::process::Child,
    exit_watch: Option<PipeReader>,
    end: Option<End>,
}

impl Child {
    pub fn spawn(
        command: &Command,
        stdio: [OwnedFd; 3],
        control: Option<BorrowedFd>,
    ) -> io::Result<Self> {
        let mut launch = std::process::Command::new(&command.program);
        if !command.inherits_env {
            launch.env_clear();
        }
        if let Some(dir) = &command.dir {
            launch.current_dir(dir);
        }
        let [stdin, stdout, stderr] = stdio;
        launch
            .args(&command.args)
            .envs(command.env.iter().cloned())
            .stdin(stdin)
            .stdout(stdout)
            .stderr(stderr);

        let confinement = command
            .dir
            .as_deref()
            .filter(|_| command.confined)
            .map(Confinement::to)
            .transpose()?;
        let (memory, deep_stack) = (command.memory, command.deep_stack);
        // Out of the way of `CONTROL_FD`, since `dup2` onto itself would leave it close-on-exec.
        let control = control
            .map(|fd| rustix::io::fcntl_dupfd_cloexec(fd, CONTROL_FD + 1))
            .transpose()?;
        let prepare = move || {
            sys::setsid()?;
            #[cfg(target_os = "linux")]
            {
                sys::set_child_subreaper(Some(sys::getpid()))?;
                sys::set_parent_process_death_signal(Some(Signal::KILL))?;
            }
            if let Some(memory) = memory {
                limit_resources(memory as u64, deep_stack);
            }
            if let Some(confinement) = &confinement {
                confinement.enter()?;
                #[cfg(target_os = "linux")]
                withhold_inherited_files();
            }
            if let Some(control) = &control {
                // SAFETY: `control` is open, and nothing in this process uses `CONTROL_FD` again.
                if unsafe { libc::dup2(control.as_raw_fd(), CONTROL_FD) } < 0 {
                    return Err(io::Error::last_os_error());
                }
            }
            Ok(())
        };
        // SAFETY: `prepare` makes only system calls; it neither allocates nor locks.
        unsafe { launch.pre_exec(prepare) };

        let mut started = started();
        if command.guarded {
            let mut guardian = GUARDIAN.lock().unwrap_or_else(PoisonError::into_inner);
            if guardian.is_none() {
                *guardian = Some(Guardian::start()?);
            }
        }
        let process = launch.spawn()?;
        started.push(Pid::from_child(&process));
        Ok(Self {
            process,
            exit_watch: None,
            end: None,
        })
    }

    /// A descriptor that becomes readable when the process has exited.
    pub fn watch_exit(&mut self) -> io::Result<BorrowedFd<'_>> {
        let (reader, writer) = io::pipe()?;
        let pid = Pid::from_child(&self.process);
        std::thread::Builder::new()
            .stack_size(64 << 10)
            .spawn(move || {
                // Left unreaped, so that its id still names its group when that is killed.
                let _ = retry_on_intr(|| {
                    sys::waitid(
                        WaitId::Pid(pid),
                        WaitIdOptions::EXITED | WaitIdOptions::NOWAIT,
                    )
                });
                drop(writer);
            })?;
        let reader: &PipeReader = self.exit_watch.insert(reader);
        Ok(reader.as_fd())
    }

    /// Kills whatever still runs, and tells how the process itself ended.
    pub fn finish(&mut self) -> io::Result<End> {
        if let Some(end) = self.end {
            return Ok(end);
        }
        let pid = Pid::from_child(&self.process);
        kill_group(pid);
        let status = self.process.wait();
        {
            let mut started = started();
            started.retain(|known| *known != pid);
            kill_strays(&started);
        }
        halt_if_interrupted();
        Ok(*self.end.insert(end_of(status?)))
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let _ = self.finish();
    }
}

pub fn end_of(status: ExitStatus) -> End {
    status.code().map_or_else(
        || End::Signalled(status.signal().unwrap_or_default()),
        End::Exited,
    )
}

pub fn kill_group(leader: Pid) {
    let _ = sys::kill_process_group(leader, Signal::KILL);
}

/// Kills every child, and lets no other start: for use just before exiting.
pub fn kill_all_for_good() {
    INTERRUPTED.store(true, Ordering::SeqCst);
    let started = started();
    started.iter().copied().for_each(kill_group);
    kill_strays(&[]);
    std::mem::forget(started);
}

/// Keeps a thread from taking the death of an interrupted child for a verdict.
pub fn halt_if_interrupted() {
    while INTERRUPTED.load(Ordering::SeqCst) {
        std::thread::park();
    }
}

pub fn dismiss_guardian() {
    *GUARDIAN.lock().unwrap_or_else(PoisonError::into_inner) = None;
}

/// A limit that the system refuses is one that is lower already, or one that macOS lacks.
fn limit_resources(memory: u64, deep_stack: bool) {
    if deep_stack {
        let maximum = sys::getrlimit(Resource::Stack).maximum;
        let current = Some(memory.min(maximum.unwrap_or(memory)));
        let _ = sys::setrlimit(Resource::Stack, Rlimit { current, maximum });
    }
    let limits = [
        (Resource::Data, memory),
        (Resource::As, memory.saturating_add(RESERVED_SPACE)),
        (Resource::Fsize, LARGEST_FILE as u64),
        (Resource::Core, 0),
    ];
    for (resource, limit) in limits {
        let _ = sys::setrlimit(
            resource,
            Rlimit {
                current: Some(limit),
                maximum: Some(limit),
            },
        );
    }
}

/// A file that our own parent left open could be written through, whatever the confinement.
#[cfg(target_os = "linux")]
fn withhold_inherited_files() {
    let (first, last) = (3, libc::c_uint::MAX);
    // SAFETY: the call takes plain integers. Every kernel that has Landlock has it.
    unsafe {
        libc::syscall(
            libc::SYS_close_range,
            first,
            last,
            libc::CLOSE_RANGE_CLOEXEC,
        )
    };
}

fn kill_strays(spared: &[Pid]) {
    // A child in our own session was started by the program that embeds us.
    let our_session = session_of(sys::getpid());
    let is_stray = |pid: &Pid| {
        !spared.contains(pid) && session_of(*pid).is_some_and(|found| Some(found) != our_session)
    };
    loop {
        let mut strays: Vec<Pid> = our_children().into_iter().filter(is_stray).collect();
        strays.retain(|&pid| {
            kill_group(pid);
            sys::kill_process(pid, Signal::KILL).is_ok()
        });
        if strays.is_empty() {
            return;
        }
        for pid in strays {
            let _ = retry_on_intr(|| sys::waitpid(Some(pid), WaitOptions::empty()));
        }
    }
}

/// 0 for a session led from outside our container, which rustix's `getsid` cannot return.
fn session_of(pid: Pid) -> Option<i32> {
    // SAFETY: the call takes and returns plain integers.
    let session = unsafe { libc::getsid(pid.as_raw_pid()) };
    (session >= 0).then_some(session)
}

/// Empty where there is no `/proc`.
fn our_children() -> Vec<Pid> {
    let pid = |text: &str| Pid::from_raw(text.parse().ok()?);
    let read_each = |folder: &str, file: &'static str| {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        entries
            .filter_map(move |entry| std::fs::read(entry.path().join(file)).ok())
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    };
    if std::path::Path::new("/proc/thread-self/children").exists() {
        let lists: Vec<String> = read_each("/proc/self/task", "children").collect();
        return lists
            .iter()
            .flat_map(|list| list.split_whitespace())
            .filter_map(pid)
            .collect();
    }
    // Some kernels lack that list. A `stat` file reads `pid (name) state parent ...`.
    let child_in = |stat: String| {
        let parent = pid(stat.rsplit_once(')')?.1.split_whitespace().nth(1)?)?;
        pid(stat.split(' ').next()?).filter(|_| parent == sys::getpid())
    };
    read_each("/proc", "stat").filter_map(child_in).collect()
}
