//! The compute pass against skinning on the CPU, on seeded random models and on a bent limb.

use std::f32::consts::{FRAC_PI_2, TAU};

use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3, Vec4};
use troupe_protocol::Pose;
use troupe_protocol::pack::*;

use super::builder::*;
use super::harness::{Harness, copy};
use super::reference;
use crate::draw_list::blended_pose::BlendedPose;
use crate::{Instance, PreparedModel};

const BONES: u32 = 7;

fn point(random: &mut Rng, reach: f32) -> Vec3 {
    (Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0) * reach
}

fn rigid(random: &mut Rng) -> Affine3A {
    Affine3A::from_rotation_translation(
        Quat::from_scaled_axis(point(random, 3.0)),
        point(random, 8.0),
    )
}

fn random_mesh(random: &mut Rng, kinds: u32) -> Mesh {
    let (count, joints) = (random.u32(1..200), random.u16(1..80));
    let mut sdefs = Vec::new();
    let vertices = Array::from_iter((0..count).map(|_| {
        let mut vertex = vertex(point(random, 5.0), point(random, 1.0).normalize());
        let mut used = random.usize(1..=4);
        match random.u32(0..kinds) {
            0 => {}
            1 => {
                (vertex.skinning, used) = (sdefs.len() as u32, 2);
                sdefs.push(Sdef {
                    centre: point(random, 5.0).into(),
                    anchors: [0; 2].map(|_| point(random, 5.0).into()),
                });
            }
            _ => vertex.skinning = Vertex::DUAL_QUATERNION,
        }
        let weights =
            Vec4::from([0, 1, 2, 3].map(|at| f32::from(at < used) * (0.01 + random.f32())));
        vertex.weights = (weights / weights.element_sum()).into();
        vertex.joints = [0; 4].map(|_| random.u16(0..joints));
        [vertex.uv, vertex.second_uv] = [0; 2].map(|_| [random.f32(), random.f32()]);
        vertex
    }));
    let mut offsets = Vec::new();
    let targets = Array::from_iter((0..random.u32(0..12)).map(|_| MorphTarget {
        channel: random.u32(1..10),
        attribute: random.u32(..=MorphTarget::NORMAL),
        offsets: Span::append(
            &mut offsets,
            (0..random.u32(0..count)).map(|_| TargetOffset {
                vertex: random.u32(0..count),
                offset: point(random, 0.3).into(),
            }),
        ),
    }));
    Mesh {
        vertices,
        sdefs: sdefs.into(),
        skin_joints: Array::from_iter((0..joints).map(|_| SkinJoint {
            bone: random.u32(0..BONES),
            inverse_bind: rows(rigid(random)),
        })),
        targets,
        target_offsets: offsets.into(),
        ..Default::default()
    }
}

fn random_pose(random: &mut Rng, scaled: bool) -> Pose {
    let mut bone =
        |_| rigid(random) * Affine3A::from_scale(1.0 + point(random, 0.5) * f32::from(scaled));
    let mut pose = pose(&[0; BONES as usize].map(&mut bone));
    pose.parts_mut().1[1..].fill_with(|| f32::from(random.bool()) * (3.0 * random.f32() - 1.0));
    pose
}

#[troupe_test::needs(gpu)]
#[test]
fn the_compute_pass_agrees_with_the_cpu() {
    let mut harness = Harness::new();
    for seed in 0..60 {
        let random = &mut Rng::with_seed(seed);
        // Only linear skinning is defined for bones that scale.
        let scaled = seed % 3 == 0;
        let mesh = random_mesh(random, if scaled { 1 } else { 3 });
        let poses = [0; 4].map(|_| random_pose(random, scaled));
        let model = harness.add(PreparedModel::new(&mesh, &Textures::default()));
        let instances = [(0, 0.0), (1, random.f32()), (2, 1.0)].map(|(at, blend)| Instance {
            model,
            placement: (rigid(random) * Affine3A::from_scale(Vec3::splat(0.5 + random.f32())))
                .into(),
            from: &poses[at],
            to: &poses[at + 1],
            blend,
            fill_limit: None,
            style: Default::default(),
        });
        for (found, instance) in reference::on_gpu(&mut harness, &instances)
            .iter()
            .zip(&instances)
        {
            for (found, wanted) in found.iter().zip(reference::on_cpu(&mesh, instance)) {
                let agree = found.position.abs_diff_eq(wanted.position, 5e-3)
                    && found.normal.abs_diff_eq(wanted.normal, 5e-3)
                    && found.uvs[0].abs_diff_eq(wanted.uvs[0], 1e-5)
                    && found.uvs[1].abs_diff_eq(wanted.uvs[1], 2e-3);
                assert!(agree, "seed {seed}: {found:?}, not {wanted:?}");
            }
        }
        harness.renderer.remove_model(model);
    }
}

#[test]
fn posed_bounds_hold_every_vertex() {
    for seed in 0..300 {
        let random = &mut Rng::with_seed(seed);
        let scaled = seed % 3 == 0;
        let mesh = random_mesh(random, if scaled { 1 } else { 2 });
        let (from, to) = (&random_pose(random, scaled), &random_pose(random, scaled));
        let blend = f32::from(random.bool()) * random.f32();
        let instance = Instance {
            to,
            blend,
            ..copy(crate::ModelId(0), from, [0.0; 3])
        };
        let model = PreparedModel::new(&mesh, &Textures::default());
        let fitting = model.skin_bounds.posed(from, to, blend);
        let rough = BlendedPose::default().write(&instance, &model);
        for reference::Skinned { position, .. } in reference::on_cpu(&mesh, &instance) {
            for aabb in [fitting, rough] {
                let nearest = position.clamp(aabb.min.into(), aabb.max.into());
                assert!(nearest.distance(position) < 1e-3, "seed {seed}");
            }
        }
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn spherical_and_dual_quaternion_joints_keep_their_volume() {
    let mut harness = Harness::new();
    let bent = Affine3A::from_rotation_z(FRAC_PI_2);
    let twisted = Affine3A::from_rotation_y(3.0);
    for (skinning, bone, keeps) in [
        (Vertex::LINEAR, bent, false),
        (0, bent, true),
        (Vertex::LINEAR, twisted, false),
        (Vertex::DUAL_QUATERNION, twisted, true),
    ] {
        let ring = (0..16).map(|step| Quat::from_rotation_y(TAU * step as f32 / 16.0) * Vec3::X);
        let mesh = Mesh {
            vertices: Array::from_iter(ring.map(|point| Vertex {
                skinning,
                joints: [0, 1, 0, 0],
                weights: [0.5, 0.5, 0.0, 0.0],
                ..vertex(point, point)
            })),
            sdefs: vec![bytemuck::Zeroable::zeroed()].into(),
            skin_joints: (0..2).map(unmoved_joint).collect(),
            ..Default::default()
        };
        let pose = pose(&[Affine3A::IDENTITY, bone]);
        let id = harness.add(PreparedModel::new(&mesh, &Textures::default()));
        let ring = reference::on_gpu(&mut harness, &[copy(id, &pose, [0.0; 3])]).remove(0);
        let radius = ring.iter().map(|v| v.position.length()).fold(1.0, f32::min);
        assert!(
            if keeps { radius > 0.999 } else { radius < 0.72 },
            "{radius}"
        );
    }
}
