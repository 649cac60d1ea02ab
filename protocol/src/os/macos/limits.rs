//! The system's limits on descriptors and processes.

use std::io;

use rustix::process::Resource;

use crate::os::unix::limits::{check_descriptors, soft_limit};

/// The hard limit on descriptors is usually infinite, which the soft one may not be.
const OPEN_MAX: u64 = 10_240;

/// The usual soft limit on descriptors is 256.
pub fn raise_limits() {
    for resource in [Resource::Nofile, Resource::Nproc] {
        let mut limit = rustix::process::getrlimit(resource);
        let most = limit.maximum.map_or(OPEN_MAX, |most| most.min(OPEN_MAX));
        limit.current = limit.current.map(|current| current.max(most));
        let _ = rustix::process::setrlimit(resource, limit);
    }
}

/// The limit that an error in starting a worker comes from, and how to raise it.
pub(in crate::os) fn limit_behind(error: &io::Error) -> Option<String> {
    Some(match error.raw_os_error()? {
        libc::EMFILE => format!(
            "too few file descriptors: the limit is {}. Raise `ulimit -n`",
            soft_limit(Resource::Nofile)
        ),
        libc::ENFILE => "too few file descriptors in the whole system. Raise kern.maxfiles".into(),
        libc::EAGAIN => format!(
            "too few processes and threads. Raise kern.maxprocperuid and `ulimit -u`, which is {}",
            soft_limit(Resource::Nproc)
        ),
        libc::ENOMEM | libc::ENOSPC => "too little memory".into(),
        _ => return None,
    })
}

/// Fails as a worker's start would, unless this much is still free. Shared memory has no limit of its own.
pub fn check_room(_workers: usize, descriptors: u64, _shared_bytes: u64) -> io::Result<()> {
    check_descriptors(descriptors)
}

/// This system does not tell.
pub fn spare_tasks() -> Option<usize> {
    None
}
