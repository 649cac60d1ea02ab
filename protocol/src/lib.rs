//! All that crosses a process boundary in Troupe. No GPU, and no file formats.

pub mod import;
mod input;
pub mod pack;
mod plan;
mod pose;
mod simulation;
mod text;

pub use input::{Input, InputKind};
pub use plan::{FRAMES_PER_SECOND, Layer, LoopRange, Plan, Settings, TICKS_PER_SECOND, TimeMap};
pub use pose::{BoneMatrix, Pose, PoseFault, PoseShape};
pub use simulation::{Entry, Simulation, Step};
pub use text::printable;
