//! The built-in simulation: a model posed by its motions, with hair and cloth under physics.

use troupe_animation::{Animator, Drive};
use troupe_physics::{Animated, World};
use troupe_protocol::pack::{Clip, Rig};
use troupe_protocol::{Entry, Plan, Pose, Settings, Simulation, Step};

/// The frame and the cross-fade that decide an animated pose.
type Moment = [f64; 2];

/// Plays the layers of a plan on one rig.
pub struct Builtin {
    animator: Animator,
    world: World,
    settings: Settings,
    /// Of the pose that `animator` holds.
    posed: Option<Moment>,
    /// Of the pose that the bodies last stepped to. None while they do not follow the show.
    simulated: Option<Moment>,
}

impl Builtin {
    pub fn new(rig: &Rig) -> Self {
        let (mut animator, world) = (Animator::new(rig), World::new(rig));
        for driven in world.driven_bones() {
            let drive = if driven.moves {
                Drive::Whole
            } else {
                Drive::Rotation
            };
            animator.set_drive(driven.bone, drive);
        }
        Self {
            animator,
            world,
            settings: Settings::default(),
            posed: None,
            simulated: None,
        }
    }

    fn simulate(&mut self, step: &Step, moment: Moment) {
        let (world, settings) = (&mut self.world, &self.settings);
        let before = self.simulated.replace(moment);
        self.animator.simulate(|bones, physics_off| {
            let pose = Animated { bones, physics_off };
            match step.entry {
                _ if before.is_none() => world.settle(pose, settings),
                Entry::Reset => world.settle(pose, settings),
                Entry::Seam(_) => world.step_across_cut(pose, settings),
                _ if step.speed == 0.0 && before == Some(moment) => {}
                _ => world.step(pose, settings),
            }
            world.write(bones);
        });
    }
}

impl Simulation for Builtin {
    fn prepare(&mut self, plan: &Plan, clips: &[Clip]) {
        self.animator.prepare(plan, clips);
        self.settings = plan.settings;
        self.posed = None;
    }

    fn step(&mut self, step: &Step, pose: &mut Pose) {
        let fade = self.animator.fade_at(step.tick);
        let moment = [step.frame, fade.into()];
        let standing = step.speed == 0.0 && step.entry != Entry::Reset;
        if !standing || self.posed != Some(moment) {
            self.animator.animate(step.frame, fade);
            self.posed = Some(moment);
            if self.settings.physics && !self.world.driven_bones().is_empty() {
                self.simulate(step, moment);
            } else {
                self.simulated = None;
            }
        }
        self.animator.write(pose);
    }

    fn save(&self, state: &mut Vec<u8>) -> bool {
        if let Some(moment) = &self.simulated {
            state.extend_from_slice(bytemuck::bytes_of(moment));
            self.world.save(state);
        }
        true
    }

    fn restore(&mut self, state: &[u8]) -> bool {
        self.posed = None;
        self.simulated = state
            .split_at_checked(size_of::<Moment>())
            .filter(|(_, world)| self.world.restore(world))
            .map(|(moment, _)| bytemuck::pod_read_unaligned(moment));
        self.simulated.is_some() || state.is_empty()
    }
}
