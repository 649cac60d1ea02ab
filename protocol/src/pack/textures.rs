//! Decoded images: a model's textures, or a picture on its own.

use super::check::{Runs, each};
use super::container::{pack, record};
use super::{PackError, Span};

pack! {
    pub struct Textures = b"TTex" {
        pub images: [Image],
        /// Top row first. Gamma-encoded RGBA with straight alpha, but for a panorama or a LUT.
        pub pixels: [[u8; 4]],
    }
}

record! {
    pub struct Image {
        pub width: u32,
        pub height: u32,
        /// Mipmap levels, 1 or more.
        pub levels: u32,
        /// All the levels, largest first.
        pub pixels: Span,
    }
}

impl Image {
    /// The longest side, which every wgpu device accepts.
    pub const MAX_SIDE: u32 = 8192;

    pub fn level_size(&self, level: u32) -> (u32, u32) {
        ((self.width >> level).max(1), (self.height >> level).max(1))
    }
}

impl Textures {
    pub fn check(&self) -> Result<(), PackError> {
        let mut pixels = Runs::over(self.pixels.len());
        each("images", &self.images, |image| {
            let sides = 1..=Image::MAX_SIDE;
            let areas = (0..image.levels)
                .map(|level| image.level_size(level))
                .map(|(w, h)| w * h);
            sides.contains(&image.width)
                && sides.contains(&image.height)
                && (1..=image.width.max(image.height).ilog2() + 1).contains(&image.levels)
                && areas.sum::<u32>() == image.pixels.len
                && pixels.take(image.pixels)
        })
    }
}
