//! A slot: words that one side writes and the other copies out, with neither waiting.
//!
//! The first word counts writes, and is odd during one. A copy is good only if that word was even
//! before it and the same after it, so a writer that dies or races leaves no torn copy.

#[cfg(loom)]
pub(crate) use loom::sync::atomic::{AtomicU64 as Word, fence};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
#[cfg(not(loom))]
pub(crate) use std::sync::atomic::{AtomicU64 as Word, fence};

#[derive(Clone, Copy)]
pub(super) struct Slot<'a>(pub &'a [Word]);

impl Slot<'_> {
    /// Words that a slot needs beside its content.
    pub const OVERHEAD: usize = 1;

    pub fn write(self, fill: impl FnOnce(&[Word])) {
        let writing = self.0[0].load(Relaxed) | 1;
        self.0[0].store(writing, Relaxed);
        fence(Release); // BEGIN: whoever sees any new word also sees the odd count.
        fill(&self.0[1..]);
        self.0[0].store(writing.wrapping_add(1), Release); // END
    }

    /// `None` if nothing was written yet, a write was under way, or `copy` says so.
    pub fn read<T>(self, copy: impl FnOnce(&[Word]) -> Option<T>) -> Option<T> {
        let before = self.0[0].load(Acquire); // END
        if before == 0 || before % 2 == 1 {
            return None;
        }
        let copied = copy(&self.0[1..])?;
        fence(Acquire); // BEGIN
        (self.0[0].load(Relaxed) == before).then_some(copied)
    }
}

pub(super) fn store(words: &[Word], values: &[u64]) {
    for (word, &value) in words.iter().zip(values) {
        word.store(value, Relaxed);
    }
}

pub(super) fn load(words: &[Word], values: &mut [u64]) {
    for (word, value) in words.iter().zip(values) {
        *value = word.load(Relaxed);
    }
}

pub(super) fn store_bytes(words: &[Word], bytes: &[u8]) {
    let (whole, rest) = bytes.as_chunks();
    let mut last = [0; 8];
    last[..rest.len()].copy_from_slice(rest);
    for (word, chunk) in words.iter().zip(whole) {
        word.store(u64::from_le_bytes(*chunk), Relaxed);
    }
    if let Some(word) = words.get(whole.len()).filter(|_| !rest.is_empty()) {
        word.store(u64::from_le_bytes(last), Relaxed);
    }
}

/// `None` if the words cannot hold `len` bytes.
pub(super) fn load_bytes(words: &[Word], len: u64) -> Option<Vec<u8>> {
    let len = usize::try_from(len).ok()?;
    let words = words.get(..len.div_ceil(8))?;
    let mut bytes: Vec<u8> = words
        .iter()
        .flat_map(|word| word.load(Relaxed).to_le_bytes())
        .collect();
    bytes.truncate(len);
    Some(bytes)
}
