//! How a model in its own axes and units stands on the stage, and holds another.

use glam::{Mat3, Mat4, Vec3};
use troupe_animation::affine;
use troupe_document::{Model, hint};
use troupe_protocol::pack::{HumanBone, Rig};

/// From model space to the stage, or to the bone that it is attached to.
pub fn transform(model: &Model, rig: &Rig) -> Mat4 {
    model.placement() * to_stage(rig)
}

/// From a rig's own axes and units to the stage's.
pub fn to_stage(rig: &Rig) -> Mat4 {
    Mat4::from_scale(rig.to_stage().into())
}

/// A bone by its own name, or by the name that MMD or VRM gives its part.
pub fn find_bone(rig: &Rig, name: &str) -> Option<usize> {
    let part = || HumanBone::named(name).or(HumanBone::all().find(|part| part.mmd_name() == name));
    rig.find_bone(name).or_else(|| rig.human_bone(part()?))
}

/// The end of a message that a rig has no bone of this name.
pub fn bone_hint(rig: &Rig, name: &str) -> String {
    hint(name, rig.bones.iter().map(|bone| rig.name(bone.name)))
}

/// Undoes the axes, the units and the mirror that a bone has at rest, so that a rider starts from
/// those of the stage on any carrier.
pub fn bone_axes(carrier: &Rig, bone: usize) -> Mat4 {
    let (mut axes, mut next) = (Mat3::IDENTITY, bone);
    while let Some(node) = carrier.nodes.get(next) {
        axes = Mat3::from(affine(&node.matrix()).matrix3) * axes;
        next = carrier.bones[next].parent as usize;
    }
    let undone = Some(axes.inverse()).filter(Mat3::is_finite);
    let from_stage = Mat3::from_diagonal(Vec3::from(carrier.to_stage()).recip());
    Mat4::from_mat3(undone.unwrap_or(Mat3::IDENTITY) * from_stage)
}
