//! A shared, read-only slice that keeps its memory alive.
#![allow(unsafe_code)]

use std::any::Any;
use std::ops::{Deref, Range};
use std::ptr::NonNull;
use std::sync::Arc;

use bytemuck::Pod;

/// Part of a mapping, or a `Vec`. Clones share the memory.
#[derive(Clone)]
pub struct Array<T> {
    items: NonNull<[T]>,
    owner: Arc<dyn Any + Send + Sync>,
}

/// The bytes of a whole pack.
pub type Bytes = Array<u8>;

// SAFETY: an `Array` is a shared borrow of plain data that `owner`, itself `Send`, keeps alive.
unsafe impl<T: Sync> Send for Array<T> {}
// SAFETY: as above; nothing is ever written through it.
unsafe impl<T: Sync> Sync for Array<T> {}

impl<T> Array<T> {
    /// Holds `owner` for as long as the slice that `view` borrows from it is in use.
    pub(crate) fn new<O: Any + Send + Sync>(owner: O, view: fn(&O) -> &[T]) -> Self {
        let owner = Arc::new(owner);
        Self {
            items: view(&owner).into(),
            owner,
        }
    }
}

impl Bytes {
    /// `None` if the range is outside the bytes, misaligned, or not a whole number of items.
    pub(super) fn section<T: Pod>(&self, range: Range<usize>) -> Option<Array<T>> {
        let items: &[T] = bytemuck::try_cast_slice(self.get(range)?).ok()?;
        Some(Array {
            items: items.into(),
            owner: self.owner.clone(),
        })
    }

    /// Copies `bytes` to memory that is aligned for any record.
    pub fn aligned(bytes: &[u8]) -> Self {
        let words: Vec<u64> = bytemuck::pod_collect_to_vec(bytes);
        Self::new((words, bytes.len()), |(words, len)| {
            &bytemuck::cast_slice(words)[..*len]
        })
    }
}

impl<T> Deref for Array<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: `items` was borrowed from `owner`, which is behind an `Arc` that lives as long
        // as `self`, never moves, and is never borrowed mutably.
        unsafe { self.items.as_ref() }
    }
}

impl<T: Send + Sync + 'static> From<Vec<T>> for Array<T> {
    fn from(items: Vec<T>) -> Self {
        Self::new(items, Vec::as_slice)
    }
}

impl<T: Send + Sync + 'static> FromIterator<T> for Array<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<T: Send + Sync + 'static> Default for Array<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> std::fmt::Debug for Array<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "[{} items]", self.len())
    }
}
