//! What copies fill is counted, limited and measured, and vast models get a draft.

use glam::Vec3;
use troupe_protocol::pack::{Material, Mesh, MorphTarget, Span, TargetOffset};

use super::builder::*;
use super::harness::*;
use crate::{Camera, Complexity, Cost, Excess, Frame, Instance, Offscreen};

const FAINT: [f32; 4] = [0.0, 0.0, 1.0, 0.1];

fn sheets(count: u32, half: f32) -> MeshBuilder {
    let mut builder = MeshBuilder::default();
    for sheet in 0..count {
        builder.square([0.0, 0.0, 1.0 - sheet as f32 / 256.0], half, FAINT);
    }
    builder
}

fn limited(instance: Instance, limit: f32) -> Instance {
    Instance {
        fill_limit: Some(limit),
        ..instance
    }
}

fn measure(harness: &mut Harness, instances: &[Instance]) -> Vec<Option<Cost>> {
    let target = Offscreen::new(&harness.gpu, harness.size[0], harness.size[1]).unwrap();
    let frame = Frame {
        instances,
        ..harness.frame
    };
    harness.renderer.draw_measured(&frame, target.texture());
    target.start_read().wait().unwrap();
    harness.renderer.measurement().unwrap().costs
}

#[track_caller]
fn assert_near(found: f32, expected: f32) {
    assert!(
        (found / expected - 1.0).abs() < 0.1,
        "{found}, not {expected}"
    );
}

#[troupe_test::needs(gpu)]
#[test]
fn each_copy_has_its_own_count_of_what_it_fills() {
    let (mut harness, pose) = (Harness::new(), rest());
    let mut fine = MeshBuilder::default();
    fine.grid([0.0; 3], [Vec3::X * 4.0, Vec3::Y * 4.0], 50, RED);
    let [stack, vast, fine] =
        [sheets(40, 2.0), sheets(40, 1000.0), fine].map(|it| harness.add(it.prepared()));
    let scene = [
        (stack, 0.0),
        (stack, 4.0),
        (vast, 0.0),
        (fine, 0.0),
        (stack, 100.0),
    ];
    let scene = scene.map(|(id, x)| limited(copy(id, &pose, [x, 0.0, 0.0]), f32::INFINITY));
    let costs = measure(&mut harness, &scene);
    for (cost, [pictures, overdraw]) in
        costs
            .iter()
            .zip([[10., 40.], [5., 40.], [40., 40.], [1., 1.]])
    {
        assert_near(cost.unwrap().fill.pictures(), pictures);
        assert_near(cost.unwrap().fill.overdraw(), overdraw);
    }
    assert!(costs[4].is_none());
}

#[troupe_test::needs(gpu)]
#[test]
fn time_is_charged_to_the_model_that_took_it_wherever_that_is_drawn() {
    let (mut harness, pose) = (Harness::new(), rest());
    harness.size = [256, 256];
    let models = [sheets(1, 0.5), sheets(250, 4.0), sheets(1, 0.5)];
    let ids = models.map(|it| harness.add(it.prepared()));
    let scene = ids.map(|id| limited(copy(id, &pose, [0.0; 3]), f32::INFINITY));
    // The least of a few is free of compiling, and of other programs.
    let rounds = [(); 4].map(|()| measure(&mut harness, &scene));
    let [before, veil, after] = [0, 1, 2].map(|at| {
        let times = rounds.iter().map(|costs| costs[at].unwrap().gpu_ms);
        times.fold(f32::INFINITY, f32::min)
    });
    assert!(veil > before + after, "{before}, {veil}, {after}");
}

#[troupe_test::needs(gpu)]
#[test]
fn floors_that_pass_behind_the_eye_count_only_for_what_is_seen_of_them() {
    let (mut harness, pose, mut floors) = (Harness::new(), rest(), MeshBuilder::default());
    for layer in 0..40 {
        floors.level([0.0, 0.01 * layer as f32, 0.0], 1e5, FAINT);
    }
    harness.frame.camera = Camera::default();
    let floors = limited(copy(harness.add(floors.prepared()), &pose, [0.0; 3]), 100.0);
    assert_near(
        measure(&mut harness, &[floors])[0].unwrap().fill.pictures(),
        20.0,
    );
}

#[troupe_test::needs(gpu)]
#[test]
fn a_limit_thins_out_the_large_triangles_of_only_the_copy_that_is_past_it() {
    let (mut harness, pose) = (Harness::new(), rest());
    let mut haloed = sheets(64, 4.0);
    haloed.grid([0.0; 3], [Vec3::X, Vec3::Y], 16, RED);
    let [haloed, eight] = [haloed, sheets(8, 4.0)].map(|it| harness.add(it.prepared()));
    let (haloed, eight) = (copy(haloed, &pose, [0.0; 3]), copy(eight, &pose, [0.0; 3]));
    let alpha = |picture: &Picture| picture.pixels[0][3];
    let (whole, thinned) = (
        harness.draw(&[haloed]),
        harness.draw(&[limited(haloed, 9.0)]),
    );
    assert_eq!(alpha(&thinned), alpha(&harness.draw(&[eight])));
    assert!(alpha(&thinned) < alpha(&whole));
    assert_eq!(thinned.count(|it| it == [255, 0, 0, 255]), 16 * 16);
    assert!(harness.draw(&[limited(haloed, 65.0)]) == whole);
    let fill = measure(&mut harness, &[limited(haloed, 9.0)])[0]
        .unwrap()
        .fill;
    assert_near(fill.shaded_pixels(9.0), 8.0 * 64.0 * 64.0);

    // Seen through its last column of pixels, this one fills little.
    let aside = Instance {
        placement: glam::Mat4::from_translation(Vec3::new(7.875, 0.0, -2.0)),
        ..haloed
    };
    let both = harness.draw(&[limited(haloed, 9.0), limited(aside, 9.0)]);
    assert!(alpha(&both) == alpha(&thinned) && both.pixels[63][3] >= alpha(&whole));
}

#[troupe_test::needs(gpu)]
#[test]
fn at_a_limit_of_nothing_a_copy_is_counted_but_leaves_no_trace() {
    for dense_above in [0.0, f32::INFINITY] {
        let (mut harness, pose, mut wall) = (Harness::new(), rest(), MeshBuilder::default());
        harness.renderer.geometry.cull.dense_above = dense_above;
        let material = wall.grid([0.0; 3], [Vec3::X * 4.0, Vec3::Y * 4.0], 16, RED);
        material.flags = Material::CASTS_SHADOW | Material::GROUND_SHADOW;
        let [wall, other] = [(); 2].map(|()| harness.add(wall.prepared()));
        let behind = copy(other, &pose, [0.0, 0.0, 1.0]);
        let unseen = limited(copy(wall, &pose, [0.0; 3]), 0.0);
        assert_eq!(harness.draw(&[unseen]).count(|[.., a]| a > 0), 0);
        assert!(harness.draw(&[unseen, behind]) == harness.draw(&[behind]));
        assert_near(
            measure(&mut harness, &[unseen])[0].unwrap().fill.pictures(),
            1.0,
        );
    }
}

#[test]
fn overdraw_is_counted_at_import_and_an_ordinary_model_gets_no_draft() {
    let model = sheets(100, 3.0).prepared();
    assert_near(model.complexity.overdraw, 100.0);
    assert!(model.draft.is_none());
}

#[troupe_test::needs(gpu)]
#[test]
fn the_draft_of_a_vast_mesh_is_ordinary_and_has_its_shape_and_morphs() {
    let mut builder = MeshBuilder::default();
    builder.grid([0.0; 3], [Vec3::X * 2.0, Vec3::Y * 2.0], 500, RED);
    for tile in 0..600 {
        builder.square([-3.0, tile as f32 / 300.0, 0.0], 0.5, GREEN);
    }
    let count = builder.vertices.len() as u32;
    let offset = [1.0, 0.0, 0.0];
    let mesh = Mesh {
        targets: vec![MorphTarget {
            channel: 1,
            attribute: MorphTarget::POSITION,
            offsets: Span {
                start: 0,
                len: count,
            },
        }]
        .into(),
        target_offsets: (0..count)
            .map(|vertex| TargetOffset { vertex, offset })
            .collect(),
        ..builder.mesh()
    };
    let model = builder.prepared_as(&mesh);
    assert_eq!(
        model.complexity.mesh_excess(),
        Some(Excess::Triangles(501_200))
    );
    let draft = model.draft.clone().unwrap();
    assert!(draft.complexity.triangles <= 30_000 && draft.complexity.materials <= 64);

    let (mut harness, mut pose) = (Harness::new(), rest());
    pose.parts_mut().1[1] = 1.0;
    let ids = [harness.renderer.add_model(draft), harness.add(model)];
    let [draft, original] = ids.map(|id| harness.draw(&[copy(id, &pose, [0.0; 3])]));
    draft.expect([2.5, 0.0], [255, 0, 0, 255]);
    draft.expect([-2.0, 1.0], [0, 255, 0, 255]);
    let covered = |picture: &Picture| picture.count(|[.., a]| a > 127) as f32;
    assert_near(covered(&draft), covered(&original));
}

#[troupe_test::needs(gpu)]
#[test]
fn the_draft_of_vast_textures_is_their_smaller_levels() {
    let mut builder = MeshBuilder::default();
    let levels =
        [(8192, 10), (4096, 100), (2048, 200)].map(|(side, it)| vec![grey(it); side * side]);
    let texture = builder.image(8192, &levels.each_ref().map(Vec::as_slice));
    builder.square([0.0; 3], 3.0, WHITE).texture = texture;
    let draft = builder.prepared().draft.unwrap();
    assert!(draft.complexity.texture_bytes < Complexity::ORDINARY.texture_bytes);
    let (mut harness, pose) = (Harness::new(), rest());
    let id = harness.renderer.add_model(draft);
    harness.renderer.upload(usize::MAX);
    harness
        .draw(&[copy(id, &pose, [0.0; 3])])
        .expect([0.0, 0.0], grey(200));
}
