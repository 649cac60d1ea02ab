//! The checks that packs share.

use bytemuck::Pod;

use super::{NONE, Span};

/// A pack that its importer should never have written.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum PackError {
    #[error("the pack's {0} section is malformed")]
    Layout(&'static str),
    #[error("entry {index} of the pack's {array} is out of range")]
    Entry { array: &'static str, index: usize },
}

pub(super) fn each<T>(
    array: &'static str,
    items: &[T],
    mut holds: impl FnMut(&T) -> bool,
) -> Result<(), PackError> {
    match items.iter().position(|item| !holds(item)) {
        Some(index) => Err(PackError::Entry { array, index }),
        None => Ok(()),
    }
}

pub(super) fn below(index: u32, len: usize) -> bool {
    (index as usize) < len
}

pub(super) fn below_or_none(index: u32, len: usize) -> bool {
    index == NONE || below(index, len)
}

pub(super) fn within(span: Span, len: usize) -> bool {
    u64::from(span.start) + u64::from(span.len) <= len as u64
}

/// Whether every float of a value that is made only of floats is finite.
pub(super) fn finite<T: Pod>(floats: &T) -> bool {
    bytemuck::cast_slice::<T, f32>(std::slice::from_ref(floats))
        .iter()
        .all(|x| x.is_finite())
}

/// Checks spans that follow one another without overlap, which keeps a walk over all of them linear.
pub(super) struct Runs {
    next: u64,
    len: usize,
}

impl Runs {
    pub fn over(len: usize) -> Self {
        Self { next: 0, len }
    }

    pub fn take(&mut self, span: Span) -> bool {
        let holds = within(span, self.len) && (span.len == 0 || u64::from(span.start) >= self.next);
        self.next = self.next.max(u64::from(span.start) + u64::from(span.len));
        holds
    }
}
