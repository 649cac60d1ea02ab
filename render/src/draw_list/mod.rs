//! What one frame draws: the copies that some view sees, sorted into batches of draw calls.

pub(crate) mod batch;
pub(crate) mod blended_pose;
mod cascades;
pub(crate) mod fill;
pub(crate) mod frame;
pub(crate) mod item;
pub(crate) mod list;
mod projection;
mod records;
pub(crate) mod runs;
pub(crate) mod views;
