//! The built-in simulation: a model posed by its motions.

use troupe_animation::Animator;
use troupe_protocol::pack::{Clip, Rig};
use troupe_protocol::{Entry, Plan, Pose, Simulation, Step};

/// Plays the layers of a plan on one rig.
pub struct Builtin {
    animator: Animator,
    /// The frame and the cross-fade of the pose that `animator` holds.
    posed: Option<(f64, f32)>,
}

impl Builtin {
    pub fn new(rig: &Rig) -> Self {
        Self {
            animator: Animator::new(rig),
            posed: None,
        }
    }
}

impl Simulation for Builtin {
    fn prepare(&mut self, plan: &Plan, clips: &[Clip]) {
        self.animator.prepare(plan, clips);
        self.posed = None;
    }

    fn step(&mut self, step: &Step, pose: &mut Pose) {
        let (frame, fade) = (step.frame, self.animator.fade_at(step.tick));
        let standing = step.speed == 0.0 && step.entry != Entry::Reset;
        if !standing || self.posed != Some((frame, fade)) {
            self.animator.animate(frame, fade);
            self.posed = Some((frame, fade));
        }
        self.animator.write(pose);
    }

    fn save(&self, _state: &mut Vec<u8>) -> bool {
        true
    }

    fn restore(&mut self, state: &[u8]) -> bool {
        self.posed = None;
        state.is_empty()
    }
}
