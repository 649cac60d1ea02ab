//! What a process asks of the scheduler for its own threads.

use std::time::Duration;

use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::Media::timeBeginPeriod;
use windows_sys::Win32::System::Threading::{
    GetCurrentThread, GetThreadTimes, SetThreadPriority, THREAD_PRIORITY_BELOW_NORMAL,
    THREAD_PRIORITY_HIGHEST,
};

/// CPU time used by this thread. It is sampled about 64 times a second, so only long sums are exact.
pub fn thread_time() -> Duration {
    let mut times = [FILETIME::default(); 4];
    let [created, ended, kernel, user] = &mut times;
    // SAFETY: the four places are valid, and stay zero on failure.
    unsafe { GetThreadTimes(GetCurrentThread(), created, ended, kernel, user) };
    let hundreds =
        |time: &FILETIME| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    Duration::from_nanos(hundreds(kernel) + hundreds(user)) * 100
}

/// Asks to run as soon as this thread wakes.
pub fn favour_this_thread() {
    sharpen_timers();
    set_priority(THREAD_PRIORITY_HIGHEST);
}

/// Puts this thread behind the frame thread, for long work such as taking in a model.
pub fn yield_this_thread() {
    set_priority(THREAD_PRIORITY_BELOW_NORMAL);
}

fn set_priority(priority: i32) {
    // SAFETY: the handle stands for this thread.
    unsafe { SetThreadPriority(GetCurrentThread(), priority) };
}

/// Otherwise this process's timed waits end only every 15.6 ms, nearly a whole tick.
pub(super) fn sharpen_timers() {
    // SAFETY: the call takes a plain number.
    unsafe { timeBeginPeriod(1) };
}

/// A process may have sixteen million handles.
pub fn raise_descriptor_limit() {}
