//! What one lane and eight lanes have in common, and how eight are stored.

use std::ops::{Add, BitAnd, BitOr, Div, Index, IndexMut, Mul, Neg, Not, Sub};

use bytemuck::{Pod, Zeroable};

pub const LANES: usize = 8;

/// Eight values in memory, whatever the instruction set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Block(pub [f32; LANES]);

impl Index<usize> for Block {
    type Output = f32;

    #[inline(always)]
    fn index(&self, lane: usize) -> &f32 {
        &self.0[lane]
    }
}

impl IndexMut<usize> for Block {
    #[inline(always)]
    fn index_mut(&mut self, lane: usize) -> &mut f32 {
        &mut self.0[lane]
    }
}

/// A truth value for each lane.
pub trait Mask: Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    /// Bit n is lane n.
    fn bits(self) -> u8;

    #[inline(always)]
    fn any(self) -> bool {
        self.bits() != 0
    }
}

/// The lanes whose bit is set, lowest first.
#[inline(always)]
pub fn lanes_in(mut bits: u8) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

/// One `f32`, or eight. Comparisons with NaN are false.
pub trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    type Mask: Mask;

    fn splat(value: f32) -> Self;
    fn sqrt(self) -> Self;
    fn abs(self) -> Self;
    /// Negated where the sign bit of `sign` is set.
    fn times_sign_of(self, sign: Self) -> Self;
    fn less(self, other: Self) -> Self::Mask;
    fn less_or_equal(self, other: Self) -> Self::Mask;
    fn equal(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;

    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0.0)
    }

    #[inline(always)]
    fn one() -> Self {
        Self::splat(1.0)
    }

    #[inline(always)]
    fn greater(self, other: Self) -> Self::Mask {
        other.less(self)
    }

    #[inline(always)]
    fn greater_or_equal(self, other: Self) -> Self::Mask {
        other.less_or_equal(self)
    }

    /// Zero where `mask` is false.
    #[inline(always)]
    fn only(self, mask: Self::Mask) -> Self {
        Self::select(mask, self, Self::zero())
    }

    /// The smaller; `bound` if they are equal or either is NaN.
    #[inline(always)]
    fn at_most(self, bound: Self) -> Self {
        Self::select(self.less(bound), self, bound)
    }

    /// The larger; `bound` if they are equal or either is NaN.
    #[inline(always)]
    fn at_least(self, bound: Self) -> Self {
        Self::select(self.greater(bound), self, bound)
    }

    /// NaN becomes `low`.
    #[inline(always)]
    fn within(self, low: Self, high: Self) -> Self {
        self.at_least(low).at_most(high)
    }

    /// The nearest whole number, ties to even, for magnitudes below 2²².
    #[inline(always)]
    fn nearest_whole(self) -> Self {
        let no_room_for_fractions = Self::splat(12_582_912.0);
        self + no_room_for_fractions - no_room_for_fractions
    }
}

/// Eight `f32` in registers.
pub trait Wide: Real {
    fn load(block: &Block) -> Self;
    fn store(self) -> Block;
    /// Four values of each of eight items become four wide values.
    fn from_rows(rows: [&[f32; 4]; LANES]) -> [Self; 4];
    fn to_rows(columns: [Self; 4]) -> [[f32; 4]; LANES];
}

impl Mask for bool {
    #[inline(always)]
    fn bits(self) -> u8 {
        self.into()
    }
}

impl Real for f32 {
    type Mask = bool;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        f32::sqrt(self)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        f32::abs(self)
    }

    #[inline(always)]
    fn times_sign_of(self, sign: Self) -> Self {
        f32::from_bits(self.to_bits() ^ (sign.to_bits() & 1 << 31))
    }

    #[inline(always)]
    fn less(self, other: Self) -> bool {
        self < other
    }

    #[inline(always)]
    fn less_or_equal(self, other: Self) -> bool {
        self <= other
    }

    #[inline(always)]
    fn equal(self, other: Self) -> bool {
        self == other
    }

    #[inline(always)]
    fn select(mask: bool, yes: Self, no: Self) -> Self {
        if mask { yes } else { no }
    }
}
