//! The solver, through generated PMX and VMD files.

mod bullet;
mod determinism;
mod directing;
mod extensions;
mod parts;
mod play;
mod resting;
mod rigs;
mod robustness;
