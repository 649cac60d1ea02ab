//! Vectors, quaternions and matrices of one lane (`f32`), of eight (`F`), or in memory (`Block`).

use std::ops::{Add, Mul, Neg, Sub};

use crate::{Block, Real, Wide};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vec3<T> {
    pub x: T,
    pub y: T,
    pub z: T,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Quat<T> {
    pub x: T,
    pub y: T,
    pub z: T,
    pub w: T,
}

/// Three columns.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mat3<T> {
    pub x: Vec3<T>,
    pub y: Vec3<T>,
    pub z: Vec3<T>,
}

macro_rules! componentwise {
    ($type:ident $count:literal: $first:ident $($rest:ident)*) => {
        componentwise!(@ $type $count: $first $($rest)*);

        impl<F: Real> $type<F> {
            #[inline(always)]
            pub fn dot(self, other: Self) -> F {
                self.$first * other.$first $(+ self.$rest * other.$rest)*
            }
        }
    };
    (@ $type:ident $count:literal: $($field:ident)*) => {
        impl<T> $type<T> {
            #[inline(always)]
            pub const fn new($($field: T),*) -> Self {
                Self { $($field),* }
            }

            #[inline(always)]
            pub fn to_array(self) -> [T; $count] {
                [$(self.$field),*]
            }
        }

        impl<T> From<[T; $count]> for $type<T> {
            #[inline(always)]
            fn from([$($field),*]: [T; $count]) -> Self {
                Self { $($field),* }
            }
        }

        impl $type<Block> {
            #[inline(always)]
            pub fn load<F: Wide>(&self) -> $type<F> {
                $type { $($field: F::load(&self.$field)),* }
            }

            #[inline(always)]
            pub fn lane(&self, lane: usize) -> $type<f32> {
                $type { $($field: self.$field[lane]),* }
            }

            #[inline(always)]
            pub fn set_lane(&mut self, lane: usize, value: impl Into<$type<f32>>) {
                let value = value.into();
                $(self.$field[lane] = value.$field;)*
            }
        }

        impl<F: Wide> $type<F> {
            #[inline(always)]
            pub fn store(self) -> $type<Block> {
                $type { $($field: self.$field.store()),* }
            }
        }

        impl<F: Real> $type<F> {
            #[inline(always)]
            pub fn splat(value: impl Into<$type<f32>>) -> Self {
                let value = value.into();
                Self { $($field: F::splat(value.$field)),* }
            }

            #[inline(always)]
            pub fn select(mask: F::Mask, yes: Self, no: Self) -> Self {
                Self { $($field: F::select(mask, yes.$field, no.$field)),* }
            }

            /// Zero where `mask` is false.
            #[inline(always)]
            pub fn only(self, mask: F::Mask) -> Self {
                Self { $($field: self.$field.only(mask)),* }
            }

            #[inline(always)]
            pub fn length(self) -> F {
                self.dot(self).sqrt()
            }

            /// Zero stays zero.
            #[inline(always)]
            pub fn normalize(self) -> Self {
                self * (F::one() / self.length().at_least(F::splat(1e-18)))
            }
        }

        impl<F: Real> Add for $type<F> {
            type Output = Self;

            #[inline(always)]
            fn add(self, other: Self) -> Self {
                Self { $($field: self.$field + other.$field),* }
            }
        }

        impl<F: Real> Sub for $type<F> {
            type Output = Self;

            #[inline(always)]
            fn sub(self, other: Self) -> Self {
                Self { $($field: self.$field - other.$field),* }
            }
        }

        impl<F: Real> Neg for $type<F> {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                Self { $($field: -self.$field),* }
            }
        }

        impl<F: Real> Mul<F> for $type<F> {
            type Output = Self;

            #[inline(always)]
            fn mul(self, factor: F) -> Self {
                Self { $($field: self.$field * factor),* }
            }
        }
    };
}

componentwise!(Vec3 3: x y z);
componentwise!(Quat 4: x y z w);

impl<F: Real> Vec3<F> {
    #[inline(always)]
    pub fn zero() -> Self {
        Self::splat([0.0; 3])
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    /// Component by component.
    #[inline(always)]
    pub fn scale(self, other: Self) -> Self {
        Self::new(self.x * other.x, self.y * other.y, self.z * other.z)
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self::new(self.x.abs(), self.y.abs(), self.z.abs())
    }
}

impl<F: Real> Quat<F> {
    #[inline(always)]
    pub fn identity() -> Self {
        Self::splat([0.0, 0.0, 0.0, 1.0])
    }

    #[inline(always)]
    pub fn from_parts(vector: Vec3<F>, w: F) -> Self {
        Self::new(vector.x, vector.y, vector.z, w)
    }

    #[inline(always)]
    pub fn vector(self) -> Vec3<F> {
        Vec3::new(self.x, self.y, self.z)
    }

    #[inline(always)]
    pub fn conjugate(self) -> Self {
        Self::from_parts(-self.vector(), self.w)
    }

    #[inline(always)]
    pub fn rotate(self, point: Vec3<F>) -> Vec3<F> {
        let half = self.vector().cross(point);
        let twice = half + half;
        point + twice * self.w + self.vector().cross(twice)
    }

    #[inline(always)]
    pub fn to_matrix(self) -> Mat3<F> {
        let Self { x, y, z, w } = self;
        let (x2, y2, z2) = (x + x, y + y, z + z);
        let (xx, yy, zz) = (x * x2, y * y2, z * z2);
        let (xy, xz, yz) = (x * y2, x * z2, y * z2);
        let (wx, wy, wz) = (w * x2, w * y2, w * z2);
        Mat3 {
            x: Vec3::new(F::one() - (yy + zz), xy + wz, xz - wy),
            y: Vec3::new(xy - wz, F::one() - (xx + zz), yz + wx),
            z: Vec3::new(xz + wy, yz - wx, F::one() - (xx + yy)),
        }
    }
}

impl<F: Real> Mul for Quat<F> {
    type Output = Self;

    /// The turn `other`, then the turn `self`.
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let (a, b) = (self.vector(), other.vector());
        Self::from_parts(
            b * self.w + a * other.w + a.cross(b),
            self.w * other.w - a.dot(b),
        )
    }
}

impl<F: Real> Mat3<F> {
    #[inline(always)]
    pub fn apply(&self, vector: Vec3<F>) -> Vec3<F> {
        self.x * vector.x + self.y * vector.y + self.z * vector.z
    }

    /// For a rotation, the inverse of [`apply`](Self::apply).
    #[inline(always)]
    pub fn apply_transposed(&self, vector: Vec3<F>) -> Vec3<F> {
        Vec3::new(self.x.dot(vector), self.y.dot(vector), self.z.dot(vector))
    }
}

impl Quat<f32> {
    /// The shortest turn from one direction to another. There is none if either has no length.
    pub fn between(from: Vec3<f32>, to: Vec3<f32>) -> Self {
        let lengths = (from.dot(from) * to.dot(to)).sqrt();
        let w = lengths + from.dot(to);
        if !lengths.is_normal() {
            Self::identity()
        } else if w > lengths * 1e-6 {
            Self::from_parts(from.cross(to) * (1.0 / lengths), w / lengths).normalize()
        } else if from.x.abs() > from.z.abs() {
            Self::new(-from.y, from.x, 0.0, 0.0).normalize()
        } else {
            Self::new(0.0, -from.z, from.y, 0.0).normalize()
        }
    }
}

/// The three axes and the origin of an affine matrix that is given by its rows.
#[inline(always)]
pub fn columns<T: Copy>([x, y, z]: &[[T; 4]; 3]) -> [Vec3<T>; 4] {
    [
        Vec3::new(x[0], y[0], z[0]),
        Vec3::new(x[1], y[1], z[1]),
        Vec3::new(x[2], y[2], z[2]),
        Vec3::new(x[3], y[3], z[3]),
    ]
}

/// The inverse of [`columns`].
#[inline(always)]
pub fn from_columns<T: Copy>([x, y, z, origin]: [Vec3<T>; 4]) -> [[T; 4]; 3] {
    [
        [x.x, y.x, z.x, origin.x],
        [x.y, y.y, z.y, origin.y],
        [x.z, y.z, z.z, origin.z],
    ]
}
