//! Ends a child whose host has died, or that takes too much memory. The kernel does neither.
//!
//! A stopped child is ended by the SIGHUP that an orphaned process group is sent.

use std::io::{self, Write};
use std::ptr::{null, null_mut};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

const MEMORY_POLL: Duration = Duration::from_millis(100);

/// The most bytes in use, or zero until there is a cap.
static CAP: AtomicU64 = AtomicU64::new(0);

pub(super) fn die_with(host: u32) -> io::Result<()> {
    let thread = std::thread::Builder::new().name("host-monitor".into());
    thread.spawn(move || kill_group_after(host)).map(drop)
}

/// As `die_with`, but by a second process in the group, since no thread outlives an `exec`.
pub(super) fn fork_to_die_with(host: u32) -> io::Result<()> {
    // SAFETY: the copy makes only bare system calls, so it needs no lock that another thread held.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => {
            for descriptor in 0..3 {
                // SAFETY: the copy never uses them, and the host waits for the log to close.
                unsafe { libc::close(descriptor) };
            }
            kill_group_after(host)
        }
        _ => Ok(()),
    }
}

fn kill_group_after(host: u32) -> ! {
    let exit = libc::kevent {
        ident: host as usize,
        filter: libc::EVFILT_PROC,
        flags: libc::EV_ADD,
        fflags: libc::NOTE_EXIT,
        data: 0,
        udata: null_mut(),
    };
    let interrupted = || io::Error::last_os_error().kind() == io::ErrorKind::Interrupted;
    // SAFETY: each call is given one valid event, and the rest are plain numbers.
    unsafe {
        let (queue, mut event) = (libc::kqueue(), exit);
        // This fails if the host has gone already.
        if libc::kevent(queue, &exit, 1, null_mut(), 0, null()) == 0 {
            while libc::kevent(queue, null(), 0, &mut event, 1, null()) == -1 && interrupted() {}
        }
        libc::kill(0, libc::SIGKILL);
        // A sandbox may refuse the signal.
        libc::_exit(1)
    }
}

/// Caps the memory in use. Address space says nothing here, where every process reserves gigabytes.
pub fn cap_memory(bytes: u64) -> io::Result<()> {
    if CAP.swap(bytes.max(1), Relaxed) == 0 {
        std::thread::Builder::new()
            .name("memory-monitor".into())
            .spawn(exit_past_cap)?;
    }
    Ok(())
}

fn exit_past_cap() {
    while super::memory_of(std::process::id()).unwrap_or(0) <= CAP.load(Relaxed) {
        std::thread::sleep(MEMORY_POLL);
    }
    // In the allocator's words, which the host knows.
    let cap = CAP.load(Relaxed);
    let _ = writeln!(io::stderr(), "memory allocation of over {cap} bytes failed");
    // SAFETY: the call takes a plain number.
    unsafe { libc::_exit(1) }
}
