//! Copies whole poses into and out of shared words, a third faster than word by word.
//!
//! The other process may write meanwhile. The copy is then torn, which its slot's count shows, and
//! any bits are valid words.
#![allow(unsafe_code)]

use std::hint::black_box;

use super::slot::Word;

/// The compiler must not know this for a copy. It could otherwise read the shared words a second time,
/// in place of the copy that has been checked.
fn opaque_copy() -> unsafe fn(*const u64, *mut u64, usize) {
    black_box(std::ptr::copy_nonoverlapping)
}

pub(super) fn store(words: &[Word], values: &[u64]) {
    // SAFETY: both hold at least that many words and are apart, and atomics may be written through a shared reference.
    unsafe {
        opaque_copy()(
            values.as_ptr(),
            words.as_ptr().cast_mut().cast(),
            words.len().min(values.len()),
        )
    }
}

pub(super) fn load(words: &[Word], values: &mut [u64]) {
    // SAFETY: both hold at least that many words and are apart.
    unsafe {
        opaque_copy()(
            words.as_ptr().cast(),
            values.as_mut_ptr(),
            words.len().min(values.len()),
        )
    }
}
