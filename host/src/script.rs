//! One model's plans: those that are still to come, and enough of the past to restart from.

use std::sync::Arc;

use troupe_protocol::Plan;
use troupe_protocol::runner::governing;

use crate::library::MotionAsset;

/// Longer than the span of a region's checkpoints.
const HISTORY_TICKS: u64 = 256;

#[derive(Clone)]
pub struct Act {
    pub plan: Plan,
    pub clips: Vec<Arc<MotionAsset>>,
}

/// Never empty; oldest first.
#[derive(Clone)]
pub struct Script(Vec<Act>);

impl Script {
    pub fn new(first: Act) -> Self {
        Self(vec![first])
    }

    pub fn acts(&self) -> &[Act] {
        &self.0
    }

    pub fn latest(&self) -> &Act {
        &self.0[self.0.len() - 1]
    }

    /// The epoch that the pose of `tick` must carry. `None` before the model's first tick.
    pub fn epoch_at(&self, tick: u64) -> Option<u32> {
        governing(&self.0, tick, |act| &act.plan).map(|act| act.plan.epoch)
    }

    pub fn is_live_at(&self, tick: u64) -> bool {
        governing(&self.0, tick, |act| &act.plan).is_some_and(|act| act.plan.is_live())
    }

    /// Whether it is live at `tick`, or will be.
    pub fn is_live_from(&self, tick: u64) -> bool {
        let coming = |act: &Act| act.plan.first_tick > tick && act.plan.is_live();
        self.is_live_at(tick) || self.0.iter().any(coming)
    }

    /// Starts a new epoch at `tick`, as a changed copy of the latest. `tick` never goes back.
    pub fn amend(&mut self, tick: u64, change: impl FnOnce(&mut Act)) {
        let mut act = self.latest().clone();
        if act.plan.first_tick < tick {
            act.plan.first_tick = tick;
            act.plan.reset = false;
        } else {
            // It never gets a tick of its own, so the new one keeps its reset.
            self.0.pop();
        }
        act.plan.epoch += 1;
        change(&mut act);
        self.0.push(act);
        let past = self
            .0
            .iter()
            .rposition(|act| act.plan.first_tick + HISTORY_TICKS <= tick);
        self.0.drain(..past.unwrap_or(0));
    }
}
