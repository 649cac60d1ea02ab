//! The poses on the way from rest to a new pose.
//!
//! A skirt that is simply placed at its bones starts with a raised leg already through it. Easing
//! the limbs over from rest lets them lift it instead.

use troupe_lanes::{Quat, Real};
use troupe_protocol::BoneMatrix;
use troupe_protocol::pack::Rig;

use crate::layout::is_dynamic;
use crate::transform::Transform;

struct Limb {
    bone: usize,
    parent: usize,
    /// In the parent's frame.
    rest: Transform<f32>,
    posed: Transform<f32>,
}

#[derive(Default)]
pub(crate) struct Easing {
    /// The bones below one that has a kinematic body, parents first. The rest, which place and
    /// turn the whole model, start where they end.
    limbs: Vec<Limb>,
    bones: Vec<BoneMatrix>,
}

impl Easing {
    pub fn new(rig: &Rig, bone_order: &[u32]) -> Self {
        let mut in_trunk = vec![false; rig.bones.len()];
        for body in rig.bodies.iter().filter(|body| !is_dynamic(body)) {
            if let Some(bone) = in_trunk.get_mut(body.bone as usize) {
                *bone = true;
            }
        }
        let rest = |bone: usize| Transform::placed(rig.bones[bone].position, [0.0; 3]);
        let mut limbs = Vec::new();
        for bone in bone_order.iter().map(|&bone| bone as usize) {
            let parent = rig.bones[bone].parent as usize;
            if in_trunk.get(parent) == Some(&true) {
                in_trunk[bone] = true;
                limbs.push(Limb {
                    bone,
                    parent,
                    rest: rest(parent).inverse() * rest(bone),
                    posed: Transform::IDENTITY,
                });
            }
        }
        Self {
            limbs,
            bones: vec![BoneMatrix::default(); rig.bones.len()],
        }
    }

    pub fn aim(&mut self, pose: &[BoneMatrix]) {
        self.bones.copy_from_slice(pose);
        for limb in &mut self.limbs {
            limb.posed = Transform::from_rows(pose[limb.parent]).inverse()
                * Transform::from_rows(pose[limb.bone]);
        }
    }

    /// The bones `share` of the way to the pose that it was aimed at.
    pub fn ease(&mut self, share: f32) -> &[BoneMatrix] {
        for &Limb {
            bone,
            parent,
            rest,
            posed: local,
        } in &self.limbs
        {
            let turn = local.rotation * share.times_sign_of(local.rotation.w)
                + Quat::identity() * (1.0 - share);
            let position = rest.position + (local.position - rest.position) * share;
            let eased = Transform {
                position,
                rotation: turn.normalize(),
            };
            self.bones[bone] = (Transform::from_rows(self.bones[parent]) * eased).to_rows();
        }
        &self.bones
    }
}
