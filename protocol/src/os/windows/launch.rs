//! A process's first steps. A child joins the job that its host made for it.
//!
//! Were the host to assign it, the child could start a plugin first, outside the job.

use std::io;
use std::process::Command;

use super::job::Job;

/// The name of the job.
pub(super) const JOB_VARIABLE: &str = "TROUPE_CHILD_JOB";

/// Its handle must be closed soon, so that the host's is the last.
fn job_from_host() -> io::Result<Option<Job>> {
    let name = std::env::var(JOB_VARIABLE).ok();
    let job = name.map(|name| Job::open(&name)).transpose();
    job.map_err(|error| io::Error::other(format!("the host has gone ({error})")))
}

/// Does nothing in a process that no host started.
pub fn adopt_limits() -> io::Result<()> {
    job_from_host()?.map_or(Ok(()), |job| job.join())
}

/// For good, once `confine` has taken away the right to open the job.
pub fn cap_memory(bytes: u64) -> io::Result<()> {
    match job_from_host()? {
        Some(job) => job.cap_memory(bytes, true),
        None => {
            let job = Job::create(None)?;
            job.cap_memory(bytes, false)?;
            job.join()
        }
    }
}

/// The graphics libraries need no steering.
pub fn prepare_graphics() {}

/// Runs a plugin in this process's job, and ends as it does. Returns only on failure.
pub fn become_program(mut command: Command) -> io::Result<std::convert::Infallible> {
    std::process::exit(command.status()?.code().unwrap_or(1))
}
