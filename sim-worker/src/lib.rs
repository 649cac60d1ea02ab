//! Troupe's built-in simulation and its GPU-free program.

mod builtin;

pub use builtin::Builtin;
