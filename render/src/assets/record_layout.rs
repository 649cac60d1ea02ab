//! The layout of a record, which is what one copy of a model sends to the GPU each frame.

use bytemuck::{Pod, Zeroable};
use troupe_protocol::pack::MaterialValues;

/// Where things lie in what one instance sends to the GPU each frame, counted in `vec4`s.
///
/// Three rows of placement come first, then the blend, the number of vertices to leave unskinned and
/// the level's error. The animated materials, the morphs' weights and each pose's bones follow.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct RecordLayout {
    pub weights: u32,
    pub from: u32,
    pub to: u32,
    pub len: u32,
}

impl RecordLayout {
    pub const HEADER: u32 = 4;
    pub const MATERIAL: u32 = MaterialValues::CHANNELS as u32 / 4;

    pub fn new(animated_materials: u32, morph_channels: u32, bones: u32) -> Self {
        let weights = Self::HEADER + Self::MATERIAL * animated_materials;
        let from = weights + morph_channels.div_ceil(4);
        Self {
            weights,
            from,
            to: from + 3 * bones,
            len: from + 6 * bones,
        }
    }
}
