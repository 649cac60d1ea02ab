//! The shell about the head, and the shape of a lock that lies on it.

use std::f32::consts::FRAC_PI_2;

use glam::{Vec2, Vec3, vec3};

use crate::figure::skeleton::HEAD_CENTRE;
use crate::mesh::around;
use crate::paint::ramp;

const SHELL: Vec3 = vec3(3.68, 3.65, 3.35);

/// A point of the shell. `fall` runs from 0 at the crown to 1 at ear height, and on
/// down; below the ears the hair curls in by `curl`.
pub(super) fn shell(angle: f32, fall: f32, curl: f32, lift: f32) -> Vec3 {
    let (reach, rise) = (fall.min(1.0) * FRAC_PI_2).sin_cos();
    let drop = (fall - 1.0).max(0.0) * 5.0;
    let reach = reach - curl * ramp(0.0, 4.5, drop);
    HEAD_CENTRE + (around(angle) * reach + Vec3::Y * rise) * (SHELL + lift) - Vec3::Y * drop
}

/// Angles are degrees from the front towards the figure's left.
#[derive(Clone, Copy)]
pub(super) struct Lock {
    pub(super) angle: f32,
    pub(super) half_width: f32,
    /// The `fall` of its tip.
    pub(super) length: f32,
    /// How far the tip is swept round.
    pub(super) sweep: f32,
    /// How much `fall` it takes to come to a point.
    pub(super) taper: f32,
    pub(super) curl: f32,
    /// Sets it over its neighbours.
    pub(super) lift: f32,
}

impl Lock {
    pub(super) fn bang(angle: f32, half_width: f32, length: f32, sweep: f32) -> Self {
        Self {
            angle,
            half_width,
            length,
            sweep,
            taper: 0.42,
            curl: 0.3,
            lift: 0.06 - 0.001 * angle.abs(),
        }
    }

    pub(super) fn back(angle: f32, length: f32, curl: f32) -> Self {
        Self {
            angle,
            half_width: 17.0,
            length,
            sweep: 0.0,
            taper: 0.4,
            curl,
            lift: 0.0,
        }
    }

    /// `across` is the place on its lens-shaped section, as a direction.
    pub(super) fn point(&self, fall: f32, across: Vec2) -> Vec3 {
        let spent = (1.0 - (self.length - fall) / self.taper).max(0.0);
        let width = 1.0 - spent.powf(2.4);
        let angle = self.angle
            + self.sweep * (fall / self.length).powi(3)
            + self.half_width * width * across.x;
        let thickness = 0.2 * width * ramp(0.0, 0.45, fall);
        shell(
            angle.to_radians(),
            fall,
            self.curl,
            self.lift + thickness * across.y,
        )
    }
}
