//! What the host asks of the scheduler for its own threads.
#![allow(unsafe_code)]

/// Asks to run as soon as this thread wakes.
///
/// From Linux 6.12 a thread with a shorter time slice preempts those with longer ones. It needs no
/// privilege and earns no more CPU time; older kernels ignore it.
pub fn favour_this_thread() {
    const SLICE_NANOS: u64 = 500_000;
    const RESET_ON_FORK: u64 = 1;
    let size = size_of::<libc::sched_attr>() as u32;
    // SAFETY: zeros are a valid `sched_attr`, both calls are told its size, and it outlives them.
    unsafe {
        let mut attributes: libc::sched_attr = std::mem::zeroed();
        if libc::syscall(libc::SYS_sched_getattr, 0, &mut attributes, size, 0) == 0
            && attributes.sched_policy == libc::SCHED_OTHER as u32
        {
            attributes.sched_runtime = SLICE_NANOS;
            attributes.sched_flags = RESET_ON_FORK;
            libc::syscall(libc::SYS_sched_setattr, 0, &attributes, 0);
        }
    }
}

/// Puts this thread behind the frame thread, for long work such as taking in a model.
pub fn yield_this_thread() {
    // On Linux niceness belongs to a thread.
    let _ = rustix::process::nice(5);
}
