//! Rigid transforms, of one lane or eight.

use std::f32::consts::FRAC_PI_8;
use std::ops::Mul;

use troupe_lanes::{Block, Mat3, Quat, Real, Vec3, Wide, atan2, from_columns, sin_cos};

use crate::{TICK, TICKS_PER_SECOND};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Transform<T> {
    pub position: Vec3<T>,
    pub rotation: Quat<T>,
}

impl Transform<f32> {
    pub const IDENTITY: Self = Self {
        position: Vec3::new(0.0, 0.0, 0.0),
        rotation: Quat::new(0.0, 0.0, 0.0, 1.0),
    };
    /// No coordinate is larger, so that squares and products of them stay finite.
    pub const FARTHEST: f32 = 1e6;

    /// From a rig's position and its angles, which compose as Ry·Rx·Rz.
    pub fn placed(position: [f32; 3], angles: [f32; 3]) -> Self {
        let [(sx, cx), (sy, cy), (sz, cz)] = angles.map(|angle| sin_cos(angle * 0.5));
        let rotation =
            Quat::new(0.0, sy, 0.0, cy) * Quat::new(sx, 0.0, 0.0, cx) * Quat::new(0.0, 0.0, sz, cz);
        let position =
            position.map(|value| value.clamp(-0.1 * Self::FARTHEST, 0.1 * Self::FARTHEST));
        Self {
            position: position.into(),
            rotation: rotation.normalize(),
        }
    }
}

impl Transform<Block> {
    #[inline(always)]
    pub fn load<F: Wide>(&self) -> Transform<F> {
        Transform {
            position: self.position.load(),
            rotation: self.rotation.load(),
        }
    }

    pub fn lane(&self, lane: usize) -> Transform<f32> {
        Transform {
            position: self.position.lane(lane),
            rotation: self.rotation.lane(lane),
        }
    }

    pub fn set_lane(&mut self, lane: usize, value: Transform<f32>) {
        self.position.set_lane(lane, value.position);
        self.rotation.set_lane(lane, value.rotation);
    }
}

impl<F: Wide> Transform<F> {
    #[inline(always)]
    pub fn store(self) -> Transform<Block> {
        Transform {
            position: self.position.store(),
            rotation: self.rotation.store(),
        }
    }
}

impl<F: Real> Transform<F> {
    /// From the rows of a rigid affine matrix.
    #[inline(always)]
    pub fn from_rows([[xx, xy, xz, x], [yx, yy, yz, y], [zx, zy, zz, z]]: [[F; 4]; 3]) -> Self {
        // Each candidate is the rotation times one of its own components. Take a large one.
        let one = F::one();
        let (sums, differences) = (
            Vec3::new(yz + zy, xz + zx, xy + yx),
            Vec3::new(zy - yz, xz - zx, yx - xy),
        );
        let by_x = Quat::new(one + xx - yy - zz, sums.z, sums.y, differences.x);
        let by_y = Quat::new(sums.z, one - xx + yy - zz, sums.x, differences.y);
        let by_z = Quat::new(sums.y, sums.x, one - xx - yy + zz, differences.z);
        let by_w = Quat::from_parts(differences, one + xx + yy + zz);
        let rotation = Quat::select(
            zz.less(F::zero()),
            Quat::select(xx.greater(yy), by_x, by_y),
            Quat::select(xx.less(-yy), by_z, by_w),
        );
        Self {
            position: Vec3::new(x, y, z),
            rotation: rotation.normalize(),
        }
    }

    #[inline(always)]
    pub fn to_rows(self) -> [[F; 4]; 3] {
        let Mat3 { x, y, z } = self.rotation.to_matrix();
        from_columns([x, y, z, self.position])
    }

    #[inline(always)]
    pub fn select(mask: F::Mask, yes: Self, no: Self) -> Self {
        Self {
            position: Vec3::select(mask, yes.position, no.position),
            rotation: Quat::select(mask, yes.rotation, no.rotation),
        }
    }

    #[inline(always)]
    pub fn apply(self, point: Vec3<F>) -> Vec3<F> {
        self.position + self.rotation.rotate(point)
    }

    #[inline(always)]
    pub fn to_local(self, point: Vec3<F>) -> Vec3<F> {
        self.rotation.conjugate().rotate(point - self.position)
    }

    #[inline(always)]
    pub fn inverse(self) -> Self {
        let rotation = self.rotation.conjugate();
        Self {
            position: -rotation.rotate(self.position),
            rotation,
        }
    }

    /// Finite, within range, and with a rotation of about unit length.
    #[inline(always)]
    pub fn is_sound(self) -> F::Mask {
        let farthest = F::splat(Transform::FARTHEST);
        self.position.dot(self.position).less(farthest * farthest)
            & (self.rotation.dot(self.rotation) - F::one())
                .abs()
                .less(F::splat(0.5))
    }

    /// One tick later. The turn flattens out beyond 45° a tick, as Bullet's does.
    #[inline(always)]
    pub fn advanced(self, velocity: Vec3<F>, spin: Vec3<F>) -> Self {
        let half_turn = spin * F::splat(0.5 * TICK);
        let square = half_turn
            .dot(half_turn)
            .at_most(F::splat(FRAC_PI_8 * FRAC_PI_8));
        let sinc = F::one() + square * (F::splat(-1.0 / 6.0) + square * F::splat(1.0 / 120.0));
        let cos = F::one() + square * (F::splat(-0.5) + square * F::splat(1.0 / 24.0));
        Self {
            position: self.position + velocity * F::splat(TICK),
            rotation: (Quat::from_parts(half_turn * sinc, cos) * self.rotation).normalize(),
        }
    }

    /// The velocity and the spin that lead to `goal` in one tick.
    #[inline(always)]
    pub fn rates_to(self, goal: Self) -> (Vec3<F>, Vec3<F>) {
        let turn = goal.rotation * self.rotation.conjugate();
        let sine = turn.vector().length();
        let per_sine = atan2(sine, turn.w.abs()) / sine.at_least(F::splat(1e-12));
        (
            (goal.position - self.position) * F::splat(TICKS_PER_SECOND),
            turn.vector() * (per_sine * F::splat(2.0 * TICKS_PER_SECOND)).times_sign_of(turn.w),
        )
    }
}

impl<F: Real> Mul for Transform<F> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, inner: Self) -> Self {
        Self {
            position: self.apply(inner.position),
            rotation: self.rotation * inner.rotation,
        }
    }
}
