//! Memory that another process can write, seen as atomic words.
#![allow(unsafe_code)]

use std::io;
use std::ops::Range;
use std::sync::atomic::AtomicU64;

use super::system::{Backing, create_words};

pub struct SharedWords {
    base: *const AtomicU64,
    len: usize,
    pub(super) backing: Backing,
}

// SAFETY: the mapping belongs to no thread, and is reached only through atomics.
unsafe impl Send for SharedWords {}
// SAFETY: as above.
unsafe impl Sync for SharedWords {}

impl SharedWords {
    /// Zeroed words, ready to be passed to a child.
    pub fn create(len: usize) -> io::Result<Self> {
        create_words(len * 8)
    }

    /// Has the system set memory aside for these words now, so that neither a lack of it nor a page
    /// fault is met later.
    pub fn reserve(&self, words: Range<usize>) -> io::Result<()> {
        self.backing.reserve(words.start * 8..words.end * 8)
    }

    /// # Safety
    /// `backing` must keep `bytes` writable bytes mapped at the page-aligned `base`.
    pub(super) unsafe fn new(base: *mut u8, bytes: usize, backing: Backing) -> Self {
        Self {
            base: base.cast(),
            len: bytes / 8,
            backing,
        }
    }

    #[inline]
    pub fn words(&self) -> &[AtomicU64] {
        // SAFETY: `new` requires an aligned mapping that lives as long as `self`. Every bit
        // pattern is a valid word, so no write by the other process can break the type. If that
        // process shrinks the file, the host's backing maps zeros in its place.
        unsafe { std::slice::from_raw_parts(self.base, self.len) }
    }

    /// Whether the other process has changed the size of the memory.
    pub fn was_resized(&self) -> bool {
        self.backing.was_resized()
    }
}
