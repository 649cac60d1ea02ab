//! What any process has used, and giving back what this one no longer does.
#![allow(unsafe_code)]

use std::time::Duration;

use crate::os::Activity;
use crate::os::unix::clock_time;

/// Of all its threads.
pub fn cpu_time_of(pid: u32) -> Option<Duration> {
    let mut clock = 0;
    // SAFETY: `clock` is a valid place for the result.
    let found = unsafe { libc::clock_getcpuclockid(pid as i32, &mut clock) } == 0;
    found.then(|| clock_time(clock))
}

pub fn activity_of(pid: u32) -> Option<Activity> {
    let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
    // The state follows the name, which may itself hold brackets.
    let state = stat.get(stat.iter().rposition(|&byte| byte == b')')? + 2)?;
    Some(Activity {
        cpu_time: cpu_time_of(pid)?,
        asleep: !matches!(state, b'R' | b'D'),
    })
}

/// Its proportional set size in bytes: shared pages are divided among those who share them.
pub fn memory_of(pid: u32) -> Option<u64> {
    let rollup = std::fs::read_to_string(format!("/proc/{pid}/smaps_rollup")).ok()?;
    let line = rollup.lines().find_map(|line| line.strip_prefix("Pss:"))?;
    Some(line.trim_end_matches("kB").trim().parse::<u64>().ok()? << 10)
}

/// Gives the heap's free pages back to the system. It takes milliseconds.
pub fn trim_heap() {
    // Only glibc keeps them, in the heap of each thread that has come and gone.
    #[cfg(target_env = "gnu")]
    // SAFETY: it takes no pointer, and locks what it changes.
    unsafe {
        libc::malloc_trim(0);
    }
}
