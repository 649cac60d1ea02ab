//! The switches of an accessory.

use std::f32::consts::FRAC_PI_2;

use glam::Vec3;
use troupe_protocol::pack::Material;

use super::builder::*;
use super::harness::*;
use crate::{Instance, Style};

#[troupe_test::needs(gpu)]
#[test]
fn a_beam_or_a_faded_model_erases_nothing_that_is_listed_after_it() {
    let mut harness = Harness::new();
    let pose = rest();
    let [beam, dancer] = [(-1.0, RED), (0.0, BLUE)].map(|(z, colour)| {
        let mut builder = MeshBuilder::default();
        builder.square([0.0, 0.0, z], 1.0, colour);
        copy(harness.add(builder.prepared()), &pose, [0.0; 3])
    });
    for (opacity, additive, colour) in [
        (1.0, false, [255, 0, 0, 255]),
        (1.0, true, [255, 0, 255, 255]),
        (0.5, true, [128, 0, 255, 255]),
        (0.25, false, [64, 0, 191, 255]),
    ] {
        let style = Style {
            opacity,
            additive,
            ..Style::default()
        };
        // The least of changes takes the frame through the passes of a look.
        for exposure in [0.0, 1e-4] {
            harness.frame.look.exposure = exposure;
            let picture = harness.draw(&[Instance { style, ..beam }, dancer]);
            picture.expect([0.0; 2], colour);
        }
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn a_ground_shadow_lies_at_its_height_unless_it_is_switched_off() {
    let mut harness = Harness::new();
    harness.frame.background = WHITE;
    harness.frame.camera.angles.x = -FRAC_PI_2;
    harness.frame.light.direction = Vec3::new(1.0, -1.0, 0.0);
    let mut builder = MeshBuilder::default();
    builder.level([-2.0, 4.0, 0.0], 0.5, RED).flags = Material::GROUND_SHADOW;
    let (model, pose) = (harness.add(builder.prepared()), rest());
    for (ground, casts_shadow, shaded) in [
        (0.0, true, [false, true]),
        (2.0, true, [true, false]),
        (0.0, false, [false, false]),
    ] {
        let style = Style {
            ground,
            casts_shadow,
            ..Style::default()
        };
        let instance = copy(model, &pose, [0.0; 3]);
        let picture = harness.draw(&[Instance { style, ..instance }]);
        assert_eq!([0.0, 2.0].map(|x| picture.at([x, 0.0])[0] < 200), shaded);
    }
}
