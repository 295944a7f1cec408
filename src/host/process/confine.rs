//! Keeps an untrusted process from writing outside its folder and from using TCP, with Landlock.

pub use platform::{Confinement, confinement_gap};

#[cfg(target_os = "linux")]
mod platform {
    use std::io;
    use std::os::fd::{AsRawFd, OwnedFd};
    use std::path::Path;

    use landlock::{
        ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
        Scope, path_beneath_rules,
    };

    /// The newest rules that we ask for. An older kernel enforces those that it knows.
    const WANTED: ABI = ABI::V9;
    const FIRST_VERSION_WITH_TCP: i64 = 4;
    const ASK_VERSION: u32 = 1;

    /// The rules, made before the fork so that entering them is a plain system call.
    pub struct Confinement(Option<OwnedFd>);

    impl Confinement {
        pub fn to(folder: &Path) -> io::Result<Self> {
            let writes = AccessFs::from_write(WANTED);
            let create = || -> Result<_, RulesetError> {
                Ruleset::default()
                    .handle_access(writes)?
                    .handle_access(AccessNet::from_all(WANTED))?
                    .scope(Scope::from_all(WANTED))?
                    .create()?
                    .add_rules(path_beneath_rules(
                        [folder],
                        writes & !(AccessFs::MakeBlock | AccessFs::MakeChar),
                    ))?
                    .add_rules(path_beneath_rules(["/dev/null"], writes))
            };
            Ok(Self(create().map_err(io::Error::other)?.into()))
        }

        pub fn enter(&self) -> io::Result<()> {
            let Some(rules) = &self.0 else { return Ok(()) };
            // SAFETY: both calls take plain integers, and `rules` is an open ruleset.
            let failed = unsafe {
                libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0
                    || libc::syscall(libc::SYS_landlock_restrict_self, rules.as_raw_fd(), 0) != 0
            };
            if failed {
                Err(io::Error::last_os_error())
            } else {
                Ok(())
            }
        }
    }

    /// What this system cannot confine, if anything.
    pub fn confinement_gap() -> Option<&'static str> {
        // SAFETY: with a null pointer and this flag, the call only returns the version.
        let version = unsafe {
            libc::syscall(
                libc::SYS_landlock_create_ruleset,
                std::ptr::null::<u8>(),
                0usize,
                ASK_VERSION,
            )
        };
        match version as i64 {
            ..1 => Some(
                "this kernel has no Landlock, so solutions can write files anywhere and use the network",
            ),
            1..FIRST_VERSION_WITH_TCP => {
                Some("this kernel's Landlock predates Linux 6.7, so solutions can use TCP")
            }
            _ => None,
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    use std::io;
    use std::path::Path;

    pub struct Confinement;

    impl Confinement {
        pub fn to(_folder: &Path) -> io::Result<Self> {
            Ok(Self)
        }

        pub fn enter(&self) -> io::Result<()> {
            Ok(())
        }
    }

    pub fn confinement_gap() -> Option<&'static str> {
        Some("Landlock needs Linux, so solutions can write files anywhere and use the network")
    }
}
