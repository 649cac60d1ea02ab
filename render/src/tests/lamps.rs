//! Point and spot lights on a floor that is seen from above.

use std::f32::consts::FRAC_PI_2;

use glam::Vec3;
use troupe_protocol::pack::Material;

use super::builder::*;
use super::harness::*;
use crate::{Lamp, Spot};

const BULB: Lamp = Lamp {
    position: Vec3::new(0.0, 6.0, 0.0),
    colour: Vec3::X,
    range: 30.0,
    spot: None,
    casts_shadow: true,
};

/// A dim floor, and a small roof half way up whose shadow is around x = 2.
fn lit_by(lamp: Lamp) -> Picture {
    let mut harness = Harness::new();
    harness.frame.camera.angles.x = -FRAC_PI_2;
    harness.frame.shadow.mode = 0;
    harness.frame.look.lighting = Vec3::splat(0.25);
    harness.frame.lamps = vec![lamp].leak();
    let mut stage = MeshBuilder::default();
    stage.level([0.0; 3], 10.0, [0.8, 0.8, 0.8, 1.0]).flags = Material::RECEIVES_SHADOW;
    stage.level([1.0, 3.0, 0.0], 0.3, WHITE).flags = Material::CASTS_SHADOW;
    harness.show(&[&stage])
}

fn is_red([r, g, ..]: [u8; 4]) -> bool {
    r > g + 30
}

#[troupe_test::needs(gpu)]
#[test]
fn a_point_light_has_its_colour_its_range_and_a_shadow_if_asked() {
    let shadowed = lit_by(BULB);
    assert!(is_red(shadowed.at([-2.0, 0.0])) && !is_red(shadowed.at([2.0, 0.0])));
    let casts_shadow = false;
    let bare = lit_by(Lamp {
        casts_shadow,
        ..BULB
    });
    assert!(is_red(bare.at([2.0, 0.0])));
    assert!(!is_red(lit_by(Lamp { range: 5.5, ..BULB }).at([-2.0, 0.0])));
}

#[troupe_test::needs(gpu)]
#[test]
fn a_spot_lights_only_its_cone() {
    let spot = Some(Spot {
        direction: Vec3::new(-2.0, -6.0, 0.0).normalize(),
        degrees: 20.0,
    });
    let picture = lit_by(Lamp { spot, ..BULB });
    let lit = [[-2.0, 0.0], [0.0, 0.0], [-2.0, 2.0]].map(|point| is_red(picture.at(point)));
    assert_eq!(lit, [true, false, false]);
}
