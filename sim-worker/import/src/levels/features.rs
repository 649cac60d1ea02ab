//! What a level must keep of a vertex besides its place: how it looks, and how it moves.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use troupe_protocol::pack::{Mesh, MorphTarget, Rig, TargetOffset};

use crate::matrix::from_rows;

/// The simplifier's attributes. Bones and morphs are too many to have one each, so each gets a fixed
/// random number, and vertices that move alike come to like sums.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Features {
    pub normal: Vec3,
    /// Scaled to the model's units.
    pub uv: Vec2,
    pub colour: Vec3,
    pub bones: Vec3,
    /// In the model's units.
    pub morphs: Vec3,
}

impl Features {
    /// The simplifier counts a change of a feature times the width of the patch that it affects.
    pub fn weights(error: f32, has_colours: bool) -> Self {
        // For features that are lengths already, this takes a usual width out again.
        let per_width = 1.0 / (4.0 * error);
        Self {
            normal: Vec3::splat(0.5),
            uv: Vec2::splat(per_width),
            colour: Vec3::splat(has_colours.into()),
            bones: Vec3::splat(0.5),
            morphs: Vec3::splat(0.25 * per_width),
        }
    }
}

/// A mesh's vertices in its rest pose, where the parts of a glTF model first come together.
pub(super) struct Posed {
    pub positions: Vec<Vec3>,
    pub features: Vec<Features>,
    /// How much the pose enlarges each vertex's surroundings.
    pub scales: Vec<f32>,
}

impl Posed {
    pub fn new(rig: &Rig, mesh: &Mesh) -> Self {
        let rest = rig.rest_matrices();
        let joints = Vec::from_iter(mesh.skin_joints.iter().map(|joint| {
            let skin = from_rows(&rest[joint.bone as usize]) * from_rows(&joint.inverse_bind);
            (skin, skin.matrix3.x_axis.length(), random(joint.bone))
        }));
        let (mut positions, mut features, mut scales) = (Vec::new(), Vec::new(), Vec::new());
        for (index, vertex) in mesh.vertices.iter().enumerate() {
            let (mut position, mut scale, mut bones) = (Vec3::ZERO, 0.0, Vec3::ZERO);
            for (joint, weight) in vertex.joints.into_iter().zip(vertex.weights) {
                let (skin, its_scale, mark) = &joints[usize::from(joint)];
                position += weight * skin.transform_point3(vertex.position.into());
                scale += weight * its_scale;
                bones += weight * mark;
            }
            let [r, g, b, _] = mesh.colours.get(index).copied().unwrap_or_default();
            positions.push(position);
            scales.push(scale);
            features.push(Features {
                normal: vertex.normal.into(),
                uv: vertex.uv.into(),
                colour: Vec3::from([r, g, b].map(f32::from)) / f32::from(u16::MAX),
                bones,
                morphs: Vec3::ZERO,
            });
        }
        for (channel, offsets) in shape_morphs(mesh) {
            for &TargetOffset { vertex, offset } in offsets {
                let weight = random(channel).x * scales[vertex as usize];
                features[vertex as usize].morphs += weight * Vec3::from(offset);
            }
        }
        Self {
            positions,
            features,
            scales,
        }
    }
}

pub(super) fn shape_morphs(mesh: &Mesh) -> impl Iterator<Item = (u32, &[TargetOffset])> {
    let targets = mesh.targets.iter();
    let targets = targets.filter(|target| target.attribute == MorphTarget::POSITION);
    targets.map(|target| (target.channel, target.offsets.of(&mesh.target_offsets)))
}

/// Each part lies between −1 and 1.
fn random(seed: u32) -> Vec3 {
    let mut random = fastrand::Rng::with_seed(seed.into());
    Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0
}
