//! Bones and morphs that are set by hand, over a model's motions.

use glam::{EulerRot, Quat, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_protocol::Touch;
use troupe_protocol::pack::Rig;

use super::{Model, Vector};

/// Added to what the motions do to a bone, in the axes of its parent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Nudge {
    /// In the model's own units.
    pub position: Vector,
    /// Degrees about X, Y and Z.
    pub rotation: Vector,
}

impl Nudge {
    pub fn of(self, bone: usize) -> Touch {
        Touch::Bone {
            bone: bone as u32,
            translation: self.position.0.into(),
            rotation: turn_of(self.rotation.0).into(),
        }
    }
}

pub fn turn_of(degrees: Vec3) -> Quat {
    let [x, y, z] = degrees.to_array().map(f32::to_radians);
    Quat::from_euler(EulerRot::YXZ, y, x, z)
}

pub fn degrees_of(turn: Quat) -> Vec3 {
    let (y, x, z) = turn.to_euler(EulerRot::YXZ);
    Vec3::new(x, y, z).map(f32::to_degrees)
}

pub fn find_morph(rig: &Rig, name: &str) -> Option<usize> {
    let mut morphs = rig.morphs.iter();
    morphs.rposition(|morph| rig.name(morph.name) == name)
}

impl Model {
    /// Names that the rig lacks are passed over, as a motion's are.
    pub fn touches(&self, rig: &Rig) -> Vec<Touch> {
        let bones = self.bones.iter();
        let bones = bones.filter_map(|(name, nudge)| Some(nudge.of(rig.find_bone(name)?)));
        let morphs = self.morphs.iter().filter_map(|(name, weight)| {
            Some(Touch::Morph {
                morph: find_morph(rig, name)? as u32,
                weight: weight.0 as f32,
            })
        });
        bones.chain(morphs).collect()
    }
}
