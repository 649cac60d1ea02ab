//! Self shadows and ground shadows, seen from above.

use std::f32::consts::FRAC_PI_2;

use glam::Vec3;
use troupe_protocol::pack::Material;

use super::builder::*;
use super::harness::*;
use crate::Camera;

const SHADE: [u8; 4] = [100, 100, 100, 255];

/// World z is the picture's y, and shadows fall to the right by the caster's height.
fn from_above() -> Harness {
    let mut harness = Harness::new();
    harness.frame.camera.angles.x = -FRAC_PI_2;
    harness.frame.light.direction = Vec3::new(1.0, -1.0, 0.0);
    harness
}

fn floor(half: f32, flags: u32) -> MeshBuilder {
    let mut builder = MeshBuilder::default();
    let ramp = builder.image(1, &[&[grey(255), grey(255), grey(255), SHADE]]);
    let material = builder.level([0.0; 3], half, WHITE);
    (material.toon, material.flags) = (ramp, flags);
    builder
}

fn canopy(flags: u32) -> MeshBuilder {
    let mut builder = MeshBuilder::default();
    builder.level([-2.0, 3.0, 0.0], 1.0, RED).flags = flags;
    builder
}

#[troupe_test::needs(gpu)]
#[test]
fn a_self_shadow_needs_both_flags_and_a_mode() {
    let mut harness = from_above();
    let (casts, receives) = (Material::CASTS_SHADOW, Material::RECEIVES_SHADOW);
    for (above, below, mode, colour) in [
        (casts, receives, 1, SHADE),
        (casts, receives, 2, SHADE),
        (casts, receives, 0, grey(255)),
        (0, receives, 1, grey(255)),
        (casts, 0, 1, grey(255)),
    ] {
        harness.frame.shadow.mode = mode;
        let picture = harness.show(&[&floor(10.0, below), &canopy(above)]);
        picture.expect([1.0, 0.0], colour);
        picture.expect([1.0, 2.0], grey(255));
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn a_caster_out_of_view_still_casts_and_its_clear_parts_do_not() {
    let mut high = MeshBuilder::default();
    let (solid, clear) = ([255; 4], [0; 4]);
    let texture = high.image(4, &[&[solid, solid, clear, clear]]);
    let material = high.level([-50.0, 50.0, 0.0], 3.0, RED);
    (material.flags, material.texture) = (Material::CASTS_SHADOW, texture);
    let picture = from_above().show(&[&floor(10.0, Material::RECEIVES_SHADOW), &high]);
    picture.expect([-1.5, 0.0], SHADE);
    picture.expect([1.5, 0.0], grey(255));
}

#[troupe_test::needs(gpu)]
#[test]
fn a_large_floor_does_not_shadow_itself() {
    let mut harness = Harness::new();
    harness.size = [256, 144];
    harness.frame.camera = Camera::default();
    harness.frame.background = WHITE;
    let floor = floor(2000.0, Material::CASTS_SHADOW | Material::RECEIVES_SHADOW);
    for direction in [[0.0, -1.0, 0.0], [-0.5, -1.0, 0.5], [1.0, -0.4, 0.3]] {
        harness.frame.light.direction = direction.into();
        assert_eq!(harness.show(&[&floor]).count(|pixel| pixel != grey(255)), 0);
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn a_shadow_on_a_large_floor_is_sharp_and_stays_still_as_the_camera_moves() {
    let mut harness = from_above();
    harness.size = [256, 256];
    harness.frame.light.direction = Vec3::new(1.0, -1.0, 0.3);
    let scene = [
        &floor(2000.0, Material::RECEIVES_SHADOW),
        &canopy(Material::CASTS_SHADOW),
    ];
    let before = harness.show(&scene);
    let partly = before.count(|[_, green, ..]| 105 < green && green < 250);
    assert!(
        0 < partly && partly < 4 * 64 * 3,
        "{partly} pixels of penumbra"
    );
    // By a whole pixel.
    harness.frame.camera.target.x += 8.0 / 256.0;
    let after = harness.show(&scene);
    let mut pairs = before.pixels[1..].iter().zip(&after.pixels);
    assert!(pairs.all(|(&before, &after)| close(before, after)));
}

#[troupe_test::needs(gpu)]
#[test]
fn a_ground_shadow_darkens_once_and_lies_on_a_floor_drawn_before_or_after() {
    let mut casters = canopy(Material::GROUND_SHADOW);
    casters.level([-3.0, 4.0, 0.5], 1.0, GREEN).flags = Material::GROUND_SHADOW;
    casters.level([-2.0, 3.0, -3.0], 0.9, BLUE);
    let floor = floor(10.0, Material::GROUND_SHADOW);
    let mut harness = from_above();
    for scene in [[&floor, &casters], [&casters, &floor]] {
        let picture = harness.show(&scene);
        picture.expect([1.0, 0.0], grey(166));
        picture.expect([1.0, -3.0], grey(255));
        assert_eq!(picture.count(|pixel| close(pixel, grey(166))), 16 * 20);
    }
    harness.frame.ground_shadow = false;
    harness
        .show(&[&floor, &casters])
        .expect([1.0, 0.0], grey(255));
}

#[troupe_test::needs(gpu)]
#[test]
fn a_ground_shadow_does_not_fight_with_a_distant_floor() {
    let mut roof = MeshBuilder::default();
    roof.level([0.0, 5000.0, 0.0], 9000.0, RED).flags = Material::GROUND_SHADOW;
    let mut harness = Harness::new();
    harness.frame.camera = Camera {
        angles: Vec3::new(-0.3, 0.4, 0.1),
        distance: -400.0,
        ..Camera::default()
    };
    harness.frame.camera.fov_degrees = 20.0;
    let picture = harness.show(&[&floor(3000.0, 0), &roof]);
    assert_eq!(picture.count(|pixel| !close(pixel, grey(166))), 0);
}
