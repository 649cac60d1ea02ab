//! One model's plans: those that are still to come, and enough of the past to restart from.

use std::sync::Arc;

use troupe_protocol::runner::governing;
use troupe_protocol::{Overlay, Plan};

use crate::library::{ModelAsset, MotionAsset};

/// Longer than the span of a region's checkpoints.
const HISTORY_TICKS: u64 = 256;

/// An overlay, whose number for its clip is yet to be given.
pub type Overlaid = (Overlay, Arc<MotionAsset>);

/// The packs that a neighbour names.
pub type NeighbourAssets = (Arc<ModelAsset>, Vec<Arc<MotionAsset>>);

/// A plan, and the clips that its layers number.
#[derive(Clone)]
pub struct Scheduled {
    pub plan: Plan,
    pub clips: Vec<Arc<MotionAsset>>,
    /// The plan's overlays, and the last of `clips`, are made from these after each change.
    pub overlaid: Vec<Overlaid>,
    /// One for each neighbour of the plan.
    pub neighbours: Vec<NeighbourAssets>,
}

/// Never empty; oldest first.
#[derive(Clone)]
pub struct Schedule(Vec<Scheduled>);

impl Schedule {
    pub fn new(first: Scheduled) -> Self {
        Self(vec![first])
    }

    pub fn plans(&self) -> &[Scheduled] {
        &self.0
    }

    pub fn latest(&self) -> &Scheduled {
        &self.0[self.0.len() - 1]
    }

    /// The epoch that the pose of `tick` must carry. `None` before the model's first tick.
    pub fn epoch_at(&self, tick: u64) -> Option<u32> {
        governing(&self.0, tick, |scheduled| &scheduled.plan).map(|scheduled| scheduled.plan.epoch)
    }

    pub fn is_live_at(&self, tick: u64) -> bool {
        governing(&self.0, tick, |scheduled| &scheduled.plan)
            .is_some_and(|scheduled| scheduled.plan.is_live())
    }

    /// Whether it is live at `tick`, or will be.
    pub fn is_live_from(&self, tick: u64) -> bool {
        let coming =
            |scheduled: &Scheduled| scheduled.plan.first_tick > tick && scheduled.plan.is_live();
        self.is_live_at(tick) || self.0.iter().any(coming)
    }

    /// Starts a new epoch at `tick`, as a changed copy of the latest. `tick` never goes back.
    pub fn amend(&mut self, tick: u64, change: impl FnOnce(&mut Scheduled)) {
        let mut scheduled = self.latest().clone();
        if scheduled.plan.first_tick < tick {
            scheduled.plan.first_tick = tick;
            scheduled.plan.reset = false;
        } else {
            // It never gets a tick of its own, so the new one keeps its reset.
            self.0.pop();
        }
        scheduled.plan.epoch += 1;
        scheduled
            .clips
            .truncate(scheduled.clips.len() - scheduled.plan.overlays.len());
        change(&mut scheduled);
        let numbered = scheduled
            .overlaid
            .iter()
            .zip(scheduled.clips.len() as u32..);
        scheduled.plan.overlays = numbered
            .map(|(it, clip)| Overlay { clip, ..it.0 })
            .collect();
        scheduled
            .clips
            .extend(scheduled.overlaid.iter().map(|it| it.1.clone()));
        self.0.push(scheduled);
        let past = self
            .0
            .iter()
            .rposition(|scheduled| scheduled.plan.first_tick + HISTORY_TICKS <= tick);
        self.0.drain(..past.unwrap_or(0));
    }
}
