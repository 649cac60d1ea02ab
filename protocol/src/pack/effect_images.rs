//! The images that an effect names: flat, cubes or volumes, of bytes or floats.

use super::check::{Runs, each};
use super::container::{pack, record};
use super::{Image, PackError, Span};

pack! {
    pub struct EffectImages = b"TEfi" {
        /// The frames of an animated texture follow one another.
        pub images: [EffectImage],
        pub bytes: [u8],
    }
}

record! {
    pub struct EffectImage {
        /// Among the effect's parameters.
        pub parameter: u32,
        pub width: u32,
        pub height: u32,
        /// More than 1 for a volume.
        pub depth: u32,
        /// 6 for a cube, and otherwise 1.
        pub faces: u32,
        pub levels: u32,
        /// 4, 8 or 16: RGBA as bytes, half floats or floats.
        pub texel_bytes: u32,
        /// How long a frame of an animation is shown.
        pub seconds: f32,
        /// Each face in turn, with all its levels.
        pub bytes: Span,
    }
}

impl EffectImage {
    /// The longest side of a volume, which every wgpu device accepts.
    pub const MAX_DEPTH: u32 = 2048;

    pub fn level_size(&self, level: u32) -> [u32; 3] {
        [self.width, self.height, self.depth].map(|side| (side >> level).max(1))
    }

    pub fn most_levels(&self) -> u32 {
        self.width.max(self.height).max(self.depth).max(1).ilog2() + 1
    }

    /// Whether a GPU can hold a texture of this shape.
    pub fn has_valid_shape(&self) -> bool {
        let most = if self.depth > 1 {
            Self::MAX_DEPTH
        } else {
            Image::MAX_SIDE
        };
        [self.width, self.height, self.depth]
            .iter()
            .all(|side| (1..=most).contains(side))
            && (self.faces == 1 || (self.faces, self.depth, self.width) == (6, 1, self.height))
            && (1..=self.most_levels()).contains(&self.levels)
            && [4, 8, 16].contains(&self.texel_bytes)
    }

    pub fn byte_len(&self) -> u64 {
        let texels = |level| {
            self.level_size(level)
                .map(u64::from)
                .iter()
                .product::<u64>()
        };
        (0..self.levels).map(texels).sum::<u64>() * u64::from(self.faces * self.texel_bytes)
    }
}

impl EffectImages {
    pub fn check(&self) -> Result<(), PackError> {
        let mut bytes = Runs::over(self.bytes.len());
        each("images", &self.images, |image| {
            image.has_valid_shape()
                && image.byte_len() == u64::from(image.bytes.len)
                && bytes.take(image.bytes)
        })
    }
}
