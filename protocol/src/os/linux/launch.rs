//! A process's first steps. A child takes on the limits that its host asked for.
#![allow(unsafe_code)]

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::{Resource, Rlimit, Signal};

/// The host's process id and the memory cap.
pub(super) const LIMITS_VARIABLE: &str = "TROUPE_CHILD_LIMITS";

/// Below the frame thread, but not so far that other programs starve it.
const NICENESS: i32 = 5;

/// Does nothing in a process that no host started. Call it before any file is opened.
pub fn adopt_limits() -> io::Result<()> {
    let Ok(limits) = std::env::var(LIMITS_VARIABLE) else {
        return Ok(());
    };
    let parse = || {
        let (host, memory) = limits.split_once(' ')?;
        Some((host.parse::<u32>().ok()?, memory.parse().ok()?))
    };
    let (host, memory) =
        parse().ok_or(io::Error::other(format!("{LIMITS_VARIABLE} is malformed")))?;
    rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
    if std::os::unix::process::parent_id() != host {
        return Err(io::Error::other("the host has gone"));
    }
    // Whatever the host's own parent left open is not for children. Kernels before 5.9 refuse.
    // SAFETY: nothing in this process owns a descriptor above 2 yet.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) };
    rustix::thread::set_name(c"troupe-worker")?;
    rustix::process::nice(NICENESS)?;
    limit(Resource::Core, 0, true)?;
    // Not yet for good: a plugin may declare that it needs more.
    limit(Resource::As, memory, false)
}

/// Keeps Mesa's device chooser from printing errors about Wayland where there can be none.
/// Call it before any thread is started.
pub fn hush_drivers() {
    let unset = |name| std::env::var_os(name).is_none();
    if ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"]
        .into_iter()
        .all(unset)
    {
        let alone = std::fs::read_dir("/proc/self/task").is_ok_and(|threads| threads.count() == 1);
        if alone {
            // SAFETY: there is no other thread that could be reading the environment.
            unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
        }
    }
}

/// For good.
pub fn cap_memory(bytes: u64) -> io::Result<()> {
    limit(Resource::As, bytes, true)
}

fn limit(resource: Resource, wanted: u64, for_good: bool) -> io::Result<()> {
    let most = rustix::process::getrlimit(resource).maximum;
    let current = Some(most.map_or(wanted, |most| most.min(wanted)));
    let maximum = if for_good { current } else { most };
    Ok(rustix::process::setrlimit(
        resource,
        Rlimit { current, maximum },
    )?)
}

/// Replaces this process with a plugin, which keeps its limits. Returns only on failure.
pub fn become_program(mut command: Command) -> io::Result<std::convert::Infallible> {
    // Where the kernel cannot do this, the host hears so from its own workers.
    let _ = super::confine::hold_in_group();
    Err(command.env_remove(LIMITS_VARIABLE).exec())
}
