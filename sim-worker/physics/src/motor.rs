//! The motors of PMX 2.1's hinges, sliders and cones.

use troupe_lanes::{Block, Wide};
use troupe_protocol::pack::Motor;

const FASTEST: f32 = 1e4;

/// Those of eight joints, on one axis. A lane without one has no strength.
#[derive(Clone, Default)]
pub(crate) struct Motors {
    speed: Block,
    target: Block,
    pull: Block,
    impulse: Block,
}

impl Motors {
    pub fn set_lane(&mut self, lane: usize, motor: &Motor) {
        [self.speed[lane], self.target[lane], self.pull[lane]] =
            [motor.speed, motor.target, motor.pull].map(|it| it.clamp(-FASTEST, FASTEST));
        self.impulse[lane] = motor.impulse;
    }

    /// The most impulse that each may give in a tick.
    #[inline(always)]
    pub fn strength<F: Wide>(&self) -> F {
        F::load(&self.impulse)
    }

    /// The speed that each seeks.
    #[inline(always)]
    pub fn speed<F: Wide>(&self, position: F) -> F {
        F::load(&self.speed) + (F::load(&self.target) - position) * F::load(&self.pull)
    }
}
