//! A process's first steps. A child takes on the limits that its host asked for.
#![allow(unsafe_code)]

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::{Resource, Signal};

use crate::os::unix::launch::{LIMITS_VARIABLE, limit, requested_limits, yield_to_host};

/// Does nothing in a process that no host started. Call it before any file is opened.
pub fn adopt_limits() -> io::Result<()> {
    let Some((host, memory)) = requested_limits()? else {
        return Ok(());
    };
    rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
    yield_to_host(host)?;
    // Whatever the host's own parent left open is not for children. Kernels before 5.9 refuse.
    // SAFETY: nothing in this process owns a descriptor above 2 yet.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) };
    rustix::thread::set_name(c"troupe-worker")?;
    // Not yet for good: a plugin may declare that it needs more.
    limit(Resource::As, memory, false)
}

/// For good.
pub fn cap_memory(bytes: u64) -> io::Result<()> {
    limit(Resource::As, bytes, true)
}

/// Replaces this process with a plugin, which keeps its limits. Returns only on failure.
pub fn become_program(mut command: Command) -> io::Result<std::convert::Infallible> {
    // Where the kernel cannot do this, the host hears so from its own workers.
    let _ = super::confine::hold_in_group();
    Err(command.env_remove(LIMITS_VARIABLE).exec())
}
