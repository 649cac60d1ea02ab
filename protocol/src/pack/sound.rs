//! Decoded music.

use std::ops::RangeInclusive;

use super::PackError;
use super::container::pack;

pack! {
    pub struct Sound = b"TSnd" {
        /// One number: samples a second.
        pub rate: [u32],
        /// Left and right.
        pub samples: [[i16; 2]],
        /// One number: how many channels the file has.
        pub channels: [u32],
    }
}

impl Sound {
    pub const RATES: RangeInclusive<u32> = 1_000..=768_000;

    /// Whether the samples were mixed down from more than two channels.
    pub fn is_mixed_down(&self) -> bool {
        self.channels.iter().any(|&channels| channels > 2)
    }

    pub fn check(&self) -> Result<(), PackError> {
        match *self.rate {
            [rate] if Self::RATES.contains(&rate) => Ok(()),
            _ => Err(PackError::Layout("rate")),
        }
    }
}
