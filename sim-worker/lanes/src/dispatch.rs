//! Picks the instruction set at run time.

#[cfg(target_arch = "aarch64")]
use crate::neon::Neon;
use crate::portable::Portable;
#[cfg(target_arch = "x86_64")]
use crate::x86::{HasAvx2, HasAvx512, Sse2};
use crate::{Kernel, Wide};

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InstructionSet(Kind);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Sse2,
    #[cfg(target_arch = "x86_64")]
    Avx2(HasAvx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(HasAvx512),
    #[cfg(target_arch = "aarch64")]
    Neon,
}

impl InstructionSet {
    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self(Kind::Portable))
    }

    /// Fastest first. Tests run each to see that they agree.
    pub fn available() -> impl Iterator<Item = Self> {
        let kinds = [
            #[cfg(target_arch = "aarch64")]
            Some(Kind::Neon),
            #[cfg(target_arch = "x86_64")]
            HasAvx512::detect().map(Kind::Avx512),
            #[cfg(target_arch = "x86_64")]
            HasAvx2::detect().map(Kind::Avx2),
            #[cfg(target_arch = "x86_64")]
            Some(Kind::Sse2),
            Some(Kind::Portable),
        ];
        kinds.into_iter().flatten().map(Self)
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            Kind::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Kind::Sse2 => "SSE2",
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2(_) => "AVX2",
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512(_) => "AVX-512",
            #[cfg(target_arch = "aarch64")]
            Kind::Neon => "NEON",
        }
    }

    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            Kind::Portable => run_apart::<Portable, K>(kernel),
            #[cfg(target_arch = "x86_64")]
            Kind::Sse2 => run_apart::<Sse2, K>(kernel),
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2(proof) => proof.run(kernel),
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512(proof) => proof.run(kernel),
            #[cfg(target_arch = "aarch64")]
            Kind::Neon => run_apart::<Neon, K>(kernel),
        }
    }
}

/// Keeps the large stack frames of the sets not in use out of the caller.
#[inline(never)]
fn run_apart<F: Wide, K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<F>()
}
