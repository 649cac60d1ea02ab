//! What a process asks of the scheduler for its own threads.

use windows_sys::Win32::Media::timeBeginPeriod;
use windows_sys::Win32::System::Threading::{
    GetCurrentThread, SetThreadPriority, THREAD_PRIORITY_BELOW_NORMAL, THREAD_PRIORITY_HIGHEST,
};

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
