//! Eight lanes as a plain array, for a processor of any other kind.

use std::array::from_fn;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use crate::tables::{methods, operators};
use crate::{Block, LANES, Mask, Real, Wide};

#[derive(Clone, Copy)]
pub(crate) struct Portable([f32; LANES]);

/// All ones or all zeros in each lane.
#[derive(Clone, Copy)]
pub(crate) struct PortableMask([u32; LANES]);

macro_rules! each {
    ($operation:expr, $($value:expr),*) => {
        Self(from_fn(|lane| $operation($($value.0[lane]),*)))
    };
}

macro_rules! compare {
    ($test:expr, $a:expr, $b:expr) => {
        PortableMask(from_fn(|lane| {
            u32::from($test($a.0[lane], $b.0[lane])).wrapping_neg()
        }))
    };
}

operators! { Portable by each:
    Add add(other) f32::add,
    Sub sub(other) f32::sub,
    Mul mul(other) f32::mul,
    Div div(other) f32::div,
    Neg neg() f32::neg
}

operators! { PortableMask by each:
    BitAnd bitand(other) u32::bitand,
    BitOr bitor(other) u32::bitor,
    Not not() u32::not
}

impl Mask for PortableMask {
    #[inline(always)]
    fn bits(self) -> u8 {
        (0..LANES).fold(0, |bits, lane| bits | self.0[lane] as u8 & 1 << lane)
    }
}

impl Real for Portable {
    type Mask = PortableMask;

    methods! { Self by each:
        sqrt() f32::sqrt,
        abs() f32::abs,
        times_sign_of(sign) f32::times_sign_of
    }
    methods! { PortableMask by compare:
        less(other) f32::less,
        less_or_equal(other) f32::less_or_equal,
        equal(other) f32::equal
    }

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self([value; LANES])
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
