//! The built-in dancers, and a PMX and VMD writer.

mod bytes;
pub mod pmx;
pub mod vmd;
