//! Packs: the flat, checked, read-only arrays that every file format becomes.
//!
//! A pack is a table of sections followed by the sections. [`Pack::open`] checks every index and
//! length once, so that the code behind it can index freely.

mod array;
mod check;
mod clip;
mod container;
mod effect_images;
mod humanoid;
mod material_values;
mod mesh;
mod nodes;
pub(crate) mod pose_shape;
mod rig;
mod sound;
mod splines;
mod surface;
mod textures;

pub use array::{Array, Bytes};
pub use check::PackError;
pub use clip::*;
pub use container::Pack;
pub use effect_images::*;
pub use humanoid::HumanBone;
pub use material_values::MaterialValues;
pub use mesh::*;
pub use nodes::*;
pub use rig::*;
pub use sound::Sound;
pub use splines::*;
pub use surface::*;
pub use textures::*;

/// An index that names nothing.
pub const NONE: u32 = u32::MAX;

container::record! {
    /// A run of another array in the same pack.
    #[derive(Default)]
    pub struct Span {
        pub start: u32,
        pub len: u32,
    }
}

impl Span {
    /// Appends `items` to `array` and returns where they lie.
    pub fn append<T>(array: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Self {
        let start = array.len();
        array.extend(items);
        Self {
            start: start as u32,
            len: (array.len() - start) as u32,
        }
    }

    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }

    #[inline]
    pub fn of<T>(self, array: &[T]) -> &[T] {
        &array[self.range()]
    }

    /// The name that lies here in a pack's `text`.
    pub fn text(self, text: &[u8]) -> &str {
        std::str::from_utf8(self.of(text)).unwrap_or_default()
    }
}
