//! The show as the frame thread sees it.
//!
//! Nothing here takes a lock, waits, or makes a system call on a worker's account.

mod crowd;
mod cue;
mod environment;
mod feed;
mod ids;
mod input;
mod placement;
mod posed;
mod staging;
mod world;

pub use self::crowd::{PlacedCrowd, members};
pub use self::cue::{Counters, Cue, FrameTimes, Report, SubjectId};
pub use self::environment::{Anchors, Environment, carried};
pub use self::ids::{Anchor, InstanceId};
pub use self::input::window_input;
pub use self::placement::{Carriers, KeyedPlacement, Placement};
pub use self::posed::PosedModel;
pub use self::staging::Staging;
pub use self::world::{MAX_RIDERS, USUAL_ASPECT, World};
