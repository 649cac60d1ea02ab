//! The layout of the poses of a rig.

use serde::{Deserialize, Serialize};

use super::{MaterialValues, Rig};

pub(crate) const BONE_FLOATS: usize = 12;

/// How many bones and channels the poses of one rig have.
///
/// Channel 0 is visibility. A weight for each morph follows, with groups already applied, and then
/// the values of each animated material.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PoseShape {
    pub bones: usize,
    pub channels: usize,
}

impl PoseShape {
    /// The model is drawn while this channel is above one half.
    pub const VISIBILITY: usize = 0;
    pub const FIRST_MORPH: usize = 1;

    pub fn of(rig: &Rig) -> Self {
        let channels = Self::material_channel(rig.morphs.len(), rig.animated_materials.len());
        Self {
            bones: rig.bones.len(),
            channels,
        }
    }

    /// Where the values of an animated material start, in a rig of that many morphs.
    pub fn material_channel(morphs: usize, animated_material: usize) -> usize {
        Self::FIRST_MORPH + morphs + animated_material * MaterialValues::CHANNELS
    }

    pub(crate) fn words(self) -> usize {
        (self.bones * BONE_FLOATS + self.channels).div_ceil(2)
    }
}
