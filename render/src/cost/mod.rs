//! What each instance costs: estimated from its counts, and measured in a frame.

mod meter;
mod speed;

pub(crate) use meter::Meter;
pub use meter::{Cost, Measurement};
pub use speed::Speed;
