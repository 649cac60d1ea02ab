//! Morphing and skinning on the CPU, and the compute pass's result to hold against it.

use glam::{Affine3A, Vec2, Vec3};
use troupe_protocol::pack::Mesh;

use super::harness::Harness;
use crate::deform::{affine, morphed, skin_matrix};
use crate::{Camera, Instance};

#[derive(Clone, Copy, Debug)]
pub struct Skinned {
    pub position: Vec3,
    pub normal: Vec3,
    pub uvs: [Vec2; 2],
}

pub fn on_cpu(mesh: &Mesh, instance: &Instance) -> Vec<Skinned> {
    let vertices = morphed(mesh, |channel| instance.channel(channel));
    let skins = Vec::from_iter(mesh.skin_joints.iter().map(|joint| {
        let [a, b] = [instance.from, instance.to]
            .map(|pose| affine(&pose.bones()[joint.bone as usize]).to_scale_rotation_translation());
        let t = instance.blend;
        Affine3A::from_scale_rotation_translation(
            a.0.lerp(b.0, t),
            a.1.slerp(b.1, t),
            a.2.lerp(b.2, t),
        ) * affine(&joint.inverse_bind)
    }));
    Vec::from_iter(vertices.iter().map(|vertex| {
        let matrix = instance.placement * skin_matrix(mesh, vertex, &skins);
        Skinned {
            position: matrix.transform_point3(vertex.position.into()),
            normal: matrix.transform_vector3(vertex.normal.into()).normalize(),
            uvs: [vertex.uv.into(), vertex.second_uv.into()],
        }
    }))
}

/// The vertices of each instance, which must all be of one model.
pub fn on_gpu(harness: &mut Harness, instances: &[Instance]) -> Vec<Vec<Skinned>> {
    harness.frame.camera = Camera {
        distance: -1000.0,
        ..Camera::default()
    };
    harness.draw(instances);
    let id = instances[0].model;
    let source = &harness.renderer.camera.batches[&(id, 0)].skinned;
    let words = harness.read::<[u32; 8]>(source);
    let unpack = |words: &[u32; 8]| Skinned {
        position: [0, 1, 2].map(|at| f32::from_bits(words[at])).into(),
        normal: halves(words[4]).extend(halves(words[5]).x),
        uvs: [
            [6, 7].map(|at| f32::from_bits(words[at])).into(),
            halves(words[3]),
        ],
    };
    let copies = words.chunks(harness.renderer.store.models[&id].prepared.vertices.len());
    Vec::from_iter(
        copies
            .take(instances.len())
            .map(|copy| copy.iter().map(unpack).collect()),
    )
}

fn halves(word: u32) -> Vec2 {
    let widen =
        |half: u32| f32::from_bits((half & 0x8000) << 16 | (half & 0x7fff) << 13) * 2_f32.powi(112);
    Vec2::new(widen(word), widen(word >> 16))
}
