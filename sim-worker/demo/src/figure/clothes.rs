//! The bodice, collar, sleeves and shorts.

use std::f32::consts::{PI, TAU};

use glam::{FloatExt, Quat, Vec2, Vec3, vec2, vec3};

use super::skeleton::{ELBOW, HIP, WRIST, blend};
use super::{Figure, trimmings};
use crate::cast::{Design, GOLD, LINEN, Outfit};
use crate::mesh::{Mesh, Point, around, spline};
use crate::paint::{Colour, band, oval, picture, ramp};

/// Half width, height and half depth, from the neck down.
const TRUNK: [Vec3; 7] = [
    vec3(0.5, 13.5, 0.5),
    vec3(1.12, 13.1, 0.82),
    vec3(1.38, 12.45, 1.08),
    vec3(1.38, 11.7, 1.18),
    vec3(1.28, 10.9, 1.12),
    vec3(1.2, 10.2, 1.05),
    vec3(1.25, 9.5, 1.08),
];

/// A point `down` of the way from the neck to the waist, `lift` off the bodice.
fn on_trunk(angle: f32, down: f32, lift: f32) -> Vec3 {
    let ring = spline(&TRUNK, down);
    around(angle) * (ring + lift) + Vec3::Y * (ring.y + lift * (1.0 - down))
}

pub(super) fn add(figure: &mut Figure) {
    let (design, bones) = (figure.design, &figure.bones);
    let mut bodice = Mesh::default();
    bodice.sheet([14, 6], |uv| {
        let position = on_trunk(uv.x * TAU, uv.y, 0.0);
        Point::new(position, uv, bones.trunk_skin(position.y))
    });
    figure
        .kit
        .projected("bodice", bodice, figure.cloth, [96, 128], |at| {
            bodice_colour(design, at)
        });

    for limbs in &bones.limbs {
        let shorts = [[6.3, 0.7], [6.5, 0.92], [7.4, 0.98], [8.4, 0.8], [9.0, 0.0]];
        let skin = |height| blend(limbs.thigh, &[(HIP, bones.hips)], 0.7, height);
        figure.linen.lathe(limbs.side.leg(), 8, &shorts, skin);
    }
    let (chest, hips) = (bones.chest, bones.hips);
    let tilt = Quat::from_rotation_x(0.2);
    match design.outfit {
        Outfit::PartyDress => {
            trimmings::bow(
                &mut figure.ribbons,
                vec3(0.0, 12.45, -1.3),
                tilt,
                0.95,
                1.0,
                chest,
            );
            let behind = Quat::from_rotation_y(PI) * Quat::from_rotation_x(0.6);
            trimmings::bow(
                &mut figure.linen,
                vec3(0.0, 10.2, 1.5),
                behind,
                1.7,
                1.0,
                hips,
            );
        }
        Outfit::Sailor => trimmings::bow(
            &mut figure.ribbons,
            vec3(0.0, 11.85, -1.4),
            Quat::IDENTITY,
            0.85,
            1.5,
            chest,
        ),
        Outfit::Pinafore => trimmings::bow(
            &mut figure.ribbons,
            vec3(0.0, 12.8, -1.15),
            tilt,
            0.62,
            0.0,
            chest,
        ),
    }
    collar(figure);
    sleeves(figure);
}

fn collar(figure: &mut Figure) {
    let (design, bones) = (figure.design, &figure.bones);
    let sailor = design.outfit == Outfit::Sailor;
    let mut collar = Mesh::default();
    collar.sheet([24, 3], |uv| {
        let angle = (uv.x - 0.5) * TAU;
        let round = angle.abs();
        let (top, hem) = if sailor {
            (
                0.36 * ramp(0.7, -0.3, round),
                0.48 - 0.26 * ramp(0.0, 1.3, round) + 0.3 * ramp(1.8, 2.3, round),
            )
        } else {
            (0.0, 0.1 + 0.26 * (round.min(1.3) * 2.0).sin().sqrt())
        };
        let position = on_trunk(angle, top.lerp(hem, uv.y), 0.07 + 0.07 * uv.y);
        Point::new(position, 0.05 + 0.9 * uv, bones.trunk_skin(position.y))
    });
    let (cloth, piping) = if sailor {
        (design.dress, LINEN)
    } else {
        (LINEN, design.dress)
    };
    let piped = picture([2, 32], |uv| {
        cloth.lerp(piping, band(0.7, 0.82, 0.02, uv.y))
    });
    figure
        .kit
        .textured("collar", collar, figure.cloth.two_sided(), piped);
}

fn sleeves(figure: &mut Figure) {
    let design = figure.design;
    let mut cuffs = Mesh::default();
    for limbs in &figure.bones.limbs {
        let (arm, skin) = (limbs.side.arm(), |distance| limbs.arm_skin(distance));
        let linen = &mut figure.linen;
        let (cuff, radius) = match design.outfit {
            Outfit::PartyDress => {
                linen.lathe(
                    arm,
                    10,
                    &[
                        [-0.5, 0.0],
                        [-0.3, 0.52],
                        [0.2, 0.82],
                        [0.8, 0.84],
                        [1.25, 0.5],
                    ],
                    skin,
                );
                trimmings::ruffle(
                    linen,
                    arm,
                    [[WRIST - 0.45, 0.33], [WRIST - 0.05, 0.52]],
                    skin(WRIST),
                );
                (1.15, 0.55)
            }
            Outfit::Sailor => {
                let sleeve = [
                    [-0.45, 0.0],
                    [-0.25, 0.46],
                    [0.3, 0.6],
                    [ELBOW - 0.5, 0.52],
                    [ELBOW, 0.53],
                    [ELBOW + 0.5, 0.6],
                    [WRIST - 0.85, 0.7],
                    [WRIST - 0.4, 0.42],
                ];
                linen.lathe(arm, 10, &sleeve, skin);
                (WRIST - 0.4, 0.46)
            }
            Outfit::Pinafore => {
                linen.lathe(
                    arm,
                    10,
                    &[
                        [-0.45, 0.0],
                        [-0.25, 0.48],
                        [0.3, 0.66],
                        [1.0, 0.68],
                        [1.6, 0.62],
                    ],
                    skin,
                );
                (1.5, 0.68)
            }
        };
        cuffs.lathe(
            arm,
            10,
            &[
                [cuff - 0.05, radius - 0.1],
                [cuff, radius],
                [cuff + 0.35, radius],
                [cuff + 0.45, 0.1],
            ],
            skin,
        );
    }
    figure.kit.plain("cuffs", cuffs, figure.cloth, design.dress);
}

fn bodice_colour(design: &Design, at: Vec2) -> Colour {
    let at = vec2(at.x.abs(), at.y);
    let button = |x, y, radius| oval([x, y], [radius; 2], 0.2, at);
    let below = |height: f32| ramp(height + 0.02, height - 0.02, at.y);
    let between = |from, to| band(from, to, 0.02, at.x);
    match design.outfit {
        Outfit::PartyDress => {
            let bib = between(
                -1.0,
                0.3 + 0.22 * (at.y - 10.4) + 0.05 * (at.y * 9.0).sin().abs(),
            );
            design
                .dress
                .lerp(LINEN, bib.max(below(10.5)))
                .lerp(GOLD, button(0.0, 11.45, 0.11) + button(0.0, 10.95, 0.11))
        }
        Outfit::Sailor => LINEN
            .lerp(design.dress, below(10.7))
            .lerp(GOLD, button(0.45, 10.4, 0.12)),
        Outfit::Pinafore => {
            let bib = (between(-1.0, 0.92) * below(12.0))
                .max(between(0.55, 0.9))
                .max(below(10.7));
            let pocket = oval([0.0, 11.4], [0.45, 0.55], 0.06, at) * below(11.45);
            LINEN
                .lerp(design.dress, bib)
                .lerp(LINEN, 0.55 * pocket)
                .lerp(GOLD, button(0.7, 11.85, 0.16))
        }
    }
}
