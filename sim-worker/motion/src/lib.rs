//! Keys in a form that can be edited. Nothing here changes in place: an edit makes new tracks, and shares
//! all others with the motion that it started from.

mod clip;
mod curve;
mod keyframe;
mod mirror;
mod motion;
mod selection;
mod track;

pub use clip::{clip_of, tracks_of};
pub use curve::{EASED, LINEAR};
pub use keyframe::{Keyframe, Link, Value};
pub use mirror::mirrored;
pub use motion::{Channel, Motion, Tracks};
pub use selection::Selection;
pub use track::Track;
