//! Eight-lane arithmetic with the same bits on every instruction set.
//!
//! Write a [`Kernel`] against [`Wide`] and hand it to [`InstructionSet::run`]. Code written against
//! [`Real`] serves one `f32` as well, with the same bits as any lane. Only IEEE operations are
//! offered: no fused multiply-add, no approximate reciprocal, no platform `sin`. Whether a result
//! is NaN is the same everywhere; the NaN's own bits are not.
//!
//! Mark every generic function under a kernel `#[inline(always)]`, and keep wide arithmetic out of
//! closures. What is not inlined is compiled without AVX2: still right, but ten times slower.
//!
//! ```
//! use troupe_lanes::{Block, InstructionSet, Kernel, Wide};
//!
//! struct Sines<'a>(&'a mut [Block]);
//!
//! impl Kernel for Sines<'_> {
//!     type Output = ();
//!
//!     #[inline(always)]
//!     fn run<F: Wide>(self) {
//!         for block in self.0 {
//!             *block = troupe_lanes::sin_cos(F::load(block)).0.store();
//!         }
//!     }
//! }
//!
//! let mut angles = [Block([0.5; 8])];
//! InstructionSet::best().run(Sines(&mut angles));
//! assert_eq!(angles[0][3], troupe_lanes::sin_cos(0.5_f32).0);
//! ```

mod dispatch;
mod geometry;
mod kernel;
#[cfg(target_arch = "aarch64")]
mod neon;
mod number;
mod portable;
mod tables;
mod trig;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use dispatch::InstructionSet;
pub use geometry::{Mat3, Quat, Vec3, columns, from_columns};
pub use kernel::Kernel;
pub use number::{Block, LANES, Mask, Real, Wide, lanes_in};
pub use trig::{acos, asin, atan2, sin_cos};
