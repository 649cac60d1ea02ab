//! Moves lips to a sound: how far the mouth is open, and which of five vowels it forms.
//!
//! Vowels are told by a small network that `examples/train.rs` teaches on synthetic voices, so it is
//! fitted to no speaker and needs no calibration.

mod file;
mod live;
mod opening;
mod spectrum;
mod vowels;

pub use file::{MOUTHS_A_SECOND, clip_of, mouths_of};
pub use live::Listener;
pub use spectrum::{BANDS, Spectrum};
pub use vowels::Network;

/// The weights of a, i, u, e and o. Their sum is at most 1.
pub type Mouth = [f32; 5];
