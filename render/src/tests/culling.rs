//! Nothing that would show is left out.

use glam::{Affine3A, Vec3};
use troupe_protocol::pack::Material;

use super::sketch::*;
use super::studio::*;
use crate::Camera;

#[test]
fn a_model_is_drawn_where_its_bones_have_taken_it() {
    let mut sketch = Sketch::default();
    sketch.square([0.0; 3], 1.0, RED);
    let moved = pose(&[Affine3A::from_translation(Vec3::new(300.0, 0.0, 40.0))]);
    let mut studio = Studio::new();
    let id = studio.add(sketch.prepared());
    studio.frame.camera.target = Vec3::new(300.0, 50.0, 40.0);
    studio
        .draw(&[copy(id, &moved, [0.0, 50.0, 0.0])])
        .expect([0.0, 0.0], [255, 0, 0, 255]);
}

#[test]
fn triangles_smaller_than_a_pixel_leave_no_cracks() {
    let mut sketch = Sketch::default();
    let slanted = [Vec3::new(5.0, 1.3, 2.0), Vec3::new(-1.1, 5.0, 1.0)];
    sketch.grid([0.0; 3], slanted, 150, RED);
    let mut studio = Studio::new();
    studio.frame.camera.orthographic = false;
    for crowded_above in [f32::INFINITY, 0.0] {
        studio.renderer.cull.crowded_above = crowded_above;
        assert_eq!(
            studio
                .show(&[&sketch])
                .count(|pixel| pixel != [255, 0, 0, 255]),
            0
        );
    }
}

#[test]
fn a_floor_that_passes_behind_the_camera_shows_only_its_top() {
    let mut sketch = Sketch::default();
    sketch.level([0.0; 3], 500.0, RED);
    let mut studio = Studio::new();
    for (height, covered) in [(3.0, true), (-3.0, false)] {
        studio.frame.camera = Camera {
            target: Vec3::Y * height,
            ..Camera::default()
        };
        assert_eq!(
            studio.show(&[&sketch]).count(|[.., a]| a > 0) > 1500,
            covered
        );
    }
}

/// Fine sheets that pass through each other: solid, sheer and outlined, in any order.
fn tangle(random: &mut fastrand::Rng, sheer_cells: u32) -> Sketch {
    let mut sketch = Sketch::default();
    for sheet in 0..8 {
        let mut point = || Vec3::new(random.f32(), random.f32(), random.f32()) * 4.0 - 2.0;
        let (centre, axes, colour) = (point(), [point(), point()], point().abs() / 2.0);
        let (alpha, cells) = if sheet % 3 == 1 {
            (0.5, sheer_cells)
        } else {
            (1.0, 16)
        };
        let material = sketch.grid(centre.into(), axes, cells, colour.extend(alpha).into());
        material.flags = Material::GROUND_SHADOW | Material::EDGE | Material::TWO_SIDED;
        material.values.edge_size = 20.0;
        material.values.edge_colour = [0.0, 0.0, 0.0, if sheet == 2 { 0.5 } else { 1.0 }];
    }
    sketch
}

#[test]
fn dropping_hidden_triangles_changes_no_pixel() {
    let mut studio = Studio::new();
    studio.size = [128, 96];
    studio.frame.camera = Camera {
        angles: Vec3::X * -0.5,
        distance: -16.0,
        orthographic: false,
        ..FRONT
    };
    studio.frame.ground_shadow = false;
    let pose = rest();
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        let ids = [16, if seed % 2 == 0 { 16 } else { 1 }]
            .map(|cells| studio.add(tangle(&mut random, cells).prepared()));
        let copies = [0, 1, 2, 3].map(|at| copy(ids[at % 2], &pose, [at as f32 - 2.0, 1.0, 0.0]));
        let [all, fewer] = [f32::INFINITY, 0.0].map(|crowded_above| {
            studio.renderer.cull.crowded_above = crowded_above;
            studio.draw(&copies)
        });
        assert!(all.count(|[.., a]| a > 0) > 1000);
        assert!(all == fewer, "seed {seed}");
    }
}

#[test]
fn painted_shadows_look_like_rasterised_ones() {
    let mut sketch = tangle(&mut fastrand::Rng::with_seed(1), 16);
    for material in &mut sketch.materials {
        material.flags |= Material::CASTS_SHADOW;
    }
    let mut floor = Sketch::default();
    let ramp = floor.image(1, &[&[grey(100)]]);
    let material = floor.level([0.0; 3], 40.0, WHITE);
    (material.toon, material.flags) = (ramp, Material::RECEIVES_SHADOW);
    let (mut studio, pose) = (Studio::new(), rest());
    studio.size = [128, 96];
    studio.frame.camera = Camera {
        angles: Vec3::new(-0.9, 0.3, 0.2),
        distance: -30.0,
        ..Camera::default()
    };
    studio.frame.camera.target = Vec3::Y;
    let scene = [
        copy(studio.add(floor.prepared()), &pose, [0.0; 3]),
        copy(studio.add(sketch.prepared()), &pose, [4.0, 9.0, -4.0]),
    ];
    for (ground_shadow, mode, shade) in [(true, 0, 65), (false, 1, 100)] {
        (studio.frame.ground_shadow, studio.frame.shadow.mode) = (ground_shadow, mode);
        let [rasterised, painted] = [f32::INFINITY, 0.0].map(|crowded_above| {
            studio.renderer.cull.crowded_above = crowded_above;
            studio.draw(&scene)
        });
        let shaded = rasterised.count(|pixel| close(pixel, grey(shade)));
        let pairs = rasterised.pixels.iter().zip(&painted.pixels);
        let differing = pairs.filter(|(a, b)| !close(**a, **b)).count();
        assert!(
            shaded > 100 && differing < shaded / 10,
            "{differing} of {shaded}"
        );
    }
}

#[test]
fn copies_that_overflow_one_batch_are_all_drawn() {
    let mut sketch = Sketch::default();
    sketch.square([0.0; 3], 0.25, RED);
    let (mut studio, pose) = (Studio::new(), rest());
    let id = studio.add(sketch.prepared());
    studio.renderer.models.get_mut(&id).unwrap().batch_limits = vec![3];
    let copies = Vec::from_iter((0..7).map(|at| copy(id, &pose, [at as f32 - 3.0, 0.0, 0.0])));
    assert_eq!(studio.draw(&copies).count(|[.., a]| a == 255), 7 * 16);
}
