//! The first steps that a child takes on any Unix.

use std::io;

use rustix::process::{Resource, Rlimit};

/// The host's process id and the memory cap.
pub const LIMITS_VARIABLE: &str = "TROUPE_CHILD_LIMITS";

/// Below the frame thread, but not so far that other programs starve it.
const NICENESS: i32 = 5;

/// The host's process id and the memory cap, if a host started this process.
pub fn requested_limits() -> io::Result<Option<(u32, u64)>> {
    let Ok(limits) = std::env::var(LIMITS_VARIABLE) else {
        return Ok(None);
    };
    let parse = || {
        let (host, memory) = limits.split_once(' ')?;
        Some((host.parse().ok()?, memory.parse().ok()?))
    };
    let malformed = || io::Error::other(format!("{LIMITS_VARIABLE} is malformed"));
    parse().ok_or_else(malformed).map(Some)
}

/// Gives way to the host, and forgoes core dumps. Fails if the host has died already.
pub fn yield_to_host(host: u32) -> io::Result<()> {
    if std::os::unix::process::parent_id() != host {
        return Err(io::Error::other("the host has gone"));
    }
    rustix::process::nice(NICENESS)?;
    limit(Resource::Core, 0, true)
}

pub fn limit(resource: Resource, wanted: u64, for_good: bool) -> io::Result<()> {
    let most = rustix::process::getrlimit(resource).maximum;
    let current = Some(most.map_or(wanted, |most| most.min(wanted)));
    let maximum = if for_good { current } else { most };
    Ok(rustix::process::setrlimit(
        resource,
        Rlimit { current, maximum },
    )?)
}
