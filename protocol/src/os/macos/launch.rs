//! A process's first steps. A child takes on the limits that its host asked for.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use super::monitor;
use crate::os::unix::launch::{LIMITS_VARIABLE, requested_limits, yield_to_host};

/// Does nothing in a process that no host started. Call it before any file is opened.
pub fn adopt_limits() -> io::Result<()> {
    let Some((host, memory)) = requested_limits()? else {
        return Ok(());
    };
    yield_to_host(host)?;
    close_inherited()?;
    monitor::die_with(host)?;
    monitor::cap_memory(memory)
}

/// A pipe is marked close-on-exec only after it is made, so a child may get one meant for another.
fn close_inherited() -> io::Result<()> {
    let number = |entry: std::fs::DirEntry| entry.file_name().to_str()?.parse().ok();
    let open: Vec<libc::c_int> = std::fs::read_dir("/dev/fd")?
        .flatten()
        .filter_map(number)
        .collect();
    for descriptor in open.into_iter().filter(|&descriptor| descriptor > 2) {
        // SAFETY: nothing in this process owns a descriptor above 2 yet. The listing's own is closed
        // already, which only makes this call fail.
        unsafe { libc::close(descriptor) };
    }
    Ok(())
}

/// The graphics libraries need no steering.
pub fn prepare_graphics() {}

/// Replaces this process with a plugin, which keeps its priority. Returns only on failure.
pub fn become_program(mut command: Command) -> io::Result<std::convert::Infallible> {
    if let Some((host, _)) = requested_limits()? {
        monitor::fork_to_die_with(host)?;
    }
    Err(command.env_remove(LIMITS_VARIABLE).exec())
}
