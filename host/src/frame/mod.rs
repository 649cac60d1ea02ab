//! The show as the frame thread sees it.
//!
//! Nothing here takes a lock, waits, or makes a system call on a worker's account.

mod crowd;
mod cue;
mod environment;
mod feed;
mod input;
mod posed;
mod world;

pub use self::crowd::{PlacedCrowd, members};
pub use self::cue::{Counters, Cue, FrameTimes, InstanceId, Placement, Report, SubjectId};
pub use self::environment::Environment;
pub use self::input::window_input;
pub use self::posed::PosedModel;
pub use self::world::World;
