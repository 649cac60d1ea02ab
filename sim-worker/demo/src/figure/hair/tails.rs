//! Hair that leaves the head: a cowlick, twin tails, buns and braids.

use std::f32::consts::PI;

use glam::{Quat, Vec2, Vec3, vec2, vec3};

use super::Hair;
use crate::figure::dynamics::{Group, Swing};
use crate::figure::skeleton::{HEAD_CENTRE, Side};
use crate::figure::trimmings;
use crate::mesh::{Axis, spline};
use crate::pmx::Skin;

pub(super) fn cowlick(hair: &mut Hair) {
    let knots = [
        vec3(0.0, 3.4, -0.7),
        vec3(0.0, 4.5, -0.9),
        vec3(0.7, 5.2, -1.1),
        vec3(1.6, 4.9, -1.2),
    ]
    .map(|knot| HEAD_CENTRE + knot);
    let swing = Swing {
        group: Group::Wisps,
        from: 0.15,
        links: 1,
        radius: 0.1,
        limit: 20.0,
        spring: 500.0,
    };
    let chain = hair.chain("アホ毛", swing, |t| spline(&knots, t));
    let girth = |t: f32| vec2(0.2, 0.1) * (0.25 * (1.0 - t) + (t * PI).sin());
    hair.tails
        .strand([4, 12], &knots, Vec3::NEG_Z, girth, |t| chain.skin(t));
}

pub(super) fn twin_tail(hair: &mut Hair, side: Side) {
    let place = |knots: [[f32; 3]; 6]| knots.map(|knot| HEAD_CENTRE + side.of(knot.into()));
    let main = place([
        [2.7, 2.2, 0.9],
        [4.5, 2.0, 1.3],
        [5.4, 0.0, 1.6],
        [5.2, -2.4, 1.8],
        [4.7, -4.7, 1.8],
        [5.5, -6.8, 1.6],
    ]);
    let outer = place([
        [2.7, 2.3, 0.8],
        [4.7, 2.2, 1.0],
        [5.8, 0.5, 1.1],
        [6.0, -1.4, 1.2],
        [6.0, -3.2, 1.2],
        [6.8, -4.6, 1.1],
    ]);
    let inner = place([
        [2.7, 2.0, 0.8],
        [4.2, 1.7, 0.7],
        [4.8, 0.0, 0.7],
        [4.7, -2.2, 0.9],
        [4.3, -4.0, 1.1],
        [3.7, -5.5, 1.2],
    ]);
    let swing = Swing {
        group: Group::Hair,
        from: 0.27,
        links: 4,
        radius: 0.7,
        limit: 35.0,
        spring: 70.0,
    };
    let chain = hair.chain(&side.name("髪"), swing, |t| spline(&main, t));
    for (knots, radius, sides, reach) in [
        (main, 1.15, 8, 1.0),
        (outer, 0.62, 5, 0.82),
        (inner, 0.6, 5, 0.9),
    ] {
        let girth = |t: f32| {
            Vec2::splat(radius * (0.2 * (1.0 - t) + (t * PI).sin().max(0.0) * (1.1 - 0.4 * t)))
        };
        hair.tails
            .strand([sides, 15], &knots, Vec3::NEG_Z, girth, |t| {
                chain.skin(t * reach)
            });
    }
    let turn =
        Quat::from_rotation_y(-0.35 * side.sign()) * Quat::from_rotation_z(-0.75 * side.sign());
    let knot = HEAD_CENTRE + side.of(vec3(3.25, 2.45, -0.2));
    trimmings::bow(
        &mut hair.figure.ribbons,
        knot,
        turn,
        1.55,
        0.0,
        hair.figure.bones.head,
    );
}

pub(super) fn bun_and_braid(hair: &mut Hair, side: Side) {
    let head = hair.figure.bones.head;
    let tilt = Quat::from_rotation_z(-0.72 * side.sign());
    let axis = Axis {
        origin: HEAD_CENTRE + 0.3 * Vec3::Z,
        direction: tilt * Vec3::Y,
    };
    hair.tails
        .ball(axis.at(4.45), vec3(1.35, 1.2, 1.35), tilt, 15, head);
    let band = [[3.4, 1.1], [3.6, 1.36], [3.85, 1.36], [4.0, 1.1]];
    hair.figure
        .ribbons
        .lathe(axis, 15, &band, |_| Skin::Bdef1(head));

    let knots = [
        [2.6, -1.0, 1.2],
        [3.3, -2.6, 1.5],
        [3.5, -4.4, 1.6],
        [3.55, -6.1, 1.6],
        [3.6, -7.8, 1.6],
    ]
    .map(|knot| HEAD_CENTRE + side.of(knot.into()));
    let swing = Swing {
        group: Group::Hair,
        from: 0.22,
        links: 4,
        radius: 0.45,
        limit: 40.0,
        spring: 30.0,
    };
    let chain = hair.chain(&side.name("髪"), swing, |t| spline(&knots, t));
    const TIE: f32 = 0.75;
    for plait in 0..7 {
        let t = 0.14 + 0.09 * plait as f32;
        let lean = if plait % 2 == 0 { 1.0 } else { -1.0 };
        let centre = spline(&knots, t) + 0.2 * lean * Vec3::X;
        let axis = Axis {
            origin: centre,
            direction: Quat::from_rotation_z(-0.5 * lean) * Vec3::Y,
        };
        let size = 1.05 - 0.5 * t;
        let profile = [
            [0.95, 0.0],
            [0.6, 0.5],
            [0.0, 0.68],
            [-0.6, 0.48],
            [-0.95, 0.0],
        ]
        .map(|ring| ring.map(|length| length * size));
        hair.tails.lathe(axis, 6, &profile, |_| chain.skin(t));
    }
    let tie = Axis {
        origin: spline(&knots, TIE),
        direction: Vec3::NEG_Y,
    };
    let tuft = [
        [0.0, 0.2],
        [0.45, 0.5],
        [0.9, 0.52],
        [1.35, 0.3],
        [1.75, 0.0],
    ];
    hair.tails
        .lathe(tie, 7, &tuft, |distance| chain.skin(TIE + distance / 7.0));
    hair.figure.ribbons.lathe(
        tie,
        7,
        &[[-0.25, 0.2], [-0.12, 0.45], [0.12, 0.45], [0.25, 0.2]],
        |_| chain.skin(TIE),
    );
}
