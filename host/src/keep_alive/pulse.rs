//! The frame thread's signs of life.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::window_layout::WindowLayout;

/// A driver compiles what it draws for the first time, and may do so a frame or two later.
const SLOW_BEATS: u64 = 3;

#[derive(Default)]
pub struct Pulse {
    beats: AtomicU64,
    /// Until there have been this many beats, a long wait is no hang.
    slow_until: AtomicU64,
    draws_in_software: AtomicBool,
    windows: Mutex<Option<WindowLayout>>,
}

impl Pulse {
    pub fn beat(&self) {
        self.beats.fetch_add(1, Relaxed);
    }

    /// For before a device is opened, or anything else that may hold up the next few frames.
    pub fn expect_delay(&self) {
        self.slow_until.store(self.beats() + SLOW_BEATS, Relaxed);
    }

    pub fn set_software(&self, draws_in_software: bool) {
        self.draws_in_software.store(draws_in_software, Relaxed);
    }

    /// Never waits. The next frame makes up for one that finds the lock taken.
    pub fn set_windows(&self, layout: WindowLayout) {
        if let Ok(mut windows) = self.windows.try_lock() {
            *windows = Some(layout);
        }
    }

    pub(super) fn beats(&self) -> u64 {
        self.beats.load(Relaxed)
    }

    pub(super) fn is_delay_expected(&self) -> bool {
        self.beats() <= self.slow_until.load(Relaxed)
    }

    pub(super) fn draws_in_software(&self) -> bool {
        self.draws_in_software.load(Relaxed)
    }

    pub(super) fn windows(&self) -> Option<WindowLayout> {
        *self.windows.lock().ok()?
    }
}
