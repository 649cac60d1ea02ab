//! Bones and morphs that are posed by hand, over what the keys say.

use troupe_protocol::Touch;

use crate::keyed::Keyed;
use crate::math::{Quat, Vec3};

/// A target that the rig lacks is passed over.
pub(crate) fn apply(touches: &[Touch], keyed: &mut Keyed) {
    for &touch in touches {
        match touch {
            Touch::Morph { morph, weight } => {
                if let Some(keyed) = keyed.morphs.get_mut(morph as usize) {
                    *keyed = weight;
                }
            }
            Touch::Bone {
                bone,
                translation,
                rotation,
            } => {
                let (shift, turn) = (Vec3::from(translation), Quat::from(rotation));
                if let Some(node) = keyed.nodes.get_mut(bone as usize) {
                    node.translation = (Vec3::from(node.translation) + shift).to_array();
                    node.rotation = (turn * Quat::from(node.rotation)).to_array();
                } else if let Some(bone) = keyed.bones.get_mut(bone as usize) {
                    bone.translation = bone.translation + shift;
                    bone.rotation = turn * bone.rotation;
                }
            }
        }
    }
}
