//! A pose, as a plugin sees it.

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use troupe_protocol::PoseShape;

use crate::{BoneMatrix, Rig};

/// A matrix in model space for each bone, and a weight for each morph.
#[derive(Debug)]
pub struct Pose<'a> {
    pub(crate) whole: &'a mut troupe_protocol::Pose,
    pub(crate) morphs: usize,
}

impl Pose<'_> {
    pub fn bones(&self) -> &[BoneMatrix] {
        self.whole.bones()
    }

    /// A weight moves only its morph's own vertices, since groups have already been applied.
    pub fn morphs(&self) -> &[f32] {
        &self.whole.channels()[PoseShape::FIRST_MORPH..][..self.morphs]
    }

    /// The bones and the morphs, to write.
    pub fn parts_mut(&mut self) -> (&mut [BoneMatrix], &mut [f32]) {
        let (bones, channels) = self.whole.parts_mut();
        (
            bones,
            &mut channels[PoseShape::FIRST_MORPH..][..self.morphs],
        )
    }

    pub fn set_visible(&mut self, visible: bool) {
        self.whole.parts_mut().1[PoseShape::VISIBILITY] = visible.into();
    }

    /// Says that the model jumped to this pose, so that nothing blends into it.
    pub fn cut(&mut self) {
        self.whole.cut = true;
    }
}

/// Turns a bone about its own origin and then moves it, with all that hangs from it.
///
/// `rotation` is a unit quaternion (x, y, z, w). Both it and `offset` are in model space.
pub fn move_bone(rig: &Rig, pose: &mut Pose, bone: usize, rotation: [f32; 4], offset: [f32; 3]) {
    let matrices = pose.parts_mut().0;
    let origin = Vec3::from(matrices[bone].map(|row| row[3]));
    let change = Affine3A::from_rotation_translation(
        Quat::from_array(rotation),
        origin + Vec3::from(offset),
    ) * Affine3A::from_translation(-origin);
    let mut carried = vec![false; matrices.len()];
    for at in rig.descent.iter().map(|&at| at as usize) {
        carried[at] = at == bone || rig.parent(at).is_some_and(|parent| carried[parent]);
        if carried[at] {
            let [x, y, z] = matrices[at].map(Vec4::from);
            let moved = change * Mat4::from_cols(x, y, z, Vec4::W).transpose();
            matrices[at] = [0, 1, 2].map(|row| moved.row(row).into());
        }
    }
}
