//! Whether a process's threads wait for a CPU, or for something else.
//!
//! The system tells that only for all processes at once, which takes a millisecond or more, so one
//! answer serves every question for a while.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use windows_sys::Wdk::System::SystemInformation::{
    NtQuerySystemInformation, SystemProcessInformation,
};
use windows_sys::Win32::Foundation::STATUS_INFO_LENGTH_MISMATCH;
use windows_sys::Win32::System::WindowsProgramming::{
    SYSTEM_PROCESS_INFORMATION, SYSTEM_THREAD_INFORMATION,
};

/// A fifth of the least patience that the host has with a worker.
const SHELF_LIFE: Duration = Duration::from_millis(24);

/// When it was taken, and the processes that had a thread awake.
static SNAPSHOT: Mutex<Option<(Instant, HashSet<u32>)>> = Mutex::new(None);

pub fn are_asleep(pids: &[u32]) -> bool {
    let mut snapshot = SNAPSHOT.lock().unwrap_or_else(PoisonError::into_inner);
    snapshot.take_if(|(taken, _)| taken.elapsed() > SHELF_LIFE);
    let (_, awake) = snapshot.get_or_insert_with(|| {
        let awake = awake_processes().unwrap_or_default();
        (Instant::now(), awake)
    });
    !pids.iter().any(|pid| awake.contains(pid))
}

fn awake_processes() -> Option<HashSet<u32>> {
    let listing = listing()?;
    let mut rest: &[u8] = bytemuck::cast_slice(&listing);
    let mut awake = HashSet::new();
    // Each process's record is followed by those of its threads.
    loop {
        let (process, threads) = rest.split_at_checked(size_of::<SYSTEM_PROCESS_INFORMATION>())?;
        // SAFETY: the bytes are as many as the record has, and it holds only numbers and raw pointers.
        let process = unsafe {
            process
                .as_ptr()
                .cast::<SYSTEM_PROCESS_INFORMATION>()
                .read_unaligned()
        };
        let mut threads = threads
            .chunks_exact(size_of::<SYSTEM_THREAD_INFORMATION>())
            .take(process.NumberOfThreads as usize)
            // SAFETY: as above.
            .map(|thread| unsafe {
                thread
                    .as_ptr()
                    .cast::<SYSTEM_THREAD_INFORMATION>()
                    .read_unaligned()
            });
        if threads.any(is_awake) {
            awake.insert(process.UniqueProcessId as u32);
        }
        match process.NextEntryOffset {
            0 => return Some(awake),
            next => rest = rest.get(next as usize..)?,
        }
    }
}

fn is_awake(thread: SYSTEM_THREAD_INFORMATION) -> bool {
    const READY: u32 = 1;
    const RUNNING: u32 = 2;
    const STANDBY: u32 = 3;
    const WAITING: u32 = 5;
    const TRANSITION: u32 = 6;
    const DEFERRED_READY: u32 = 7;
    const FOR_A_PAGE: [u32; 2] = [2, 9];
    match thread.ThreadState {
        READY | RUNNING | STANDBY | TRANSITION | DEFERRED_READY => true,
        state => state == WAITING && FOR_A_PAGE.contains(&thread.WaitReason),
    }
}

/// Words, for their alignment.
fn listing() -> Option<Vec<u64>> {
    let mut needed: u32 = 1 << 20;
    loop {
        // Processes may start between two calls.
        let mut listing = vec![0; needed as usize / 4];
        let (place, room) = (
            listing.as_mut_ptr().cast(),
            size_of_val(&listing[..]) as u32,
        );
        // SAFETY: the call is told the room that it has.
        match unsafe {
            NtQuerySystemInformation(SystemProcessInformation, place, room, &mut needed)
        } {
            STATUS_INFO_LENGTH_MISMATCH => needed = needed.max(room),
            status => return (status >= 0).then_some(listing),
        }
    }
}
