//! What a simulation is told of one tick.

use super::LoopRange;
use crate::Input;

/// One tick of a plan.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Step<'a> {
    pub tick: u64,
    /// The show's motion frame.
    pub frame: f64,
    /// 1 is normal and 0 is paused.
    pub speed: f64,
    pub entry: Entry,
    /// What arrived since the step before.
    pub inputs: &'a [Input],
}

/// How a step follows the one before it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Entry {
    Continue,
    /// A start or a seek: there is no past.
    Reset,
    /// The show reached the end of its loop and went on from the start.
    Seam(LoopRange),
}
