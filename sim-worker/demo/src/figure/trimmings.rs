//! Bows and ruffles.

use std::f32::consts::TAU;

use glam::{Quat, Vec3, vec2, vec3};

use super::skeleton::Side;
use crate::mesh::{Axis, Mesh, Point, around, spline};
use crate::pmx::Skin;

/// A bow that faces −Z before `turn`. Each loop is `size` long, each end `ends` times that.
pub(super) fn bow(mesh: &mut Mesh, knot: Vec3, turn: Quat, size: f32, ends: f32, bone: i32) {
    let skin = |_| Skin::Bdef1(bone);
    let facing = turn * Vec3::NEG_Z;
    mesh.ball(
        knot + facing * 0.06 * size,
        vec3(0.2, 0.23, 0.2) * size,
        turn,
        6,
        bone,
    );
    for side in Side::BOTH {
        let place = |offset: Vec3| knot + turn * side.of(offset) * size;
        let knots = [
            Vec3::ZERO,
            vec3(0.62, 0.1, 0.0),
            vec3(0.98, 0.16, 0.03),
            vec3(1.06, 0.18, 0.05),
        ]
        .map(place);
        let widths = [0.1, 0.38, 0.4, 0.0].map(Vec3::splat);
        mesh.strand(
            [6, 5],
            &knots,
            facing,
            |t| vec2(1.0, 0.45) * size * spline(&widths, t).x,
            skin,
        );
        if ends > 0.0 {
            let knots = [
                Vec3::ZERO,
                vec3(0.28, -0.5, -0.04) * ends,
                vec3(0.52, -0.95, -0.06) * ends,
            ]
            .map(place);
            let widths = [0.06, 0.17, 0.24, 0.0].map(Vec3::splat);
            mesh.strand(
                [4, 3],
                &knots,
                facing,
                |t| vec2(1.0, 0.3) * size * spline(&widths, t).x,
                skin,
            );
        }
    }
}

/// A wavy ring between two of a lathe's (distance, radius) pairs.
pub(super) fn ruffle(mesh: &mut Mesh, axis: Axis, [from, to]: [[f32; 2]; 2], skin: Skin) {
    const WAVES: usize = 6;
    let turn = Quat::from_rotation_arc(Vec3::Y, axis.direction);
    mesh.sheet([4 * WAVES, 1], |uv| {
        let [distance, radius] = if uv.y == 0.0 { from } else { to };
        let wave = 1.0 + 0.07 * uv.y * (uv.x * WAVES as f32 * TAU).cos();
        Point::new(
            axis.at(distance) + turn * around(uv.x * TAU) * radius * wave,
            uv,
            skin,
        )
    });
}
