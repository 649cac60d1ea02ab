//! Works out the keys that give a pose, whatever appends, morphs and groups make of them.

use glam::{Affine3A, Quat, Vec3};
use troupe_animation::{Animator, KeyedPose, affine};
use troupe_protocol::pack::Rig;
use troupe_protocol::{Pose, PoseShape, Touch};

use crate::performance::Performance;

/// Each round settles one more step of a chain of appends or groups.
const MOST_ROUNDS: usize = 6;

/// A bone's scale, rotation and translation in its parent's space.
pub(crate) fn local(rig: &Rig, pose: &Pose, bone: usize) -> (Vec3, Quat, Vec3) {
    let parent = pose
        .bones()
        .get(rig.bones[bone].parent as usize)
        .map_or(Affine3A::IDENTITY, affine);
    let (scale, rotation, translation) =
        (parent.inverse() * affine(&pose.bones()[bone])).to_scale_rotation_translation();
    // What has shrunk to nothing has no axes to speak of.
    match rotation.is_finite() && translation.is_finite() {
        true => (scale, rotation.normalize(), translation),
        false => (Vec3::ZERO, Quat::IDENTITY, Vec3::ZERO),
    }
}

pub(crate) struct Solver<'a> {
    beneath: &'a Performance,
    animator: Animator,
    bones: Vec<usize>,
    has_morphs: bool,
    pose: Pose,
}

impl<'a> Solver<'a> {
    /// It may move these bones, and perhaps all morphs, over what `beneath` does.
    pub fn new(beneath: &'a Performance, bones: Vec<usize>, has_morphs: bool) -> Self {
        Self {
            animator: beneath.animator(),
            pose: Pose::rest(&beneath.rig),
            beneath,
            bones,
            has_morphs,
        }
    }

    /// Returns all that has to be keyed, and what of that it has added to each of its bones.
    pub fn solve(&mut self, frame: f64, wanted: &Pose) -> (KeyedPose, Vec<(Vec3, Quat)>) {
        let (rig, morphs) = (
            &self.beneath.rig,
            PoseShape::FIRST_MORPH..PoseShape::FIRST_MORPH + self.beneath.rig.morphs.len(),
        );
        let goals = Vec::from_iter(self.bones.iter().map(|&bone| local(rig, wanted, bone)));
        let mut offsets = vec![(Vec3::ZERO, Quat::IDENTITY); goals.len()];
        let mut weights = if self.has_morphs {
            wanted.channels()[morphs.clone()].to_vec()
        } else {
            Vec::new()
        };
        for round in 0..=MOST_ROUNDS {
            let bones = (self.bones.iter().zip(&offsets)).map(|(&bone, it)| Touch::Bone {
                bone: bone as u32,
                translation: it.0.into(),
                rotation: it.1.into(),
            });
            let touches = self.beneath.plan.touches.iter().copied().chain(bones);
            self.animator.touch(&Vec::from_iter(
                touches.chain(
                    (0..)
                        .zip(&weights)
                        .map(|(morph, &weight)| Touch::Morph { morph, weight }),
                ),
            ));
            if round == MOST_ROUNDS || goals.len() + weights.len() == 0 {
                break;
            }
            self.animator.animate(frame, 1.0);
            self.animator.write(&mut self.pose);
            let mut change = 0.0_f32;
            for ((&bone, goal), offset) in self.bones.iter().zip(&goals).zip(&mut offsets) {
                let (_, rotation, translation) = local(rig, &self.pose, bone);
                let (shift, turn) = (goal.2 - translation, goal.1 * rotation.conjugate());
                *offset = (offset.0 + shift, (turn * offset.1).normalize());
                change = change.max(shift.length()).max(10.0 * turn.xyz().length());
            }
            for (weight, channel) in weights.iter_mut().zip(morphs.clone()) {
                let missing = wanted.channels()[channel] - self.pose.channels()[channel];
                (*weight, change) = (*weight + missing, change.max(missing.abs()));
            }
            if change < 1e-4 {
                break;
            }
        }
        (self.animator.keyed_at(frame), offsets)
    }
}
