//! Morphing and skinning on the CPU, and the compute pass's result to hold against it.

use glam::{Affine3A, Mat4, Quat, Vec2, Vec3, Vec4};
use troupe_protocol::BoneMatrix;
use troupe_protocol::pack::{Mesh, MorphTarget, Vertex};

use super::studio::Studio;
use crate::{Camera, Instance, bind};

#[derive(Clone, Copy, Debug)]
pub struct Skinned {
    pub position: Vec3,
    pub normal: Vec3,
    pub uvs: [Vec2; 2],
}

pub fn on_cpu(mesh: &Mesh, instance: &Instance) -> Vec<Skinned> {
    let mut vertices = mesh.vertices.to_vec();
    for target in mesh.targets.iter() {
        for offset in target.offsets.of(&mesh.target_offsets) {
            let vertex = &mut vertices[offset.vertex as usize];
            let attribute: &mut [f32] = match target.attribute {
                MorphTarget::POSITION => &mut vertex.position,
                MorphTarget::UV => &mut vertex.uv,
                _ => &mut vertex.second_uv,
            };
            for (value, step) in attribute.iter_mut().zip(offset.offset) {
                *value += step * instance.channel(target.channel as usize);
            }
        }
    }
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

fn affine(rows: &BoneMatrix) -> Affine3A {
    Affine3A::from_cols_array_2d(&[0, 1, 2, 3].map(|column| rows.map(|row| row[column])))
}

fn skin_matrix(mesh: &Mesh, vertex: &Vertex, skins: &[Affine3A]) -> Mat4 {
    let (skins, weights) = (
        vertex.joints.map(|joint| skins[usize::from(joint)]),
        vertex.weights,
    );
    let turns = skins.map(|skin| skin.to_scale_rotation_translation().1);
    match vertex.skinning {
        Vertex::LINEAR => (0..4).map(|at| Mat4::from(skins[at]) * weights[at]).sum(),
        Vertex::DUAL_QUATERNION => {
            // Twice the dual part is the translation times the rotation; this is that product.
            let product =
                |v: Vec3, q: Vec4| (v * q.w + v.cross(q.truncate())).extend(-v.dot(q.truncate()));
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
                turns[0].slerp(turns[1], weights[1]),
                anchor(0) + anchor(1),
            ) * Mat4::from_translation(-Vec3::from(sdef.centre))
        }
    }
}

/// The vertices of each instance, which must all be of one model.
pub fn on_gpu(studio: &mut Studio, instances: &[Instance]) -> Vec<Vec<Skinned>> {
    studio.frame.camera = Camera {
        distance: -1000.0,
        ..Camera::default()
    };
    studio.draw(instances);
    let id = instances[0].model;
    let source = &studio.renderer.batches[&(id, 0)].skinned;
    let device = &studio.gpu.device;
    let readable = bind::buffer(device, "", source.size(), wgpu::BufferUsages::MAP_READ);
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(source, 0, &readable, 0, None);
    let mapped = crate::timer::map_on_submit(&encoder, &readable);
    studio.gpu.queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    assert!(mapped.recv().unwrap());

    let words: Vec<[u32; 8]> =
        bytemuck::pod_collect_to_vec(&readable.get_mapped_range(..).unwrap());
    let unpack = |words: &[u32; 8]| Skinned {
        position: [0, 1, 2].map(|at| f32::from_bits(words[at])).into(),
        normal: halves(words[4]).extend(halves(words[5]).x),
        uvs: [
            [6, 7].map(|at| f32::from_bits(words[at])).into(),
            halves(words[3]),
        ],
    };
    let copies = words.chunks(studio.renderer.models[&id].prepared.vertices.len());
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
