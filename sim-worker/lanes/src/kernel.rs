//! The work that an instruction set runs.

use crate::Wide;

/// Work that is compiled once for each instruction set.
pub trait Kernel {
    type Output;

    /// Must be `#[inline(always)]` to be fast.
    fn run<F: Wide>(self) -> Self::Output;
}
