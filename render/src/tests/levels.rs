//! Levels of detail: which is drawn, and that it does not show.

use std::sync::Arc;

use glam::{Mat4, Vec3};
use troupe_protocol::Pose;
use troupe_protocol::import::{Content, Wanted};
use troupe_protocol::pack::*;

use super::builder::*;
use super::harness::*;
use super::linear;
use crate::{Camera, Crowd, CrowdClips, CrowdMember, Instance, PreparedModel};

/// Three squares, one above the other. A level has only the upper two, and the next only the top one.
/// In the front view a unit is 8 pixels, so the levels serve copies under scales of ½ and ¼.
fn tower(builder: &mut MeshBuilder) -> Mesh {
    for y in [-2.0, 0.0, 2.0] {
        linear::square(builder, [0.0, y, 0.0], linear::values(WHITE));
    }
    let mut indices = Vec::new();
    let spans = [false, true, true, false, false, true].into_iter();
    let spans = spans
        .zip(builder.indices.chunks(6).cycle())
        .map(|(kept, own)| Span::append(&mut indices, own.iter().copied().filter(|_| kept)));
    let colours = [RED, GREEN, BLUE].map(|it| [it.map(|part| (part * 65_535.0) as u16); 4]);
    Mesh {
        level_spans: spans.collect(),
        level_indices: indices.into(),
        levels: Array::from_iter([0.125, 0.25].map(|error| Level { error, size: 6.0 })),
        colours: colours.concat().into(),
        ..builder.mesh()
    }
}

fn scaled(scale: f32, x: f32) -> Mat4 {
    Mat4::from_translation(Vec3::X * x) * Mat4::from_scale(Vec3::splat(scale))
}

/// Checks that a tower at `x` shows just so many of its squares, from the top.
#[track_caller]
fn expect_tower(picture: &Picture, x: f32, scale: f32, squares: usize) {
    for (at, colour) in [BLUE, GREEN, RED].into_iter().enumerate() {
        let colour = colour.map(|part| (part * 255.0) as u8 * u8::from(at < squares));
        picture.expect([x, (2.0 - 2.0 * at as f32) * scale], colour);
    }
}

const TOWERS: [(f32, f32, usize); 4] = [
    (-3.0, 0.49, 2),
    (-1.0, 0.6, 3),
    (1.0, 0.24, 1),
    (3.0, 0.3, 2),
];

#[troupe_test::needs(gpu)]
#[test]
fn each_copy_has_the_level_for_its_size_however_batches_are_split() {
    let (mut harness, mut builder, pose) = (Harness::new(), MeshBuilder::default(), rest());
    let mesh = tower(&mut builder);
    for limits in [[9, 9, 9], [1, 2, 2], [1, 1, 1]] {
        let id = harness.add(builder.prepared_as(&mesh));
        harness.limit_batches(id, &limits);
        // The same buffers serve a finer batch and then coarser ones.
        for towers in [&TOWERS[..], &TOWERS[2..], &TOWERS[2..3]] {
            let picture = harness.draw(&Vec::from_iter(towers.iter().map(|&(x, scale, _)| {
                Instance {
                    placement: scaled(scale, x),
                    ..copy(id, &pose, [0.0; 3])
                }
            })));
            for &(x, scale, squares) in towers {
                expect_tower(&picture, x, scale, squares);
            }
        }
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn a_copy_that_steps_one_level_nearer_needs_no_new_buffers() {
    let (mut harness, mut builder, pose) = (Harness::new(), MeshBuilder::default(), rest());
    let mesh = tower(&mut builder);
    let id = harness.add(builder.prepared_as(&mesh));
    let [before, after] = [0.2, 0.4].map(|scale| {
        harness.draw(&[0.2, 0.2, 0.2, scale].map(|scale| Instance {
            placement: scaled(scale, 0.0),
            ..copy(id, &pose, [0.0; 3])
        }));
        let batch = &harness.renderer.camera.batches[&(id, 0)];
        (batch.vertices(), batch.skinned.clone())
    });
    assert!(before.0 < after.0 && before.1 == after.1);
}

#[troupe_test::needs(gpu)]
#[test]
fn a_distant_copy_moves_between_its_poses() {
    let (mut harness, mut builder) = (Harness::new(), MeshBuilder::default());
    let mesh = tower(&mut builder);
    let id = harness.add(builder.prepared_as(&mesh));
    let [from, to] = [-4.0, 12.0].map(|x| pose(&[glam::Affine3A::from_translation(Vec3::X * x)]));
    let picture = harness.draw(&[(0.3, 0.0), (0.6, -3.0)].map(|(scale, x)| Instance {
        placement: scaled(scale, x),
        to: &to,
        blend: 0.5,
        ..copy(id, &from, [0.0; 3])
    }));
    expect_tower(&picture, 1.2, 0.3, 2);
    expect_tower(&picture, -0.6, 0.6, 3);
}

#[troupe_test::needs(gpu)]
#[test]
fn a_model_that_its_bones_enlarge_is_drawn_in_full() {
    let (mut harness, mut builder) = (Harness::new(), MeshBuilder::default());
    let mesh = tower(&mut builder);
    let id = harness.add(builder.prepared_as(&mesh));
    let giant = pose(&[glam::Affine3A::from_scale(Vec3::splat(10.0))]);
    let picture = harness.draw(&[Instance {
        placement: scaled(0.12, 0.0),
        ..copy(id, &giant, [0.0; 3])
    }]);
    expect_tower(&picture, 0.0, 1.2, 3);
}

#[troupe_test::needs(gpu)]
#[test]
fn a_level_moves_layers_apart_by_its_error() {
    let (mut harness, mut builder, pose) = (Harness::new(), MeshBuilder::default(), rest());
    let mesh = Mesh {
        level_offsets: Array::from_iter((0..12).map(|vertex| TargetOffset {
            vertex,
            offset: [24.0, 0.0, 0.0],
        })),
        ..tower(&mut builder)
    };
    let id = harness.add(builder.prepared_as(&mesh));
    for (scale, x, squares) in [(0.6, 0.0, 3), (0.4, 1.2, 2), (0.24, 1.44, 1)] {
        let placement = scaled(scale, 0.0);
        let alone = harness.draw(&[Instance {
            placement,
            ..copy(id, &pose, [0.0; 3])
        }]);
        expect_tower(&alone, x, scale, squares);
        assert!(alone == crowd_of(&mut harness, builder.prepared_as(&mesh), &[placement]));
    }
}

fn dancer() -> Box<troupe_protocol::import::Model> {
    let imported =
        troupe_import::open_in_memory(&troupe_demo::files(), troupe_demo::DANCER, Wanted::Model);
    match imported.unwrap().content {
        Content::Model(model) => model,
        _ => panic!("the dancer is no model"),
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn a_dancer_is_the_same_from_near_and_much_the_same_from_afar() {
    let (mut harness, mut model) = (Harness::new(), dancer());
    let pose = Pose::rest(&model.rig);
    let with_levels = harness.add(PreparedModel::new(&model.mesh, &model.textures));
    (model.mesh.levels, model.mesh.level_spans) = Default::default();
    let in_full = harness.add(PreparedModel::new(&model.mesh, &model.textures));
    harness.size = [320; 2];
    for distance in [-30.0, -180.0, -280.0, -560.0] {
        harness.frame.camera = Camera {
            distance,
            ..Camera::default()
        };
        let [found, wanted] =
            [with_levels, in_full].map(|id| harness.draw(&[copy(id, &pose, [0.0; 3])]));
        assert_eq!(found == wanted, distance == -30.0, "from {distance}");
        let parts = found
            .pixels
            .as_flattened()
            .iter()
            .zip(wanted.pixels.as_flattened());
        let difference: usize = parts.map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
        let mean = difference / (4 * wanted.count(|[.., a]| a > 0));
        assert!(mean < 16, "{mean} of 255 from {distance}");
    }
}

fn crowd_of(harness: &mut Harness, model: PreparedModel, placements: &[Mat4]) -> Picture {
    let rig = Rig {
        bones: vec![Bone::new(Span::default(), NONE, [0.0; 3])].into(),
        ..Rig::default()
    };
    let crowd_clips = Arc::new(CrowdClips::new(Arc::new(model), &rig, &[]));
    let members = Vec::from_iter(placements.iter().map(|&placement| CrowdMember {
        placement,
        plays: Vec::new(),
    }));
    let crowd = Arc::new(Crowd::new(crowd_clips, &members).unwrap());
    let id = harness.renderer.add_crowd(crowd);
    assert!(harness.renderer.upload(usize::MAX));
    harness.draw_all(&[], &[(id, 0.0)])
}

#[troupe_test::needs(gpu)]
#[test]
fn a_crowd_has_the_level_for_its_largest_member() {
    let (mut harness, mut builder) = (Harness::new(), MeshBuilder::default());
    let mesh = tower(&mut builder);
    for (scale, squares) in [(0.24, 1), (0.4, 2), (0.6, 3)] {
        let members = [(0.24, -2.0), (scale, 2.0)];
        let placements = members.map(|(scale, x)| scaled(scale, x));
        let picture = crowd_of(&mut harness, builder.prepared_as(&mesh), &placements);
        for (scale, x) in members {
            expect_tower(&picture, x, scale, squares);
        }
    }
}
