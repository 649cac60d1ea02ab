//! The neck, arms and hands, and the legs with their socks and shoes.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3, vec3};

use super::skeleton::{ELBOW, KNEE, Limbs, PHALANX, STANCE, WRIST, blend};
use super::{Figure, SKIN_SHADE, trimmings};
use crate::cast::{Design, GOLD, LINEN, Outfit};
use crate::mesh::{Axis, Mesh, Point, around};
use crate::paint::{Colour, WHITE, band, oval, ramp};
use crate::pmx::Skin;

const ARM: [[f32; 2]; 7] = [
    [0.6, 0.44],
    [ELBOW - 0.5, 0.41],
    [ELBOW, 0.39],
    [ELBOW + 0.5, 0.41],
    [WRIST - 0.3, 0.3],
    [WRIST + 0.05, 0.27],
    [WRIST + 0.2, 0.0],
];

const LEG: [[f32; 2]; 9] = [
    [0.7, 0.42],
    [1.6, 0.43],
    [2.4, 0.52],
    [3.3, 0.63],
    [KNEE - 0.45, 0.6],
    [KNEE, 0.59],
    [KNEE + 0.5, 0.64],
    [5.9, 0.76],
    [7.2, 0.8],
];

pub(super) fn add(figure: &mut Figure) {
    let (design, bones) = (figure.design, &figure.bones);
    let [mut skin, mut legs, mut shoes]: [Mesh; 3] = Default::default();
    let neck = |height| blend(bones.chest, &[(13.5, bones.neck)], 0.3, height);
    skin.lathe(
        Axis::upright(Vec3::ZERO),
        8,
        &[[13.0, 0.56], [13.6, 0.45], [14.5, 0.47]],
        neck,
    );
    for limbs in &bones.limbs {
        let leg = limbs.side.leg();
        if design.outfit != Outfit::Sailor {
            skin.lathe(limbs.side.arm(), 8, &ARM, |distance| {
                limbs.arm_skin(distance)
            });
        }
        hand(&mut skin, limbs);
        legs.lathe(leg, 10, &LEG, |height| limbs.leg_skin(height));
        shoe(&mut shoes, limbs);
        match design.outfit {
            Outfit::PartyDress => trimmings::ruffle(
                &mut figure.linen,
                leg,
                [[3.55, 0.62], [3.2, 0.84]],
                limbs.leg_skin(3.5),
            ),
            Outfit::Pinafore => {
                let shaft = [[0.8, 0.56], [1.6, 0.56], [2.2, 0.62]];
                shoes.lathe(leg, 10, &shaft, |height| limbs.leg_skin(height));
                let cuff = [[2.0, 0.55], [2.1, 0.8], [2.45, 0.82], [2.6, 0.5]];
                figure
                    .linen
                    .lathe(leg, 10, &cuff, |height| limbs.leg_skin(height));
            }
            Outfit::Sailor => {}
        }
    }
    // The head's shadow on the neck.
    let shadow = |at| design.skin * WHITE.lerp(SKIN_SHADE, oval([0.0, 14.2], [1.2, 0.95], 0.1, at));
    figure
        .kit
        .projected("skin", skin, figure.skin, [64, 64], shadow);
    figure
        .kit
        .projected("legs", legs, figure.skin, [2, 256], |at| sock(design, at.y));
    figure
        .kit
        .projected("shoes", shoes, figure.cloth, [96, 64], |at| {
            leather(design, at)
        });
}

fn hand(mesh: &mut Mesh, limbs: &Limbs) {
    let arm = limbs.side.arm();
    let turn = Quat::from_rotation_arc(Vec3::Y, arm.direction);
    mesh.ball(
        arm.at(WRIST + 0.42),
        vec3(0.25, 0.55, 0.47),
        turn,
        8,
        limbs.wrist,
    );
    for (axis, [root, middle, tip]) in limbs.side.digits().into_iter().zip(limbs.digits) {
        let joints = [(0.0, root), (PHALANX, middle), (2.0 * PHALANX, tip)];
        let profile = [
            [-0.15, 0.14],
            [PHALANX, 0.135],
            [2.6 * PHALANX, 0.115],
            [3.1 * PHALANX, 0.0],
        ];
        let first = mesh.vertices.len();
        mesh.lathe(axis, 5, &profile, |distance| {
            blend(limbs.wrist, &joints, 0.1, distance)
        });
        // A full outline would be as thick as the finger.
        mesh.vertices[first..]
            .iter_mut()
            .for_each(|vertex| vertex.edge_scale = 0.6);
    }
}

fn shoe(mesh: &mut Mesh, limbs: &Limbs) {
    // Height, half width, half length, and how far forward the ring's centre is.
    const RINGS: [[f32; 4]; 7] = [
        [0.0, 0.0, 0.0, 0.35],
        [0.0, 0.62, 1.02, 0.35],
        [0.22, 0.68, 1.1, 0.36],
        [0.55, 0.66, 1.05, 0.35],
        [0.85, 0.56, 0.8, 0.2],
        [1.1, 0.5, 0.55, 0.03],
        [1.3, 0.4, 0.42, 0.0],
    ];
    mesh.sheet([12, 6], |uv| {
        let [height, half_width, half_length, forward] = RINGS[(uv.y * 6.0).round() as usize];
        let offset = around(uv.x * TAU) * vec3(half_width, 0.0, half_length) - forward * Vec3::Z;
        Point::new(
            limbs.side.leg().at(height) + offset,
            uv,
            Skin::Bdef1(limbs.ankle),
        )
    });
}

fn sock(design: &Design, height: f32) -> Colour {
    let stripe = |from, to| band(from, to, 0.02, height);
    match design.outfit {
        Outfit::PartyDress => design
            .skin
            .lerp(LINEN, stripe(0.0, 3.6))
            .lerp(design.dress, stripe(3.55, 3.72)),
        Outfit::Sailor => design
            .skin
            .lerp(LINEN, stripe(0.0, 5.2))
            .lerp(design.dress, stripe(4.9, 5.05) + stripe(4.62, 4.77)),
        Outfit::Pinafore => {
            let hoops = ramp(-0.15, 0.15, (height * 9.0).sin());
            design
                .skin
                .lerp(LINEN.lerp(design.ribbon, hoops), stripe(0.0, 4.0))
        }
    }
}

fn leather(design: &Design, at: Vec2) -> Colour {
    let at = Vec2::new(at.x.abs() - STANCE, at.y);
    let upper = match design.outfit {
        Outfit::PartyDress => design.shoes.lerp(
            LINEN,
            oval([0.0, 1.0], [0.38, 0.3], 0.1, at) * (1.0 - band(0.92, 1.08, 0.02, at.y)),
        ),
        Outfit::Sailor => design
            .shoes
            .lerp(GOLD, oval([0.0, 0.85], [0.22, 0.09], 0.2, at)),
        Outfit::Pinafore => design.shoes.lerp(
            GOLD,
            band(-0.22, 0.22, 0.03, at.x)
                * band(0.85, 1.9, 0.02, at.y)
                * ramp(0.2, 0.6, (at.y * 19.0).sin()),
        ),
    };
    upper
        .lerp(LINEN, 0.5 * oval([0.18, 0.56], [0.16, 0.06], 0.4, at))
        .lerp(LINEN * 0.93, ramp(0.22, 0.18, at.y))
}
