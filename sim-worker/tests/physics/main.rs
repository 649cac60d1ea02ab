//! The solver, through generated PMX and VMD files.

mod bullet;
mod determinism;
mod directing;
mod parts;
mod play;
mod rigs;
mod robustness;
