//! Turns what a model does into keys, and keys into files: VMD, VPD, VRMA and glTF.
//!
//! Each of these layers imports only those before it: `fit`, `performance` and `solver`; `keys`;
//! `vmd`, `vpd` and `glb`; `skeletons`; `bake`.

mod bake;
mod fit;
mod glb;
mod keys;
mod performance;
mod skeletons;
mod solver;
mod vmd;
mod vpd;

pub use bake::{Format, bake};
pub use keys::recorded;
pub use performance::Performance;
pub use vmd::{CAMERA_NAME, Written, vmd};
