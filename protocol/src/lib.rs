//! All that crosses a process boundary in Troupe. No GPU, and no file formats.
//!
//! A worker implements [`Simulation`] and calls [`serve`]. The modules that these docs leave out
//! are shared by Troupe's own programs, and may change with any release.

#[cfg(all(test, not(loom)))]
mod frozen_tests;
#[doc(hidden)]
pub mod import;
mod input;
#[doc(hidden)]
pub mod message;
mod needs;
#[doc(hidden)]
pub mod os;
pub mod pack;
mod plan;
mod pose;
#[doc(hidden)]
pub mod region;
#[doc(hidden)]
pub mod runner;
mod serve;
mod simulation;
mod text;
mod touch;

pub use input::{Input, InputKind};
pub use needs::Needs;
pub use plan::{FRAMES_PER_SECOND, Layer, LoopRange, Plan, Settings, TICKS_PER_SECOND, TimeMap};
pub use pose::{BoneMatrix, Pose, PoseFault, PoseShape};
#[doc(hidden)]
pub use serve::fail;
pub use serve::{Setup, serve};
pub use simulation::{Entry, Simulation, Step};
pub use text::printable;
pub use touch::Touch;
