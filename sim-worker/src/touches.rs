//! What is posed by hand: the touches of the plan, and over them those that are being held.

use troupe_protocol::{Input, Plan, Touch};

#[derive(Default)]
pub(crate) struct Touches {
    planned: Vec<Touch>,
    held: Vec<Touch>,
    /// Both together.
    pub all: Vec<Touch>,
    live: bool,
    has_touched: bool,
}

impl Touches {
    pub fn prepare(&mut self, plan: &Plan) {
        self.planned.clone_from(&plan.touches);
        self.live = plan.is_live();
        self.merge();
    }

    /// Returns whether `all` may have changed.
    pub fn receive(&mut self, inputs: &[Input]) -> bool {
        let mut changed = false;
        for (touch, held) in inputs.iter().filter_map(Touch::of_input) {
            self.held.retain(|old| !old.has_target_of(touch));
            self.held.extend(held.then_some(touch));
            changed = true;
        }
        if changed {
            self.has_touched = true;
            self.merge();
        }
        changed
    }

    /// Whether hair should swing even though the show is paused.
    pub fn keep_physics_on(&self) -> bool {
        self.live && self.has_touched
    }

    fn merge(&mut self) {
        let is_free = |touch: &&Touch| !self.held.iter().any(|held| held.has_target_of(**touch));
        self.all.clear();
        self.all.extend(self.planned.iter().filter(is_free));
        self.all.extend(&self.held);
    }
}
