//! What a thread or a process has used. CPU time is sampled 64 times a second, so only long sums
//! are exact.

use std::os::windows::io::AsRawHandle;
use std::time::Duration;

use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{
    GetCurrentThread, GetProcessTimes, GetThreadTimes, PROCESS_QUERY_LIMITED_INFORMATION,
};

use super::handle::{check, open_process};

/// CPU time used by this thread.
pub fn thread_time() -> Duration {
    let [created, ended, kernel, user] = &mut [FILETIME::default(); 4];
    // SAFETY: the four places are valid, and stay zero on failure.
    unsafe { GetThreadTimes(GetCurrentThread(), created, ended, kernel, user) };
    duration(kernel) + duration(user)
}

/// Of all its threads.
pub fn cpu_time_of(pid: u32) -> Option<Duration> {
    let process = open_process(pid, PROCESS_QUERY_LIMITED_INFORMATION).ok()?;
    let [created, ended, kernel, user] = &mut [FILETIME::default(); 4];
    // SAFETY: the handle is open, and the four places are valid.
    check(unsafe { GetProcessTimes(process.as_raw_handle(), created, ended, kernel, user) })
        .ok()?;
    Some(duration(kernel) + duration(user))
}

/// The bytes that it has committed for itself alone, so not its regions and packs.
pub fn memory_of(pid: u32) -> Option<u64> {
    let process = open_process(pid, PROCESS_QUERY_LIMITED_INFORMATION).ok()?;
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    let size = size_of_val(&counters) as u32;
    // SAFETY: the handle is open, and the call is told the record's size.
    check(unsafe { K32GetProcessMemoryInfo(process.as_raw_handle(), &mut counters, size) }).ok()?;
    Some(counters.PagefileUsage as u64)
}

fn duration(time: &FILETIME) -> Duration {
    let hundreds = u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    Duration::from_nanos(hundreds) * 100
}

/// This system's allocator gives free pages back by itself.
pub fn trim_heap() {}
