//! What no honest worker does: it finds its region behind the library's back, and arms faults.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicU64};

const PAGE_WORDS: usize = 512;
/// The header, the reply and the input ring lie before this word.
pub const POSES: usize = 6 * PAGE_WORDS;

static POSE_WORDS: OnceLock<&'static [AtomicU64]> = OnceLock::new();
static ARMED: AtomicI32 = AtomicI32::new(0);

pub fn region() -> &'static [AtomicU64] {
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let line = maps
        .lines()
        .find(|line| line.contains("/dev/shm/"))
        .unwrap();
    let (start, end) = line.split_once(' ').unwrap().0.split_once('-').unwrap();
    let [start, end] = [start, end].map(|address| usize::from_str_radix(address, 16).unwrap());
    // SAFETY: this is the region's mapping, which lasts as long as the worker.
    unsafe { std::slice::from_raw_parts(start as *const AtomicU64, (end - start) / 8) }
}

pub fn region_path() -> std::path::PathBuf {
    let files = std::fs::read_dir(format!("/proc/{}/fd", std::process::id())).unwrap();
    let is_region = |path: &std::path::PathBuf| {
        path.read_link()
            .is_ok_and(|file| file.starts_with("/dev/shm"))
    };
    files
        .map(|entry| entry.unwrap().path())
        .find(is_region)
        .unwrap()
}

/// SIGUSR1 starts an endless loop. SIGRTMIN + 0, 1, 2 and 3 arm a kill, an abort, a stop and an
/// endless loop, which strike in the middle of writing a pose.
pub fn obey_signals(pose_words: usize) {
    POSE_WORDS.get_or_init(|| &region()[POSES..][..pose_words]);
    handle(libc::SIGUSR1, spin);
    handle(libc::SIGSEGV, strike);
    (0..4).for_each(|kind| handle(libc::SIGRTMIN() + kind, arm));
}

fn handle(signal: c_int, handler: extern "C" fn(c_int)) {
    // SAFETY: the handlers touch only atomics, and make only bare system calls.
    unsafe { libc::signal(signal, handler as usize) };
}

extern "C" fn spin(_: c_int) {
    loop {
        std::hint::spin_loop();
    }
}

extern "C" fn arm(signal: c_int) {
    ARMED.store(signal - libc::SIGRTMIN(), Relaxed);
    for page in POSE_WORDS
        .get()
        .unwrap()
        .chunks_exact(PAGE_WORDS)
        .step_by(4)
    {
        // SAFETY: the page is part of the region; the next write to it raises SIGSEGV.
        unsafe {
            libc::mprotect(
                page.as_ptr().cast_mut().cast(),
                PAGE_WORDS * 8,
                libc::PROT_READ,
            )
        };
    }
}

extern "C" fn strike(_: c_int) {
    if let Some(&signal) =
        [libc::SIGKILL, libc::SIGABRT, libc::SIGSTOP].get(ARMED.load(Relaxed) as usize)
    {
        // SAFETY: `raise` may be called from a handler.
        unsafe { libc::raise(signal) };
    }
    spin(0);
}
