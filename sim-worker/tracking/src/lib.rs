//! From the packets of face and body trackers to a human pose, and from a pose to VMC's packets.
//!
//! It opens no socket and reads no clock. Poses have glTF's axes: X to the performer's left, Y up and
//! Z ahead.

mod face;
mod formats;
mod meter;
mod reading;
mod shapes;
mod smoothing;
mod tracker;
mod vmc;

pub use formats::greeting;
pub use tracker::{Neutral, Tracker};
pub use vmc::VmcWriter;
