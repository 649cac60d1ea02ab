//! The system's limits on descriptors, processes and shared memory.

use std::io;
use std::path::Path;
use std::sync::LazyLock;

use rustix::io::Errno;
use rustix::process::Resource;

use crate::os::unix::limits::{check_descriptors, soft_limit};

/// Each worker costs the host five descriptors and three tasks, and the usual soft limit on
/// descriptors is 1,024.
pub fn raise_limits() {
    for resource in [Resource::Nofile, Resource::Nproc] {
        let mut limit = rustix::process::getrlimit(resource);
        limit.current = limit.maximum;
        let _ = rustix::process::setrlimit(resource, limit);
    }
}

/// The limit that an error in starting a worker comes from, and how to raise it.
pub(in crate::os) fn limit_behind(error: &io::Error) -> Option<String> {
    Some(match error.raw_os_error()? {
        libc::EMFILE => format!(
            "too few file descriptors: the limit is {}. Raise `ulimit -n`, or a service's LimitNOFILE",
            soft_limit(Resource::Nofile)
        ),
        libc::ENFILE => "too few file descriptors in the whole system. Raise fs.file-max".into(),
        libc::EAGAIN => format!(
            "too few processes and threads. Raise `ulimit -u`, which is {}, or a service's TasksMax \
             or a container's pids.max",
            soft_limit(Resource::Nproc)
        ),
        libc::ENOSPC => {
            let shm = rustix::fs::statvfs("/dev/shm").ok()?;
            format!(
                "too little shared memory: /dev/shm holds {} MB. Mount it with a larger size, or \
                 give a container a larger --shm-size",
                (shm.f_blocks * shm.f_frsize) >> 20
            )
        }
        libc::ENOMEM => "too little memory, or too low a `ulimit -v`".into(),
        _ => return None,
    })
}

/// Fails as a worker's start would, unless this much is still free beside so many workers.
pub fn check_room(workers: usize, descriptors: u64, shared_bytes: u64) -> io::Result<()> {
    // A region, and for each of two threads a stack and a signal stack with their guards.
    const MAPPINGS_OF_A_WORKER: usize = 9;
    const SPARE_MAPPINGS: usize = 4000;
    static MOST_MAPPINGS: LazyLock<Option<usize>> =
        LazyLock::new(|| read_number("/proc/sys/vm/max_map_count"));
    if let Some(most) =
        MOST_MAPPINGS.filter(|&most| workers * MAPPINGS_OF_A_WORKER + SPARE_MAPPINGS > most)
    {
        return Err(io::Error::other(format!(
            "too few memory mappings: the limit is {most}. Raise vm.max_map_count"
        )));
    }
    check_descriptors(descriptors)?;
    match rustix::fs::statvfs("/dev/shm") {
        // One without a size has no blocks at all.
        Ok(shm) if shm.f_blocks > 0 && shm.f_bavail * shm.f_frsize < shared_bytes => {
            Err(Errno::NOSPC.into())
        }
        _ => Ok(()),
    }
}

/// How many more processes and threads the limits that can be read allow. A container may hide others.
pub fn spare_tasks() -> Option<usize> {
    // This counts the tasks of all users, so the result errs on the low side.
    let running: usize = std::fs::read_to_string("/proc/loadavg")
        .ok()?
        .split([' ', '/'])
        .nth(4)?
        .parse()
        .ok()?;
    let own = rustix::process::getrlimit(Resource::Nproc).current;
    let of_system =
        ["threads-max", "pid_max"].map(|it| read_number(format!("/proc/sys/kernel/{it}")));
    let limits = of_system
        .into_iter()
        .flatten()
        .chain(own.map(|it| it as usize));
    let groups = std::fs::read_to_string("/proc/self/cgroup").ok()?;
    let group = Path::new("/sys/fs/cgroup").join(groups.trim().strip_prefix("0::/")?);
    let of_group = |it: &Path| {
        Some(
            read_number(it.join("pids.max"))?.saturating_sub(read_number(it.join("pids.current"))?),
        )
    };
    let spare = limits.map(|it| it.saturating_sub(running));
    spare.chain(group.ancestors().filter_map(of_group)).min()
}

fn read_number(path: impl AsRef<Path>) -> Option<usize> {
    std::fs::read_to_string(path).ok()?.trim().parse().ok()
}
