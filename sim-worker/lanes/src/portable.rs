//! Eight lanes as a plain array, for a processor of any other kind.

use std::array::from_fn;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use crate::{Block, LANES, Mask, Real, Wide};

#[derive(Clone, Copy)]
pub(crate) struct Portable([f32; LANES]);

/// All ones or all zeros in each lane.
#[derive(Clone, Copy)]
pub(crate) struct PortableMask([u32; LANES]);

macro_rules! operators {
    ($type:ident: $($trait:ident $method:ident),*) => {$(
        impl $trait for $type {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(from_fn(|lane| self.0[lane].$method(other.0[lane])))
            }
        }
    )*};
}

macro_rules! comparisons {
    ($($method:ident),*) => {$(
        #[inline(always)]
        fn $method(self, other: Self) -> PortableMask {
            PortableMask(from_fn(|lane| u32::from(self.0[lane].$method(other.0[lane])).wrapping_neg()))
        }
    )*};
}

operators!(Portable: Add add, Sub sub, Mul mul, Div div);
operators!(PortableMask: BitAnd bitand, BitOr bitor);

impl Neg for Portable {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(from_fn(|lane| -self.0[lane]))
    }
}

impl Not for PortableMask {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(from_fn(|lane| !self.0[lane]))
    }
}

impl Mask for PortableMask {
    #[inline(always)]
    fn bits(self) -> u8 {
        (0..LANES).fold(0, |bits, lane| bits | self.0[lane] as u8 & 1 << lane)
    }
}

impl Real for Portable {
    type Mask = PortableMask;

    comparisons!(less, less_or_equal, equal);

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(from_fn(|lane| self.0[lane].sqrt()))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(from_fn(|lane| self.0[lane].abs()))
    }

    #[inline(always)]
    fn times_sign_of(self, sign: Self) -> Self {
        Self(from_fn(|lane| self.0[lane].times_sign_of(sign.0[lane])))
    }

    #[inline(always)]
    fn select(PortableMask(mask): PortableMask, yes: Self, no: Self) -> Self {
        Self(from_fn(|lane| {
            f32::from_bits(yes.0[lane].to_bits() & mask[lane] | no.0[lane].to_bits() & !mask[lane])
        }))
    }
}

impl Wide for Portable {
    #[inline(always)]
    fn load(block: &Block) -> Self {
        Self(block.0)
    }

    #[inline(always)]
    fn store(self) -> Block {
        Block(self.0)
    }

    #[inline(always)]
    fn from_rows(rows: [&[f32; 4]; LANES]) -> [Self; 4] {
        from_fn(|column| Self(from_fn(|lane| rows[lane][column])))
    }

    #[inline(always)]
    fn to_rows(columns: [Self; 4]) -> [[f32; 4]; LANES] {
        from_fn(|lane| from_fn(|column| columns[column].0[lane]))
    }
}
