//! Rotations and rigid transforms.

use glam::{Vec4, Vec4Swizzles};
use troupe_lanes::{Real, acos, atan2, sin_cos};
use troupe_protocol::BoneMatrix;

pub(crate) type Vec3 = troupe_lanes::Vec3<f32>;
pub(crate) type Quat = troupe_lanes::Quat<f32>;

pub(crate) const NO_TURN: Quat = Quat::new(0.0, 0.0, 0.0, 1.0);

/// A turn, then a move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Transform {
    pub rotation: Quat,
    pub translation: Vec3,
}

impl Transform {
    pub const REST: Self = Self {
        rotation: NO_TURN,
        translation: Vec3::new(0.0, 0.0, 0.0),
    };

    /// `weight` is from 0 to 1.
    #[inline]
    pub fn mix(self, other: Self, weight: f32) -> Self {
        Self {
            rotation: mix_rotations(self.rotation, other.rotation, weight),
            translation: self.translation + (other.translation - self.translation) * weight,
        }
    }

    /// `self`, then `outer`.
    #[inline]
    pub fn within(self, outer: Self) -> Self {
        Self {
            rotation: outer.rotation * self.rotation,
            translation: outer.translation + outer.rotation.rotate(self.translation),
        }
    }

    /// `self`, then `parent`.
    #[inline(always)]
    pub fn under(self, parent: &BoneMatrix) -> BoneMatrix {
        // Lane by lane, glam's bits are the same on every machine. Its sums across lanes are not.
        let (q, t) = (Vec4::from(self.rotation.to_array()), self.translation);
        if q == Vec4::W {
            let [x, y, z] = [Vec4::X, Vec4::Y, Vec4::Z];
            return product(parent, [x.with_w(t.x), y.with_w(t.y), z.with_w(t.z)]);
        }
        let twice = q + q;
        let row = |fixed: [f32; 4], a: Vec4, a_signs: [f32; 4], b: Vec4, b_signs: [f32; 4]| {
            Vec4::from(fixed) + (a * Vec4::from(a_signs) + b * Vec4::from(b_signs))
        };
        let x = row(
            [1.0, 0.0, 0.0, t.x],
            q.yxxw() * twice.yyzw(),
            [-1.0, 1.0, 1.0, 0.0],
            q.zwww() * twice.zzyw(),
            [-1.0, -1.0, 1.0, 0.0],
        );
        let y = row(
            [0.0, 1.0, 0.0, t.y],
            q.xxyw() * twice.yxzw(),
            [1.0, -1.0, 1.0, 0.0],
            q.wzww() * twice.zzxw(),
            [1.0, -1.0, -1.0, 0.0],
        );
        let z = row(
            [0.0, 0.0, 1.0, t.z],
            q.xyxw() * twice.zzxw(),
            [1.0, 1.0, -1.0, 0.0],
            q.wwyw() * twice.yxyw(),
            [-1.0, 1.0, -1.0, 0.0],
        );
        product(parent, [x, y, z])
    }
}

#[inline(always)]
fn product(outer: &BoneMatrix, [x, y, z]: [Vec4; 3]) -> BoneMatrix {
    let row = |p: [f32; 4]| {
        let p = Vec4::from(p);
        ((p.xxxx() * x + p.yyyy() * y) + (p.zzzz() * z + p * Vec4::W)).to_array()
    };
    [row(outer[0]), row(outer[1]), row(outer[2])]
}

pub(crate) fn lerp(from: f32, to: f32, weight: f32) -> f32 {
    from + (to - from) * weight
}

/// The short way, for a `weight` from 0 to 1.
#[inline]
pub(crate) fn mix_rotations(from: Quat, to: Quat, weight: f32) -> Quat {
    let to = near_side(to, from);
    if from == to {
        from
    } else {
        slerp(from, to, arc(from, to), weight)
    }
}

/// A file's rotation at length 1. One with no length is no turn.
#[inline]
pub(crate) fn unit(rotation: [f32; 4]) -> Quat {
    let rotation = Quat::from(rotation);
    if rotation.dot(rotation).is_normal() {
        rotation.normalize()
    } else {
        NO_TURN
    }
}

/// Of the two quaternions of `rotation`, the one nearer to `other`.
#[inline]
pub(crate) fn near_side(rotation: Quat, other: Quat) -> Quat {
    if rotation.dot(other) < 0.0 {
        -rotation
    } else {
        rotation
    }
}

/// The angle between two quaternions on the same side.
#[inline(always)]
pub(crate) fn arc<F: Real>(from: troupe_lanes::Quat<F>, to: troupe_lanes::Quat<F>) -> F {
    acos(from.dot(to).at_most(F::one()))
}

/// For a `weight` from 0 to 1 and the [`arc`] between the two.
#[inline(always)]
pub(crate) fn slerp<F: Real>(
    from: troupe_lanes::Quat<F>,
    to: troupe_lanes::Quat<F>,
    arc: F,
    weight: F,
) -> troupe_lanes::Quat<F> {
    let (rest, whole) = (F::one() - weight, sinc(arc));
    from * (rest * sinc(rest * arc) / whole) + to * (weight * sinc(weight * arc) / whole)
}

/// sin(x)/x, up to a quarter turn.
#[inline(always)]
fn sinc<F: Real>(x: F) -> F {
    let square = x * x;
    let mut sum = F::one();
    for divisor in [110.0, 72.0, 42.0, 20.0, 6.0] {
        sum = F::one() - square * F::splat(1.0 / divisor) * sum;
    }
    sum
}

/// The short way to `rotation`, taken `ratio` times; any ratio will do.
pub(crate) fn power(rotation: Quat, ratio: f32) -> Quat {
    if ratio == 1.0 {
        return rotation;
    }
    if ratio == -1.0 {
        return rotation.conjugate();
    }
    let rotation = near_side(rotation, NO_TURN);
    let sine = rotation.vector().length();
    if sine < 1e-12 {
        return NO_TURN;
    }
    let (sin, cos) = sin_cos(atan2(sine, rotation.w) * ratio);
    Quat::from_parts(rotation.vector() * (sin / sine), cos)
}

/// From 0 to 1, with a gentle start and end.
pub(crate) fn smooth(share: f32) -> f32 {
    let share = share.within(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

#[inline]
pub(crate) fn position(matrix: &BoneMatrix) -> Vec3 {
    Vec3::new(matrix[0][3], matrix[1][3], matrix[2][3])
}

/// A model-space direction in the axes of `matrix`.
#[inline]
pub(crate) fn into_axes(matrix: &BoneMatrix, direction: Vec3) -> Vec3 {
    let [x, y, z] = matrix.map(|[x, y, z, _]| Vec3::new(x, y, z));
    x * direction.x + y * direction.y + z * direction.z
}

pub(crate) fn rotation_of(m: &BoneMatrix) -> Quat {
    let (xx, yy, zz) = (m[0][0], m[1][1], m[2][2]);
    let (xy, xz, yz) = (m[1][0] + m[0][1], m[0][2] + m[2][0], m[2][1] + m[1][2]);
    let (xw, yw, zw) = (m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1]);
    // Each row is the quaternion times one of its components; the largest is the most exact.
    let scaled = if xx + yy + zz > 0.0 {
        [xw, yw, zw, 1.0 + xx + yy + zz]
    } else if xx > yy && xx > zz {
        [1.0 + xx - yy - zz, xy, xz, xw]
    } else if yy > zz {
        [xy, 1.0 - xx + yy - zz, yz, yw]
    } else {
        [xz, yz, 1.0 - xx - yy + zz, zw]
    };
    unit(scaled)
}
