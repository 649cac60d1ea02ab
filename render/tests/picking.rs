//! Rays against posed meshes. No GPU is needed.

use bytemuck::Zeroable;
use fastrand::Rng;
use glam::{Mat4, Vec2, Vec3};
use troupe_protocol::import::{Content, Wanted};
use troupe_protocol::pack::*;
use troupe_protocol::{Layer, Plan, Pose, PoseShape, Settings, Simulation};
use troupe_render::{Camera, Picker, Ray};

#[test]
fn the_tree_finds_what_testing_every_triangle_finds() {
    let open = |name: &str| troupe_worker::import(name.as_ref(), true, Wanted::Anything).unwrap();
    let (Content::Model(model), Content::Motion(clip)) = (
        open(troupe_demo::DANCER).content,
        open(troupe_demo::DANCE).content,
    ) else {
        panic!("the demo has no dancer");
    };
    let plan = Plan::new(vec![Layer::of(0)], Settings::default());
    let mut simulation = troupe_worker::Builtin::new(&model.rig);
    simulation.prepare(&plan, &[*clip]);
    let (mut picker, mut pose) = (Picker::new(&model.mesh), Pose::rest(&model.rig));
    let placement = Mat4::from_rotation_y(1.0) * Mat4::from_scale(Vec3::splat(1.5));
    let mut random = Rng::with_seed(7);
    for tick in 0..600 {
        simulation.step(&plan.step(tick, &[]), &mut pose);
        if tick % 200 != 199 {
            continue;
        }
        picker.pose(&pose);
        let mut hits = 0;
        for number in 0..2048 {
            let bone = pose.bones()[random.usize(..pose.bones().len())].map(|row| row[3]);
            let mut spread = || Vec3::from([0; 3].map(|_| 2.0 * random.f32() - 1.0));
            let target = placement.transform_point3(Vec3::from(bone) + spread());
            let direction = match number % 8 {
                0 => Vec3::NEG_Y,
                _ => spread().normalize(),
            };
            let origin = target - direction * 40.0 * random.f32();
            let ray = Ray { origin, direction };
            let hit = picker.pick(ray, placement);
            assert_eq!(hit, picker.try_every_triangle(ray, placement), "{ray:?}");
            hits += usize::from(hit.is_some());
        }
        assert!((512..2048).contains(&hits), "{hits} hits");
    }
}

/// Two triangles that face −Z, at z = 0 and z = 5. The first hangs from bone 0 but for its top, which
/// hangs from bone 1; channel 1 moves the second, and the first's values start at channel 2.
fn two_triangles() -> (Picker, Pose) {
    let identity = [0, 1, 2].map(|row| Mat4::IDENTITY.row(row).into());
    let corners = [[-1.0, 0.0], [0.0, 2.0], [1.0, 0.0]];
    let material = |start, flags, first_channel| {
        let mut material = Material::zeroed();
        (material.indices, material.flags) = (Span { start, len: 3 }, flags);
        (material.first_channel, material.values.diffuse) = (first_channel, [1.0; 4]);
        material
    };
    let mesh = Mesh {
        vertices: Array::from_iter((0..6).map(|at| {
            Vertex {
                position: Vec2::from(corners[at % 3])
                    .extend((at / 3 * 5) as f32)
                    .into(),
                skinning: Vertex::LINEAR,
                joints: [u16::from(at == 1), 0, 0, 0],
                weights: [1.0, 0.0, 0.0, 0.0],
                ..Vertex::zeroed()
            }
        })),
        indices: (0..6).collect(),
        skin_joints: Array::from_iter((0..2).map(|bone| SkinJoint {
            bone,
            inverse_bind: identity,
        })),
        materials: vec![material(0, 0, 2), material(3, Material::TWO_SIDED, NONE)].into(),
        targets: Array::from_iter([MorphTarget {
            channel: 1,
            attribute: MorphTarget::POSITION,
            offsets: Span { start: 0, len: 3 },
        }]),
        target_offsets: Array::from_iter((3..6).map(|vertex| TargetOffset {
            vertex,
            offset: [0.0, 0.0, 2.0],
        })),
        ..Mesh::default()
    };
    let mut pose = Pose::new(PoseShape {
        bones: 2,
        channels: 2 + MaterialValues::CHANNELS,
    });
    let (bones, channels) = pose.parts_mut();
    bones.fill(identity);
    channels.fill(1.0);
    channels[1] = 0.0;
    (Picker::new(&mesh), pose)
}

#[test]
fn a_hit_is_what_is_drawn_there() {
    let (mut picker, mut pose) = two_triangles();
    let mut look = |pose: &Pose, [y, z]: [f32; 2], direction| {
        picker.pose(pose);
        let origin = Vec3::new(0.0, y, z);
        let hit = picker.pick(Ray { origin, direction }, Mat4::IDENTITY);
        hit.map(|hit| (hit.distance, hit.material, hit.bone))
    };
    assert_eq!(look(&pose, [0.5, -10.0], Vec3::Z), Some((10.0, 0, 0)));
    assert_eq!(look(&pose, [1.5, -10.0], Vec3::Z), Some((10.0, 0, 1)));
    assert_eq!(look(&pose, [3.0, -10.0], Vec3::Z), None);
    // Only the second has a back.
    assert_eq!(look(&pose, [0.5, 2.0], Vec3::NEG_Z), None);
    assert_eq!(look(&pose, [0.5, 9.0], Vec3::NEG_Z), Some((4.0, 1, 0)));

    pose.parts_mut().0[1][1][3] = 2.0;
    assert_eq!(look(&pose, [3.0, -10.0], Vec3::Z), Some((10.0, 0, 1)));
    (pose.parts_mut().1[1], pose.parts_mut().1[5]) = (0.5, 0.0);
    assert_eq!(look(&pose, [0.5, -10.0], Vec3::Z), Some((16.0, 1, 0)));
    pose.parts_mut().1[PoseShape::VISIBILITY] = 0.0;
    assert_eq!(look(&pose, [0.5, -10.0], Vec3::Z), None);
}

#[test]
fn a_ray_through_the_picture_meets_a_placed_model() {
    let (picker, _) = two_triangles();
    let placement =
        Mat4::from_translation(Vec3::new(10.0, 14.0, 0.0)) * Mat4::from_scale(Vec3::splat(3.0));
    for (orthographic, half_height) in [(false, 20.0), (true, 5.0)] {
        let camera = Camera {
            distance: -20.0,
            fov_degrees: 90.0,
            orthographic,
            ..Camera::default()
        };
        let ray = Ray::through(&camera, 2.0, Vec2::splat(5.0 / half_height));
        let hit = picker.pick(ray, placement).unwrap();
        assert!(
            hit.point.distance(Vec3::new(10.0, 15.0, 0.0)) < 1e-3,
            "{hit:?}"
        );
        assert_eq!(Picker::new(&Mesh::default()).pick(ray, placement), None);
    }
}
