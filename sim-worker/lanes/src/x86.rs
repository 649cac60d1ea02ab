//! Eight lanes as one AVX register, or as two SSE2 registers.

#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use bytemuck::cast;

use crate::tables::{methods, operators};
use crate::{Block, Kernel, LANES, Mask, Real, Wide};

/// Proof that this processor has AVX2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct HasAvx2(());

impl HasAvx2 {
    pub(crate) fn detect() -> Option<Self> {
        is_x86_feature_detected!("avx2").then_some(Self(()))
    }

    pub(crate) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        #[target_feature(enable = "avx2")]
        fn with_avx2<K: Kernel>(kernel: K) -> K::Output {
            kernel.run::<Avx2>()
        }
        // SAFETY: `self` exists only once AVX2 has been detected.
        unsafe { with_avx2(kernel) }
    }
}

/// Proof that it has AVX-512 too. That doubles the registers, so the solver's rows stay in them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct HasAvx512(());

impl HasAvx512 {
    pub(crate) fn detect() -> Option<Self> {
        let has_all = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512dq");
        HasAvx2::detect().filter(|_| has_all).map(|_| Self(()))
    }

    pub(crate) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        #[target_feature(enable = "avx2,avx512f,avx512vl,avx512dq")]
        fn with_avx512<K: Kernel>(kernel: K) -> K::Output {
            kernel.run::<Avx2>()
        }
        // SAFETY: `self` exists only once all of those have been detected.
        unsafe { with_avx512(kernel) }
    }
}

/// Numbers, or a mask of all ones or all zeros in each lane.
#[derive(Clone, Copy)]
struct Avx2(__m256);

/// Numbers, or a mask of all ones or all zeros in each lane.
#[derive(Clone, Copy)]
pub(crate) struct Sse2([__m128; 2]);

macro_rules! intrinsics {
    ($call:expr) => {
        // SAFETY: the intrinsics work on registers alone, so they only need to exist. Every x86-64
        // has SSE2, and the private `Avx2` is handed out only by the `run` of a proof.
        unsafe { $call }
    };
}

macro_rules! avx2 {
    ($intrinsic:expr, $($value:expr),*) => {
        Avx2(intrinsics!($intrinsic($($value.0),*)))
    };
}

macro_rules! sse2 {
    ($intrinsic:expr, $($value:expr),*) => {
        Sse2(intrinsics!([$intrinsic($($value.0[0]),*), $intrinsic($($value.0[1]),*)]))
    };
}

operators! { Avx2 by avx2:
    Add add(other) _mm256_add_ps,
    Sub sub(other) _mm256_sub_ps,
    Mul mul(other) _mm256_mul_ps,
    Div div(other) _mm256_div_ps,
    BitAnd bitand(other) _mm256_and_ps,
    BitOr bitor(other) _mm256_or_ps
}

operators! { Sse2 by sse2:
    Add add(other) _mm_add_ps,
    Sub sub(other) _mm_sub_ps,
    Mul mul(other) _mm_mul_ps,
    Div div(other) _mm_div_ps,
    BitAnd bitand(other) _mm_and_ps,
    BitOr bitor(other) _mm_or_ps
}

macro_rules! flips {
    ($type:ident $apply:ident $xor:ident) => {
        impl Neg for $type {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                $apply!($xor, self, Self::splat(-0.0))
            }
        }

        impl Not for $type {
            type Output = Self;

            #[inline(always)]
            fn not(self) -> Self {
                $apply!($xor, self, Self::splat(f32::from_bits(u32::MAX)))
            }
        }
    };
}

flips!(Avx2 avx2 _mm256_xor_ps);
flips!(Sse2 sse2 _mm_xor_ps);

/// The methods of `Real` that differ between the two only in the names of their intrinsics.
macro_rules! real {
    ($apply:ident $sqrt:ident $and_not:ident $xor:ident) => {
        type Mask = Self;

        #[inline(always)]
        fn splat(value: f32) -> Self {
            Self(cast([value; LANES]))
        }

        #[inline(always)]
        fn sqrt(self) -> Self {
            $apply!($sqrt, self)
        }

        #[inline(always)]
        fn abs(self) -> Self {
            $apply!($and_not, Self::splat(-0.0), self)
        }

        #[inline(always)]
        fn times_sign_of(self, sign: Self) -> Self {
            let sign = sign & Self::splat(-0.0);
            $apply!($xor, self, sign)
        }

        #[inline(always)]
        fn only(self, mask: Self) -> Self {
            self & mask
        }
    };
}

impl Real for Avx2 {
    real!(avx2 _mm256_sqrt_ps _mm256_andnot_ps _mm256_xor_ps);
    methods! { Self by avx2:
        less(other) _mm256_cmp_ps::<_CMP_LT_OQ>,
        less_or_equal(other) _mm256_cmp_ps::<_CMP_LE_OQ>,
        equal(other) _mm256_cmp_ps::<_CMP_EQ_OQ>,
        at_most(other) _mm256_min_ps,
        at_least(other) _mm256_max_ps
    }

    #[inline(always)]
    fn select(mask: Self, yes: Self, no: Self) -> Self {
        avx2!(_mm256_blendv_ps, no, yes, mask)
    }
}

impl Real for Sse2 {
    real!(sse2 _mm_sqrt_ps _mm_andnot_ps _mm_xor_ps);
    methods! { Self by sse2:
        less(other) _mm_cmplt_ps,
        less_or_equal(other) _mm_cmple_ps,
        equal(other) _mm_cmpeq_ps,
        at_most(other) _mm_min_ps,
        at_least(other) _mm_max_ps
    }

    #[inline(always)]
    fn select(mask: Self, yes: Self, no: Self) -> Self {
        yes & mask | sse2!(_mm_andnot_ps, mask, no)
    }
}

impl Mask for Avx2 {
    #[inline(always)]
    fn bits(self) -> u8 {
        intrinsics!(_mm256_movemask_ps(self.0)) as u8
    }
}

impl Mask for Sse2 {
    #[inline(always)]
    fn bits(self) -> u8 {
        intrinsics!(_mm_movemask_ps(self.0[0]) | _mm_movemask_ps(self.0[1]) << 4) as u8
    }
}

/// Transposes the 4×4 matrix in each half of four values.
macro_rules! transpose {
    ($apply:ident $low:ident $high:ident $shuffle:ident, $rows:expr) => {{
        let [a, b, c, d] = $rows;
        let (ab_low, ab_high) = ($apply!($low, a, b), $apply!($high, a, b));
        let (cd_low, cd_high) = ($apply!($low, c, d), $apply!($high, c, d));
        [
            $apply!($shuffle::<0x44>, ab_low, cd_low),
            $apply!($shuffle::<0xee>, ab_low, cd_low),
            $apply!($shuffle::<0x44>, ab_high, cd_high),
            $apply!($shuffle::<0xee>, ab_high, cd_high),
        ]
    }};
}

macro_rules! wide {
    ($type:ident $apply:ident $low:ident $high:ident $shuffle:ident) => {
        impl Wide for $type {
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
                let rows = [Self::join(a, e), Self::join(b, f), Self::join(c, g), Self::join(d, h)];
                transpose!($apply $low $high $shuffle, rows)
            }

            #[inline(always)]
            fn to_rows(columns: [Self; 4]) -> [[f32; 4]; LANES] {
                let [ae, bf, cg, dh] = transpose!($apply $low $high $shuffle, columns);
                let ([a, e], [b, f]) = (ae.halves(), bf.halves());
                let ([c, g], [d, h]) = (cg.halves(), dh.halves());
                [cast(a), cast(b), cast(c), cast(d), cast(e), cast(f), cast(g), cast(h)]
            }
        }
    };
}

wide!(Avx2 avx2 _mm256_unpacklo_ps _mm256_unpackhi_ps _mm256_shuffle_ps);
wide!(Sse2 sse2 _mm_unpacklo_ps _mm_unpackhi_ps _mm_shuffle_ps);

impl Avx2 {
    #[inline(always)]
    fn join(low: &[f32; 4], high: &[f32; 4]) -> Self {
        Self(intrinsics!(_mm256_set_m128(cast(*high), cast(*low))))
    }

    #[inline(always)]
    fn halves(self) -> [__m128; 2] {
        intrinsics!([
            _mm256_castps256_ps128(self.0),
            _mm256_extractf128_ps::<1>(self.0)
        ])
    }
}

impl Sse2 {
    #[inline(always)]
    fn join(low: &[f32; 4], high: &[f32; 4]) -> Self {
        Self([cast(*low), cast(*high)])
    }

    #[inline(always)]
    fn halves(self) -> [__m128; 2] {
        self.0
    }
}
