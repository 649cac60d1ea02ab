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
    }
}

impl Sound {
    pub const RATES: RangeInclusive<u32> = 1_000..=768_000;

    pub fn check(&self) -> Result<(), PackError> {
        match *self.rate {
            [rate] if Self::RATES.contains(&rate) => Ok(()),
            _ => Err(PackError::Layout("rate")),
        }
    }
}
