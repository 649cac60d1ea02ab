//! Resource limits, as any Unix has them.

use std::io;
use std::os::fd::AsRawFd;

use rustix::io::Errno;
use rustix::process::Resource;

/// For a message.
pub fn soft_limit(resource: Resource) -> String {
    let limit = rustix::process::getrlimit(resource).current;
    limit.map_or("unlimited".into(), |limit| limit.to_string())
}

/// Fails unless this many are still free.
pub fn check_descriptors(descriptors: u64) -> io::Result<()> {
    // A new descriptor gets the lowest free number.
    let lowest_free = io::pipe()?.0.as_raw_fd() as u64;
    let limit = rustix::process::getrlimit(Resource::Nofile).current;
    if limit.is_some_and(|limit| lowest_free + descriptors > limit) {
        return Err(Errno::MFILE.into());
    }
    Ok(())
}
