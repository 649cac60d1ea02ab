//! What a worker implements.

use crate::pack::Clip;
use crate::{Plan, Pose, Step};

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
