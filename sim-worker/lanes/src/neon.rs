//! Eight lanes as two NEON registers.

#![allow(unsafe_code)]

use std::arch::aarch64::*;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use bytemuck::cast;

use crate::tables::{methods, operators};
use crate::{Block, LANES, Mask, Real, Wide};

#[derive(Clone, Copy)]
pub(crate) struct Neon([float32x4_t; 2]);

/// All ones or all zeros in each lane.
#[derive(Clone, Copy)]
pub(crate) struct NeonMask([uint32x4_t; 2]);

macro_rules! intrinsics {
    ($call:expr) => {
        // SAFETY: the intrinsics work on registers alone, and every AArch64 has them.
        unsafe { $call }
    };
}

macro_rules! halves {
    ($intrinsic:expr, $($value:expr),*) => {
        intrinsics!([$intrinsic($($value.0[0]),*), $intrinsic($($value.0[1]),*)])
    };
}

macro_rules! neon {
    ($($call:tt)*) => { Neon(halves!($($call)*)) };
}

macro_rules! mask {
    ($($call:tt)*) => { NeonMask(halves!($($call)*)) };
}

operators! { Neon by neon:
    Add add(other) vaddq_f32,
    Sub sub(other) vsubq_f32,
    Mul mul(other) vmulq_f32,
    Div div(other) vdivq_f32,
    Neg neg() vnegq_f32
}

operators! { NeonMask by mask:
    BitAnd bitand(other) vandq_u32,
    BitOr bitor(other) vorrq_u32,
    Not not() vmvnq_u32
}

impl Mask for NeonMask {
    #[inline(always)]
    fn bits(self) -> u8 {
        let [low, high] = (self & Self(cast([1_u32, 2, 4, 8, 16, 32, 64, 128]))).0;
        intrinsics!(vaddvq_u32(vorrq_u32(low, high))) as u8
    }
}

/// `at_most` and `at_least` stay selections, since NEON's minimum treats NaN and −0 otherwise.
impl Real for Neon {
    type Mask = NeonMask;

    methods!(Self by neon: sqrt() vsqrtq_f32, abs() vabsq_f32);
    methods! { NeonMask by mask:
        less(other) vcltq_f32,
        less_or_equal(other) vcleq_f32,
        equal(other) vceqq_f32
    }

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(cast([value; LANES]))
    }

    #[inline(always)]
    fn times_sign_of(self, sign: Self) -> Self {
        let sign = NeonMask(cast(sign.0)) & NeonMask(cast([-0.0_f32; LANES]));
        let own = NeonMask(cast(self.0));
        Self(cast(halves!(veorq_u32, own, sign)))
    }

    #[inline(always)]
    fn select(mask: NeonMask, yes: Self, no: Self) -> Self {
        neon!(vbslq_f32, mask, yes, no)
    }
}

#[inline(always)]
fn transpose([a, b, c, d]: [Neon; 4]) -> [Neon; 4] {
    let (ac_low, ac_high) = (neon!(vzip1q_f32, a, c), neon!(vzip2q_f32, a, c));
    let (bd_low, bd_high) = (neon!(vzip1q_f32, b, d), neon!(vzip2q_f32, b, d));
    [
        neon!(vzip1q_f32, ac_low, bd_low),
        neon!(vzip2q_f32, ac_low, bd_low),
        neon!(vzip1q_f32, ac_high, bd_high),
        neon!(vzip2q_f32, ac_high, bd_high),
    ]
}

impl Wide for Neon {
    #[inline(always)]
    fn load(block: &Block) -> Self {
        Self(cast(block.0))
    }

    #[inline(always)]
    fn store(self) -> Block {
        Block(cast(self.0))
    }

    #[inline(always)]
    fn from_rows([a, b, c, d, e, f, g, h]: [&[f32; 4]; LANES]) -> [Self; 4] {
        let join = |low: &[f32; 4], high: &[f32; 4]| Self(cast([*low, *high]));
        transpose([join(a, e), join(b, f), join(c, g), join(d, h)])
    }

    #[inline(always)]
    fn to_rows(columns: [Self; 4]) -> [[f32; 4]; LANES] {
        let [Self([a, e]), Self([b, f]), Self([c, g]), Self([d, h])] = transpose(columns);
        cast([a, b, c, d, e, f, g, h])
    }
}
