//! The round stage, its bunting and stars, and the evening sky behind it.

use std::f32::consts::{PI, TAU};

use glam::{FloatExt, Quat, Vec2, Vec3, vec2, vec3};

use crate::cast::{GOLD, LINEN};
use crate::kit::{Finish, Kit};
use crate::mesh::{Axis, Mesh, Point, around};
use crate::paint::{Colour, WHITE, band, oval, picture, ramp, rgb};
use crate::pmx::{Bone, Material, NONE, Skin};

const RADIUS: f32 = 28.0;
/// The stage is an oval: this is its depth for a width of 1.
const DEPTH: f32 = 0.5;
/// Just under y = 0, where ground shadows are drawn.
const FLOOR: f32 = -0.03;
const FIXED: Skin = Skin::Bdef1(0);
const ROSE: Colour = rgb(0xff9db8);
const FLAGS: [Colour; 4] = [ROSE, GOLD, rgb(0x8fe3d0), LINEN];

pub(crate) fn files() -> Vec<(String, Vec<u8>)> {
    let mut kit = Kit::new("stage");
    kit.model.add_bone(Bone::new("センター", [0.0; 3], NONE));
    let finish = Finish {
        flags: 0,
        ..kit.toon("props", rgb(0xe4d6ea), rgb(0x7a5088))
    };
    platform(&mut kit);
    bunting(&mut kit, finish);
    kit.into_files()
}

pub(crate) fn backdrop() -> Vec<u8> {
    picture([256, 144], sky)
}

fn rim(round: f32, reach: f32, height: f32) -> Vec3 {
    around(round * TAU) * vec3(1.0, 0.0, DEPTH) * RADIUS * reach + height * Vec3::Y
}

fn platform(kit: &mut Kit) {
    let mut floor = Mesh::default();
    floor.sheet([64, 2], |uv| {
        // The last row dips, which tells the sheet that it faces up.
        let (reach, height) = if uv.y < 1.0 {
            (2.0 * uv.y, FLOOR)
        } else {
            (1.012, -0.3)
        };
        Point::new(
            rim(uv.x, reach, height),
            vec2(0.5, 0.02 + 0.95 * reach),
            FIXED,
        )
    });
    floor
        .vertices
        .iter_mut()
        .for_each(|vertex| vertex.normal = [0.0, 1.0, 0.0]);
    let rings = picture([2, 256], |uv| {
        let ring = |from, to| band(from, to, 0.003, uv.y);
        rgb(0xfff1e4)
            .lerp(rgb(0xffdcdc), ring(0.3, 0.46) + ring(0.62, 0.78))
            .lerp(ROSE, ring(0.885, 0.9))
            .lerp(WHITE, ring(0.93, 1.1))
    });
    let finish = Finish {
        outline: None,
        flags: Material::RECEIVES_SHADOW,
        ..kit.toon("floor", rgb(0xe2c8e4), WHITE)
    };
    kit.textured("floor", floor, finish, rings);

    let mut side = Mesh::default();
    side.sheet([64, 1], |uv| {
        Point::new(
            rim(uv.x, 1.012, -0.3 - 2.2 * uv.y),
            vec2(40.0 * uv.x, 0.04 + 0.92 * uv.y),
            FIXED,
        )
    });
    let icing = picture([64, 64], |uv| {
        ROSE.lerp(rgb(0xd9709f), uv.y)
            .lerp(WHITE, oval([0.5, 0.0], [0.54, 0.5], 0.04, uv))
            .lerp(GOLD, oval([0.5, 0.72], [0.06, 0.09], 0.2, uv))
    });
    kit.textured("icing", side, Finish::DECAL, icing);
}

fn bunting(kit: &mut Kit, finish: Finish) {
    const TOP: f32 = 26.4;
    let [mut poles, mut cords, mut flags, mut stars]: [Mesh; 4] = Default::default();
    let feet = [0.295, 0.705].map(|round| rim(round, 0.97, 0.0));
    for foot in feet {
        poles.sheet([8, 1], |uv| {
            let position = foot + 0.32 * around(uv.x * TAU) + TOP * uv.y * Vec3::Y;
            Point::new(position, vec2(0.5, uv.x + 12.0 * uv.y), FIXED)
        });
        stars.lathe(
            Axis::upright(foot),
            10,
            &[[FLOOR, 0.9], [0.4, 0.85], [0.9, 0.3]],
            |_| FIXED,
        );
        stars.star(foot + vec3(0.0, TOP + 0.4, -0.6), 1.55, Quat::IDENTITY, 0);
    }
    let cord = |t: f32| {
        let sag = 1.7 * (t * PI).sin();
        feet[0].lerp(feet[1], t) + (TOP - 0.4 - sag) * Vec3::Y + 3.5 * sag * Vec3::Z
    };
    let knots: [Vec3; 9] = std::array::from_fn(|knot| cord(knot as f32 / 8.0));
    cords.strand([4, 24], &knots, Vec3::Z, |_| Vec2::splat(0.06), |_| FIXED);
    const COUNT: usize = 21;
    for flag in 0..COUNT {
        let along = |share: f32| cord((flag as f32 + share) / COUNT as f32);
        let swatch = vec2(
            ((flag % FLAGS.len()) as f32 + 0.5) / FLAGS.len() as f32,
            0.5,
        );
        flags.sheet([1, 1], |uv| {
            Point::new(
                along(0.1.lerp(0.9, uv.x)).lerp(along(0.5) - 2.2 * Vec3::Y, uv.y),
                swatch,
                FIXED,
            )
        });
    }
    for (gap, drop, radius) in [
        (1.0, 7.5, 1.1),
        (7.0, 3.6, 0.75),
        (14.0, 4.0, 0.8),
        (20.0, 6.2, 1.15),
    ] {
        let t = gap / COUNT as f32;
        let centre = cord(t) - drop * Vec3::Y;
        cords.lathe(
            Axis::upright(centre),
            4,
            &[[0.0, 0.03], [drop, 0.03]],
            |_| FIXED,
        );
        stars.star(centre, radius, Quat::from_rotation_z(t - 0.5), 0);
    }
    kit.textured(
        "poles",
        poles,
        finish,
        picture([2, 32], |uv| LINEN.lerp(ROSE, band(0.25, 0.75, 0.03, uv.y))),
    );
    kit.plain("cords", cords, Finish::DECAL, LINEN);
    kit.textured(
        "flags",
        flags,
        Finish::DECAL,
        picture([32, 2], |uv| FLAGS[(uv.x * FLAGS.len() as f32) as usize]),
    );
    kit.plain("stars", stars, finish, GOLD);
}

fn sky(uv: Vec2) -> Colour {
    let dusk = rgb(0x3d3f8f)
        .lerp(rgb(0x8a6cc4), ramp(-0.1, 0.55, uv.y))
        .lerp(rgb(0xf7a8bc), ramp(0.35, 0.95, uv.y));
    let glow = oval([0.5, 0.72], [0.3, 0.42], 1.0, uv);
    // One soft light in each cell of a grid, placed and sized by the cell's hash.
    let place = uv * vec2(11.0, 6.2);
    let cell = place.as_uvec2();
    let hash = (cell.x * 31 + cell.y * 97 + 11)
        .pow(2)
        .wrapping_mul(0x9e37_79b9);
    let [x, y, size, _] = hash.to_be_bytes().map(|byte| f32::from(byte) / 255.0);
    let light = oval(
        [0.3 + 0.4 * x, 0.3 + 0.4 * y],
        [0.05 + 0.17 * size; 2],
        0.3,
        place.fract(),
    );
    dusk.lerp(rgb(0xffd9c8), 0.4 * glow)
        .lerp(rgb(0xfff0dc), light * (0.3 - 0.22 * size))
}
