//! Brings a model that has long stood still to rest.
//!
//! Under Bullet a chain that leans on its limits, or is caught among contacts, trembles for ever.
//! Here it slows to a stop, and wakes as soon as anything changes.

use bytemuck::{Pod, Zeroable};

use crate::TICKS_PER_SECOND;
use crate::motion::Surroundings;

/// Slowing begins after this many seconds without a change, and is complete after as many again.
const PATIENCE: f32 = 10.0;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Stillness {
    /// Since the animation last moved a body, or `forces` changed.
    ticks: u32,
    forces: [f32; 7],
}

impl Stillness {
    pub fn count(&mut self, stirred: bool, surroundings: &Surroundings) {
        let Surroundings {
            fall, wind, floor, ..
        } = *surroundings;
        let forces = [fall.x, fall.y, fall.z, wind.x, wind.y, wind.z, floor.into()];
        let changed = std::mem::replace(&mut self.forces, forces) != forces;
        self.ticks = if stirred || changed {
            0
        } else {
            self.ticks.saturating_add(1)
        };
    }

    /// The share of its movement that a body is left.
    pub fn liveliness(&self) -> f32 {
        (2.0 - self.ticks as f32 / (PATIENCE * TICKS_PER_SECOND)).clamp(0.0, 1.0)
    }
}
