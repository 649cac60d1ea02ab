//! What a worker implements.

use crate::pack::Clip;
use crate::{Input, LoopRange, Plan, Pose};

/// Turns ticks into poses for one model.
///
/// `troupe_plugin::Simulation` is its public face, and states the contract.
pub trait Simulation {
    /// Called before the first step under `plan`, and before any restore into it. The place to
    /// allocate. The state must survive it.
    fn prepare(&mut self, _plan: &Plan, _clips: &[Clip]) {}

    /// Advances one tick. `pose` holds an earlier pose, or the rest pose, with `cut` set as `step`
    /// implies. Must not block.
    fn step(&mut self, step: &Step, pose: &mut Pose);

    /// Asked in a pause, after the step of `tick`: whether no later step of this plan changes the pose or
    /// the state. Such steps are left out.
    fn is_at_rest(&self, _tick: u64) -> bool {
        false
    }

    /// Appends the whole state. Returns false if this simulation cannot be restored.
    fn save(&self, _state: &mut Vec<u8>) -> bool {
        false
    }

    /// Takes back a state from `save`. After a false, the next step is a reset.
    fn restore(&mut self, _state: &[u8]) -> bool {
        false
    }
}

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

impl Plan {
    /// The step that this plan makes of a tick.
    pub fn step<'a>(&self, tick: u64, inputs: &'a [Input]) -> Step<'a> {
        let entry = if self.reset && tick == self.first_tick {
            Entry::Reset
        } else {
            self.time.seam_at(tick).map_or(Entry::Continue, Entry::Seam)
        };
        Step {
            tick,
            frame: self.time.frame_at(tick as f64),
            speed: self.time.speed,
            entry,
            inputs,
        }
    }
}
