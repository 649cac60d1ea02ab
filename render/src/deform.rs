//! Morphing and skinning on the CPU. Tests hold the compute pass to this, and picking uses it.

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use troupe_protocol::BoneMatrix;
use troupe_protocol::pack::{Mesh, MorphTarget, Vertex};

pub(crate) fn morphed(mesh: &Mesh, channel: impl Fn(usize) -> f32) -> Vec<Vertex> {
    let mut vertices = mesh.vertices.to_vec();
    for target in mesh.targets.iter() {
        let weight = channel(target.channel as usize);
        if weight == 0.0 {
            continue;
        }
        for offset in target.offsets.of(&mesh.target_offsets) {
            let vertex = &mut vertices[offset.vertex as usize];
            let attribute: &mut [f32] = match target.attribute {
                MorphTarget::POSITION => &mut vertex.position,
                MorphTarget::UV => &mut vertex.uv,
                MorphTarget::NORMAL => &mut vertex.normal,
                _ => &mut vertex.second_uv,
            };
            for (value, step) in attribute.iter_mut().zip(offset.offset) {
                *value += step * weight;
            }
        }
    }
    vertices
}

pub(crate) fn affine(rows: &BoneMatrix) -> Affine3A {
    Affine3A::from_cols_array_2d(&[0, 1, 2, 3].map(|column| rows.map(|row| row[column])))
}

pub(crate) fn skin_matrix(mesh: &Mesh, vertex: &Vertex, skins: &[Affine3A]) -> Mat4 {
    let (skins, weights) = (
        vertex.joints.map(|joint| skins[usize::from(joint)]),
        vertex.weights,
    );
    let turn_of = |at: usize| skins[at].to_scale_rotation_translation().1;
    match vertex.skinning {
        Vertex::LINEAR => (0..4).map(|at| Mat4::from(skins[at]) * weights[at]).sum(),
        Vertex::DUAL_QUATERNION => {
            // Twice the dual part is the translation times the rotation; this is that product.
            let product =
                |v: Vec3, q: Vec4| (v * q.w + v.cross(q.truncate())).extend(-v.dot(q.truncate()));
            let turns = [0, 1, 2, 3].map(turn_of);
            let (mut real, mut dual) = (Vec4::ZERO, Vec4::ZERO);
            for at in 0..4 {
                let turn = Vec4::from(turns[at]) * weights[at].copysign(turns[at].dot(turns[0]));
                real += turn;
                dual += product(skins[at].translation.into(), turn);
            }
            let turn = Quat::from_vec4(real.normalize());
            let shift = (Quat::from_vec4(dual.normalize()) * turn.conjugate()).xyz();
            Mat4::from_rotation_translation(turn, shift * dual.length() / real.length())
        }
        sdef => {
            let sdef = &mesh.sdefs[sdef as usize];
            let anchor =
                |at: usize| skins[at].transform_point3(sdef.anchors[at].into()) * weights[at];
            Mat4::from_rotation_translation(
                turn_of(0).slerp(turn_of(1), weights[1]),
                anchor(0) + anchor(1),
            ) * Mat4::from_translation(-Vec3::from(sdef.centre))
        }
    }
}
