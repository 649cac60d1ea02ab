//! What any process of this user's has used.

use std::sync::LazyLock;
use std::time::Duration;

use libc::c_int;
use mach2::mach_time::mach_timebase_info;

use crate::os::Activity;

/// Of all its threads.
pub fn cpu_time_of(pid: u32) -> Option<Duration> {
    Some(activity_of(pid)?.cpu_time)
}

pub fn activity_of(pid: u32) -> Option<Activity> {
    let size = size_of::<libc::proc_taskinfo>() as c_int;
    // SAFETY: zeros are a valid `proc_taskinfo`, and the call is told its size.
    let task = unsafe {
        let mut task: libc::proc_taskinfo = std::mem::zeroed();
        let place = (&raw mut task).cast();
        let written = libc::proc_pidinfo(pid as c_int, libc::PROC_PIDTASKINFO, 0, place, size);
        (written == size).then_some(task)
    }?;
    Some(Activity {
        cpu_time: from_mach_time(task.pti_total_user + task.pti_total_system),
        // The count includes threads that wait for a CPU.
        asleep: task.pti_numrunning == 0,
    })
}

/// Its footprint in bytes, as Activity Monitor shows it.
pub fn memory_of(pid: u32) -> Option<u64> {
    // SAFETY: zeros are a valid `rusage_info_v0`, which is what this flavour fills in.
    unsafe {
        let mut usage: libc::rusage_info_v0 = std::mem::zeroed();
        let place = (&raw mut usage).cast();
        let found = libc::proc_pid_rusage(pid as c_int, libc::RUSAGE_INFO_V0, place) == 0;
        found.then_some(usage.ri_phys_footprint)
    }
}

/// Its unit is a nanosecond on Intel processors, but not on Apple's.
fn from_mach_time(time: u64) -> Duration {
    static UNIT: LazyLock<mach_timebase_info> = LazyLock::new(|| {
        let mut unit = mach_timebase_info { numer: 1, denom: 1 };
        // SAFETY: `unit` is a valid place for the result.
        unsafe { mach_timebase_info(&mut unit) };
        unit
    });
    Duration::from_nanos(time) * UNIT.numer / UNIT.denom
}

/// This system's allocator gives free pages back by itself.
pub fn trim_heap() {}
