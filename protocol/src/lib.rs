//! All that crosses a process boundary in Troupe. No GPU, and no file formats.
//!
//! A worker implements [`Simulation`] and calls [`serve`]. This crate is internal, and may change
//! with any release: plugins are written against `troupe-plugin`.

pub mod effect;
#[cfg(all(test, not(loom)))]
mod frozen_tests;
pub mod import;
mod input;
pub mod message;
mod needs;
pub mod os;
pub mod pack;
mod plan;
mod pose;
pub mod region;
pub mod runner;
mod serve;
mod simulation;
mod text;
mod touch;
pub mod tracking;

pub use input::{Input, InputKind};
pub use needs::Needs;
pub use pack::BoneMatrix;
pub use pack::pose_shape::PoseShape;
pub use plan::{
    Entry, FRAMES_PER_SECOND, Layer, Life, LoopRange, Overlay, Plan, Settings, Step,
    TICKS_PER_SECOND, TimeMap, company,
};
pub use pose::{IDENTITY, METRES_PER_UNIT, Pose, PoseFault, UNITS_PER_METRE};
pub use serve::{Setup, fail, report_reception, serve};
pub use simulation::Simulation;
pub use text::{print_with, printable};
pub use touch::Touch;
