//! Each part of a look, alone, on flat squares.

use std::f32::consts::FRAC_PI_2;

use glam::{Vec3, Vec4};
use troupe_protocol::pack::Material;

use super::builder::*;
use super::harness::*;
use crate::{Camera, Look, ToneMapping};

const BLACK: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
const MID: [f32; 4] = [0.5, 0.5, 0.5, 1.0];

fn on_black() -> Harness {
    let mut harness = Harness::new();
    harness.frame.background = BLACK;
    harness
}

fn square(centre: [f32; 3], half: f32, colour: [f32; 4]) -> MeshBuilder {
    let mut builder = MeshBuilder::default();
    builder.square(centre, half, colour);
    builder
}

/// The default look, with one change.
fn with(change: impl FnOnce(&mut Look)) -> Look {
    let mut look = Look::default();
    change(&mut look);
    look
}

fn all_looks() -> [Look; 8] {
    [
        with(|it| it.bloom = 0.5),
        with(|it| (it.aperture, it.focus) = (1.0, 8.0)),
        with(|it| it.occlusion = 1.0),
        with(|it| it.shadow = 0.5),
        with(|it| (it.mirror, it.floor) = (0.5, -50.0)),
        with(|it| it.rim = 1.0),
        with(|it| it.fog = 1.0),
        with(|it| it.tone_mapping = ToneMapping::Soft),
    ]
}

#[troupe_test::needs(gpu)]
#[test]
fn a_look_that_was_switched_off_leaves_nothing_behind() {
    let mut harness = on_black();
    let model = square([0.3; 3], 1.0, MID);
    let before = harness.show(&[&model]);
    harness.frame.look = with(|it| (it.bloom, it.exposure) = (1.0, 1.0));
    assert!(harness.show(&[&model]) != before);
    harness.frame.look = Look::default();
    assert!(harness.show(&[&model]) == before);
}

#[troupe_test::needs(gpu)]
#[test]
fn see_through_layers_keep_their_colour_and_alpha_under_each_part() {
    let mut harness = Harness::new();
    let mut model = square([-2.0, 0.0, 0.0], 1.5, [0.5, 0.0, 0.0, 0.5]);
    model.square([2.0, 0.0, 0.0], 1.5, [0.0, 0.5, 0.0, 1.0]);
    model.square([2.0, 0.0, -0.01], 1.5, [0.5, 0.0, 0.0, 0.5]);
    harness.frame.background = [1.0, 1.0, 1.0, 0.0];
    let plain = harness.show(&[&model]);
    for look in all_looks() {
        harness.frame.look = look;
        let picture = harness.show(&[&model]);
        for point in [[-2.0, 0.0], [2.0, 0.0]] {
            picture.expect(point, plain.at(point));
        }
        assert_eq!(picture.at([0.0, 3.5])[3], 0, "{look:?}");
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn the_grade_works_in_stops_of_linear_light() {
    let mut harness = on_black();
    let mut graded = |look, colour| {
        harness.frame.look = look;
        harness.show(&[&square([0.0; 3], 5.0, colour)])
    };
    graded(with(|it| it.exposure = 1.0), MID).expect([0.0; 2], grey(175));
    let [r, g, b, _] = graded(with(|it| it.saturation = 0.0), RED).at([0.0; 2]);
    assert!(r.abs_diff(g) <= 1 && g.abs_diff(b) <= 1 && r > 30);
    let [r, _, b, _] = graded(with(|it| it.warmth = 1.0), MID).at([0.0; 2]);
    assert!(r > b + 15);
    let dark = [0.2, 0.2, 0.2, 1.0];
    assert!(graded(with(|it| it.contrast = 1.5), dark).at([0.0; 2])[0] < 45);
    let vignette = graded(with(|it| it.vignette = 1.0), MID);
    vignette.expect([0.0; 2], grey(128));
    assert!(vignette.at([3.9, 3.9])[0] < 100);
}

#[troupe_test::needs(gpu)]
#[test]
fn tone_mapping_keeps_apart_what_is_brighter_than_white() {
    let mut harness = on_black();
    let mut model = square([-2.0, 0.0, 0.0], 1.0, [0.75, 0.75, 0.75, 1.0]);
    model.square([2.0, 0.0, 0.0], 1.0, WHITE);
    for tone_mapping in [ToneMapping::None, ToneMapping::Soft, ToneMapping::Filmic] {
        harness.frame.look = with(|it| (it.exposure, it.tone_mapping) = (1.0, tone_mapping));
        let picture = harness.show(&[&model]);
        let step = picture.at([2.0, 0.0])[0].saturating_sub(picture.at([-2.0, 0.0])[0]);
        assert_eq!(step > 2, tone_mapping != ToneMapping::None, "{step}");
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn only_a_shininess_over_100_glows() {
    let mut harness = on_black();
    harness.frame.look = with(|it| (it.bloom, it.bloom_threshold) = (0.5, 1.0));
    let mut halo = |power| {
        let mut model = MeshBuilder::default();
        let values = &mut model.square([0.0; 3], 1.0, RED).values;
        (values.diffuse, values.specular_power) = (RED, power);
        harness.show(&[&model]).at([1.4, 0.0])
    };
    let [matt, glowing, brighter] = [50.0, 110.0, 130.0].map(&mut halo);
    assert!(matt[0] < 30 && glowing[0] > matt[0] + 30 && brighter[0] > glowing[0]);
    assert!(brighter[2] < brighter[0] / 2, "{brighter:?}");
}

#[troupe_test::needs(gpu)]
#[test]
fn what_is_out_of_focus_becomes_a_disc() {
    let mut harness = on_black();
    harness.size = [512, 512];
    harness.frame.camera = Camera {
        orthographic: false,
        ..FRONT
    };
    let model = square([0.0, 0.0, 40.0], 0.1, WHITE);
    harness.frame.look = with(|it| (it.aperture, it.focus) = (1.0, 48.0));
    let lit = |picture: &Picture| picture.count(|pixel| pixel[0] > 8);
    let sharp = lit(&harness.show(&[&model]));
    harness.frame.look.focus = 4.0;
    let blurred = harness.show(&[&model]);
    assert!(sharp < 100 && lit(&blurred) > 3 * sharp, "{sharp}");
    let reach = |[x, y]: [f32; 2]| {
        let is_lit = |step: &u8| blurred.at([x, y].map(|it| it * f32::from(*step) / 64.0))[0] > 8;
        (0..64).take_while(is_lit).count()
    };
    let reaches = [[1.0, 0.0], [0.0, -1.0], [0.707, 0.707], [-0.707, 0.707]].map(reach);
    assert!(
        reaches
            .iter()
            .all(|it| *it >= 10 && it.abs_diff(reaches[0]) <= 2),
        "{reaches:?}"
    );
}

#[troupe_test::needs(gpu)]
#[test]
fn fog_grows_with_the_distance_past_its_start() {
    let mut harness = on_black();
    harness.frame.look = with(|it| (it.fog, it.fog_start) = (1.0, 20.0));
    let mut model = square([-2.0, 0.0, 0.0], 1.0, BLACK);
    model.square([2.0, 0.0, 112.0], 1.0, BLACK);
    let picture = harness.show(&[&model]);
    picture.expect([-2.0, 0.0], grey(0));
    assert!(picture.at([2.0, 0.0])[0] > 110);
}

#[troupe_test::needs(gpu)]
#[test]
fn occlusion_darkens_a_corner_but_not_within_a_face() {
    const FACES: &[Vec4] = &[Vec4::new(0.0, 0.0, 0.0, 6.0)];
    let mut harness = on_black();
    harness.size = [128, 128];
    harness.frame.look = with(|it| (it.occlusion, it.floor) = (1.0, -50.0));
    let mut groove = MeshBuilder::default();
    for side in [-1.0, 1.0] {
        let across = Vec3::new(2.0, 0.0, -2.0 * side);
        groove.grid([2.0 * side, 0.0, -2.0], [across, 4.0 * Vec3::Y], 1, WHITE);
    }
    let picture = harness.show(&[&groove]);
    assert!(
        picture.at([0.1, 0.0])[1] < 240,
        "{:?}",
        picture.at([0.1, 0.0])
    );
    picture.expect([3.0, 0.0], grey(255));
    harness.frame.faces = FACES;
    harness.show(&[&groove]).expect([0.1, 0.0], grey(255));
}

#[troupe_test::needs(gpu)]
#[test]
fn a_shadow_is_softer_the_farther_it_falls() {
    let mut harness = Harness::new();
    harness.size = [256, 256];
    harness.frame.background = WHITE;
    harness.frame.camera.angles.x = -FRAC_PI_2;
    harness.frame.light.direction = Vec3::new(1.0, -1.0, 0.0);
    harness.frame.look = with(|it| (it.shadow, it.shadow_softness) = (1.0, 2.0));
    let mut penumbra = |height: f32| {
        let mut canopy = MeshBuilder::default();
        canopy.level([-height, height, 0.0], 1.5, BLACK).flags =
            Material::CASTS_SHADOW | Material::GROUND_SHADOW;
        let picture = harness.show(&[&canopy]);
        assert!(
            picture.at([0.7, 0.0])[0] < 70,
            "{:?}",
            picture.at([0.7, 0.0])
        );
        let along = (0..96).map(|step| picture.at([0.7 + step as f32 / 32.0, 0.0])[0]);
        along.filter(|level| (70..215).contains(level)).count()
    };
    let [near, far] = [1.0, 12.0].map(&mut penumbra);
    assert!(far > near + 3, "{near} and {far}");
}

#[troupe_test::needs(gpu)]
#[test]
fn the_floor_mirrors_what_is_above_it_at_its_own_height() {
    let mut harness = on_black();
    harness.frame.ground_shadow = false;
    harness.frame.camera.angles.x = -0.3;
    let mut model = square([-2.0, 1.0, 0.0], 0.8, RED);
    model.square([2.0, -3.0, 0.0], 0.5, GREEN);
    for (floor, image) in [(0.0, -1.0), (-0.7, -2.3)] {
        harness.frame.look = with(|it| (it.mirror, it.floor) = (0.5, floor));
        let picture = harness.show(&[&model]);
        let [red, ..] = picture.at([-2.0, image]);
        assert!((70..135).contains(&red), "{red} for {floor}");
        picture.expect([2.0, 2.9 + 2.0 * floor], grey(0));
    }
}
