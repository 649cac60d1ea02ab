//! Nothing that would show is left out.

use glam::{Affine3A, Vec3};
use troupe_protocol::pack::Material;

use super::builder::*;
use super::harness::*;
use crate::Camera;

#[troupe_test::needs(gpu)]
#[test]
fn a_model_is_drawn_where_its_bones_have_taken_it() {
    let mut builder = MeshBuilder::default();
    builder.square([0.0; 3], 1.0, RED);
    let moved = pose(&[Affine3A::from_translation(Vec3::new(300.0, 0.0, 40.0))]);
    let mut harness = Harness::new();
    let id = harness.add(builder.prepared());
    harness.frame.camera.target = Vec3::new(300.0, 50.0, 40.0);
    harness
        .draw(&[copy(id, &moved, [0.0, 50.0, 0.0])])
        .expect([0.0, 0.0], [255, 0, 0, 255]);
}

#[troupe_test::needs(gpu)]
#[test]
fn triangles_smaller_than_a_pixel_leave_no_cracks() {
    let mut builder = MeshBuilder::default();
    let slanted = [Vec3::new(5.0, 1.3, 2.0), Vec3::new(-1.1, 5.0, 1.0)];
    builder.grid([0.0; 3], slanted, 150, RED);
    let mut harness = Harness::new();
    harness.frame.camera.orthographic = false;
    for dense_above in [f32::INFINITY, 0.0] {
        harness.renderer.geometry.cull.dense_above = dense_above;
        assert_eq!(
            harness
                .show(&[&builder])
                .count(|pixel| pixel != [255, 0, 0, 255]),
            0
        );
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn a_floor_that_passes_behind_the_camera_shows_only_its_top() {
    let mut builder = MeshBuilder::default();
    builder.level([0.0; 3], 500.0, RED);
    let mut harness = Harness::new();
    for (height, covered) in [(3.0, true), (-3.0, false)] {
        harness.frame.camera = Camera {
            target: Vec3::Y * height,
            ..Camera::default()
        };
        assert_eq!(
            harness.show(&[&builder]).count(|[.., a]| a > 0) > 1500,
            covered
        );
    }
}

/// Fine sheets that pass through each other: solid, translucent and outlined, in any order.
fn tangle(random: &mut fastrand::Rng, sheer_cells: u32) -> MeshBuilder {
    let mut builder = MeshBuilder::default();
    for sheet in 0..8 {
        let mut point = || Vec3::new(random.f32(), random.f32(), random.f32()) * 4.0 - 2.0;
        let (centre, axes, colour) = (point(), [point(), point()], point().abs() / 2.0);
        let (alpha, cells) = if sheet % 3 == 1 {
            (0.5, sheer_cells)
        } else {
            (1.0, 16)
        };
        let material = builder.grid(centre.into(), axes, cells, colour.extend(alpha).into());
        material.flags = Material::GROUND_SHADOW | Material::EDGE | Material::TWO_SIDED;
        material.values.edge_size = 20.0;
        material.values.edge_colour = [0.0, 0.0, 0.0, if sheet == 2 { 0.5 } else { 1.0 }];
    }
    builder
}

fn look_at_tangles(harness: &mut Harness) {
    harness.frame.camera = Camera {
        angles: Vec3::X * -0.5,
        distance: -16.0,
        orthographic: false,
        ..FRONT
    };
    harness.frame.ground_shadow = false;
}

#[troupe_test::needs(gpu)]
#[test]
fn dropping_hidden_triangles_changes_no_pixel() {
    let mut harness = Harness::new();
    harness.size = [128, 96];
    look_at_tangles(&mut harness);
    let pose = rest();
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        let ids = [16, if seed % 2 == 0 { 16 } else { 1 }]
            .map(|cells| harness.add(tangle(&mut random, cells).prepared()));
        let copies = [0, 1, 2, 3].map(|at| copy(ids[at % 2], &pose, [at as f32 - 2.0, 1.0, 0.0]));
        let [all, fewer] = harness.draw_both_ways(&copies);
        assert!(all.count(|[.., a]| a > 0) > 1000);
        assert!(all == fewer, "seed {seed}");
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn a_painted_frame_looks_like_the_rasterisers() {
    let mut gpu = Harness::new().gpu;
    gpu.rasterises_slowly = true;
    let (mut harness, pose) = (Harness::on(gpu), rest());
    harness.size = [256, 192];
    look_at_tangles(&mut harness);
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        let ids = [16, if seed < 5 { 16 } else { 1 }].map(|cells| {
            let mut builder = tangle(&mut random, cells);
            let texture = builder.image(2, &[&[grey(255), grey(60), grey(120), grey(200)]]);
            (builder.materials[0].texture, builder.materials[3].texture) = (texture, texture);
            harness.add(builder.prepared())
        });
        let copies = [0, 1, 2, 3].map(|at| copy(ids[at % 2], &pose, [at as f32 - 2.0, 1.0, 0.0]));
        let [rasterised, painted] = harness.draw_both_ways(&copies);
        assert!(harness.renderer.geometry.cull.owners().is_some());
        let covered = rasterised.count(|[.., a]| a > 0);
        let pairs = rasterised.pixels.iter().zip(&painted.pixels);
        // A sample on the very edge of a triangle may go either way.
        let differing = pairs.filter(|(a, b)| !close(**a, **b)).count();
        assert!(
            covered > 4000 && differing < covered / 200,
            "seed {seed}: {differing} of {covered}"
        );
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn shadows_from_the_cull_pass_look_like_the_rasterisers() {
    let mut builder = tangle(&mut fastrand::Rng::with_seed(1), 16);
    for material in &mut builder.materials {
        material.flags |= Material::CASTS_SHADOW;
    }
    let mut floor = MeshBuilder::default();
    let ramp = floor.image(1, &[&[grey(100)]]);
    let material = floor.level([0.0; 3], 40.0, WHITE);
    (material.toon, material.flags) = (ramp, Material::RECEIVES_SHADOW);
    let (mut harness, pose) = (Harness::new(), rest());
    harness.size = [128, 96];
    harness.frame.camera = Camera {
        angles: Vec3::new(-0.9, 0.3, 0.2),
        distance: -30.0,
        ..Camera::default()
    };
    harness.frame.camera.target = Vec3::Y;
    let scene = [
        copy(harness.add(floor.prepared()), &pose, [0.0; 3]),
        copy(harness.add(builder.prepared()), &pose, [4.0, 9.0, -4.0]),
    ];
    for (ground_shadow, mode, shade) in [(true, 0, 65), (false, 1, 100)] {
        (harness.frame.ground_shadow, harness.frame.shadow.mode) = (ground_shadow, mode);
        let [rasterised, computed] = harness.draw_both_ways(&scene);
        let shaded = rasterised.count(|pixel| close(pixel, grey(shade)));
        let pairs = rasterised.pixels.iter().zip(&computed.pixels);
        let differing = pairs.filter(|(a, b)| !close(**a, **b)).count();
        assert!(
            shaded > 100 && differing < shaded / 10,
            "{differing} of {shaded}"
        );
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn copies_that_overflow_one_batch_are_all_drawn() {
    let mut builder = MeshBuilder::default();
    builder.square([0.0; 3], 0.25, RED);
    let (mut harness, pose) = (Harness::new(), rest());
    let id = harness.add(builder.prepared());
    harness.limit_batches(id, &[3]);
    let copies = Vec::from_iter((0..7).map(|at| copy(id, &pose, [at as f32 - 3.0, 0.0, 0.0])));
    assert_eq!(harness.draw(&copies).count(|[.., a]| a == 255), 7 * 16);
}
