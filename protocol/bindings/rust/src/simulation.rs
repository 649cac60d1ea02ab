//! What a plugin implements, and the built-in simulation that it may wrap.

use troupe_protocol::Simulation as _;
use troupe_protocol::pack::Clip;

use crate::{Pose, Rig, Step};

/// Turns ticks into poses for one model.
///
/// All calls come from one thread. A simulation whose poses depend only on its plans, its steps and
/// the state that it saves is restarted invisibly.
pub trait Simulation {
    /// Called before the first step under `plan`, and before any restore into it. The place to
    /// allocate. The state must survive it.
    fn prepare(&mut self, _plan: &Plan) {}

    /// Advances one tick. `pose` holds an earlier pose, or the rest pose. Must not block.
    fn step(&mut self, step: &Step, pose: &mut Pose);

    /// Appends the whole state. Returns false if this simulation cannot be restored.
    fn save(&self, _state: &mut Vec<u8>) -> bool {
        false
    }

    /// Takes back a state from `save`. After a false, the next step is a reset.
    fn restore(&mut self, _state: &[u8]) -> bool {
        false
    }
}

/// The motions and settings that the scene gives a model, from one tick on.
#[derive(Debug)]
pub struct Plan<'a> {
    plan: &'a troupe_protocol::Plan,
    clips: &'a [Clip],
}

impl Plan<'_> {
    /// Whether steps come just ahead of the clock, with live input.
    pub fn is_live(&self) -> bool {
        self.plan.is_live()
    }

    /// Whether hair and cloth are to swing.
    pub fn has_physics(&self) -> bool {
        self.plan.settings.physics
    }

    /// The scene's gravity, in units a second squared.
    pub fn gravity(&self) -> [f32; 3] {
        self.plan.settings.gravity
    }

    /// The scene's wind, in units a second.
    pub fn wind(&self) -> [f32; 3] {
        self.plan.settings.wind
    }
}

/// Troupe's own simulation: motions, IK and physics.
pub struct Builtin(troupe_worker::Builtin);

impl Builtin {
    pub fn new(rig: &Rig) -> Self {
        Self(troupe_worker::Builtin::new(&rig.pack))
    }

    /// Plays the motions, calls `change`, and then runs physics.
    pub fn step_with(&mut self, step: &Step, pose: &mut Pose, change: impl FnOnce(&mut Pose)) {
        let morphs = pose.morphs;
        self.0.step_with(step, pose.whole, |whole| {
            change(&mut Pose { whole, morphs })
        });
    }
}

impl Simulation for Builtin {
    fn prepare(&mut self, plan: &Plan) {
        self.0.prepare(plan.plan, plan.clips);
    }

    fn step(&mut self, step: &Step, pose: &mut Pose) {
        self.0.step(step, pose.whole);
    }

    fn save(&self, state: &mut Vec<u8>) -> bool {
        self.0.save(state)
    }

    fn restore(&mut self, state: &[u8]) -> bool {
        self.0.restore(state)
    }
}

/// A plugin, as the serve loop sees it.
pub(crate) struct Served<S> {
    pub simulation: S,
    pub morphs: usize,
}

impl<S: Simulation> troupe_protocol::Simulation for Served<S> {
    fn prepare(&mut self, plan: &troupe_protocol::Plan, clips: &[Clip]) {
        self.simulation.prepare(&Plan { plan, clips });
    }

    fn step(&mut self, step: &Step, whole: &mut troupe_protocol::Pose) {
        let morphs = self.morphs;
        self.simulation.step(step, &mut Pose { whole, morphs });
    }

    fn save(&self, state: &mut Vec<u8>) -> bool {
        self.simulation.save(state)
    }

    fn restore(&mut self, state: &[u8]) -> bool {
        self.simulation.restore(state)
    }
}
