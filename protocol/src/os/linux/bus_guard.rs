//! Keeps the host alive when a worker shrinks its region.
//!
//! A `shm_open` file cannot be sealed, and touching a page past its end raises SIGBUS. The handler
//! maps zeros over the guarded region and returns, so the access is tried again and succeeds.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::io;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

/// A model has two or three regions while its worker is replaced.
const MAX_REGIONS: usize = 4 * 8192;

/// A free entry starts at 0. One that is being filled or emptied has no length.
struct Entry {
    start: AtomicUsize,
    len: AtomicUsize,
}

static GUARDED: [Entry; MAX_REGIONS] = [const {
    Entry {
        start: AtomicUsize::new(0),
        len: AtomicUsize::new(0),
    }
}; MAX_REGIONS];
static PREVIOUS: OnceLock<libc::sigaction> = OnceLock::new();

/// Must be dropped before its region is unmapped.
pub struct BusGuard(&'static Entry);

impl BusGuard {
    pub fn new(start: *mut u8, len: usize) -> io::Result<Self> {
        PREVIOUS.get_or_init(install);
        let claim = |entry: &&Entry| {
            entry
                .start
                .compare_exchange(0, start as usize, SeqCst, SeqCst)
                .is_ok()
        };
        let entry = GUARDED
            .iter()
            .find(claim)
            .ok_or(io::Error::other("too many regions"))?;
        entry.len.store(len, SeqCst);
        Ok(Self(entry))
    }
}

impl Drop for BusGuard {
    fn drop(&mut self) {
        self.0.len.store(0, SeqCst);
        self.0.start.store(0, SeqCst);
    }
}

fn install() -> libc::sigaction {
    // SAFETY: zeros are a valid `sigaction`, and `on_bus_error` has the signature that SA_SIGINFO
    // asks for.
    unsafe {
        let [mut action, mut previous]: [libc::sigaction; 2] = std::mem::zeroed();
        action.sa_sigaction = on_bus_error as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaction(libc::SIGBUS, &action, &mut previous);
        previous
    }
}

extern "C" fn on_bus_error(_: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    // SAFETY: the kernel passes a valid `siginfo_t`, which for SIGBUS holds an address.
    let address = unsafe { (*info).si_addr() } as usize;
    for entry in &GUARDED {
        let (start, len) = (entry.start.load(SeqCst), entry.len.load(SeqCst));
        if address.wrapping_sub(start) < len && entry.start.load(SeqCst) == start {
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED;
            let access = libc::PROT_READ | libc::PROT_WRITE;
            // SAFETY: the faulting thread borrows this very mapping, so it is still there, and it
            // is only seen as atomic words, which may change at any time. `mmap` is a bare system
            // call, safe in a handler.
            if unsafe { libc::mmap(start as *mut c_void, len, access, flags, -1, 0) }
                != libc::MAP_FAILED
            {
                return;
            }
        }
    }
    if let Some(previous) = PREVIOUS.get() {
        // SAFETY: this puts back the action that was there; the fault recurs and reaches it.
        unsafe { libc::sigaction(libc::SIGBUS, previous, std::ptr::null_mut()) };
    }
}
