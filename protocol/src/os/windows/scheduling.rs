//! What a process asks of the scheduler for its own threads.

use windows_sys::Win32::Media::timeBeginPeriod;
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, GetCurrentThread, PROCESS_POWER_THROTTLING_CURRENT_VERSION,
    PROCESS_POWER_THROTTLING_IGNORE_TIMER_RESOLUTION, PROCESS_POWER_THROTTLING_STATE,
    ProcessPowerThrottling, SetProcessInformation, SetThreadPriority, THREAD_PRIORITY_HIGHEST,
    THREAD_PRIORITY_NORMAL,
};

/// Asks to run as soon as this thread wakes.
pub fn favour_this_thread() {
    sharpen_timers();
    set_priority(THREAD_PRIORITY_HIGHEST);
}

/// Puts this thread behind the frame thread, for long work such as taking in a model. Priorities are
/// strict here, so one below normal would starve beside any busy program.
pub fn yield_this_thread() {
    set_priority(THREAD_PRIORITY_NORMAL);
}

fn set_priority(priority: i32) {
    // SAFETY: the handle stands for this thread.
    unsafe { SetThreadPriority(GetCurrentThread(), priority) };
}

/// Otherwise this process's timed waits end only every 15.6 ms, nearly a whole tick.
pub(super) fn sharpen_timers() {
    // SAFETY: the call takes a plain number.
    unsafe { timeBeginPeriod(1) };
    // Windows 11 ignores that for a process with no window in view, unless it is told not to.
    let state = PROCESS_POWER_THROTTLING_STATE {
        Version: PROCESS_POWER_THROTTLING_CURRENT_VERSION,
        ControlMask: PROCESS_POWER_THROTTLING_IGNORE_TIMER_RESOLUTION,
        StateMask: 0,
    };
    let (place, size) = (
        std::ptr::from_ref(&state).cast(),
        size_of_val(&state) as u32,
    );
    // SAFETY: the record is of the class that is named, and the call is told its size.
    unsafe { SetProcessInformation(GetCurrentProcess(), ProcessPowerThrottling, place, size) };
}
