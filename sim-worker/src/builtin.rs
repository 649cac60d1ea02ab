//! The built-in simulation: a model posed by its motions, with hair and cloth under physics.

use troupe_animation::{Animator, Drive, HumanPose};
use troupe_physics::{Animated, Obstacle, Springs, World};
use troupe_protocol::pack::{Clip, Rig, compose};
use troupe_protocol::{BoneMatrix, Entry, Overlay, Plan, Pose, Settings, Simulation, Step};

use crate::catch_up::CatchUp;
use crate::lip_sync::LipSync;
use crate::neighbourhood::Neighbourhood;
use crate::touches::Touches;

/// In a pause, hair swings on for so many ticks after a gesture.
const AFTERSWING: u64 = 90;

/// The frame and the cross-fade that decide an animated pose.
type Moment = [f64; 2];

/// What physics does in a tick.
#[derive(Clone, Copy)]
enum Advance {
    Settle,
    /// With the frame that the show would have reached but for the cut.
    AcrossCut(f64),
    Hold,
    Step,
}

/// Plays the layers of a plan on one rig.
pub struct Builtin {
    rig: Rig,
    animator: Animator,
    world: World,
    springs: Springs,
    settings: Settings,
    gravities: Vec<(f32, [f32; 3])>,
    touches: Touches,
    lip_sync: Option<LipSync>,
    /// What trackers do, and then the mouth if it follows the microphone.
    live: Vec<HumanPose>,
    /// Its own, and those of its neighbours.
    overlays: Vec<Overlay>,
    neighbourhood: Option<Box<Neighbourhood>>,
    /// Those that `world` and `springs` were made for.
    obstacles: Vec<Obstacle>,
    catch_up: Option<Box<CatchUp>>,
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
            rig: rig.clone(),
            animator,
            world,
            springs: Springs::new(rig),
            settings: Settings::default(),
            gravities: Vec::new(),
            touches: Touches::default(),
            lip_sync: None,
            live: Vec::new(),
            overlays: Vec::new(),
            neighbourhood: None,
            obstacles: Vec::new(),
            catch_up: None,
            posed: None,
            simulated: None,
        }
    }

    /// For frames that are sampled alone, to compare with other players. It differs only in
    /// [`Animator::keep_update_order`].
    pub fn for_sampling(rig: &Rig) -> Self {
        let mut builtin = Self::new(rig);
        builtin.animator.keep_update_order();
        builtin
    }

    /// Lays poses over the plan's motions from the next step on. They are no part of the saved state.
    pub fn drive(&mut self, poses: &[HumanPose]) {
        self.live.splice(
            ..self.live.len() - usize::from(self.lip_sync.is_some()),
            poses.iter().cloned(),
        );
        self.lay_live_poses();
    }

    fn lay_live_poses(&mut self) {
        self.animator.lay_over(&self.live);
        self.posed = None;
    }

    /// A step in which `change` gets the animated pose, and physics then follows what it made.
    /// Physics goes on while the show is paused, since `change` may.
    pub fn step_with(&mut self, step: &Step, pose: &mut Pose, change: impl FnOnce(&mut Pose)) {
        self.take_inputs(step);
        self.animate(step.tick, step.frame);
        self.posed = None;
        self.animator.write(pose);
        change(pose);
        if !self.swings() {
            self.simulated = None;
            return;
        }
        let mut step = *step;
        step.speed = 1.0;
        // Springs cross a seam by animating again, which would lose the change.
        if matches!(step.entry, Entry::Seam(_)) && !self.springs.is_empty() {
            step.entry = Entry::Reset;
        }
        self.animator.bones_mut().copy_from_slice(pose.bones());
        self.simulate(&step, self.moment(&step));
        let bones = pose.parts_mut().0;
        bones.copy_from_slice(self.animator.bones_mut());
    }

    fn take_inputs(&mut self, step: &Step) {
        self.animator.set_tick(step.tick);
        if let Some(mouth) = self.lip_sync.as_ref().and_then(|it| it.mouth(step.inputs)) {
            self.live.pop();
            self.live.push(mouth);
            self.lay_live_poses();
        }
        if self.touches.receive(step.inputs) {
            self.animator.touch(&self.touches.all);
            self.posed = None;
        }
    }

    fn moment(&self, step: &Step) -> Moment {
        [step.frame, self.fade_at(step.tick).into()]
    }

    /// It is 1 once every cross-fade is over.
    fn fade_at(&self, tick: u64) -> f32 {
        let others = self.neighbourhood.as_ref().map(|it| it.fade_at(tick));
        self.animator.fade_at(tick) * others.unwrap_or(1.0)
    }

    fn set_neighbours(&mut self, plan: &Plan) {
        self.neighbourhood = Neighbourhood::of(&plan.company).map(Box::new);
        self.animator.set_outside_parents(&[]);
        let obstacles = self
            .neighbourhood
            .as_ref()
            .map_or(&[][..], |it| &it.obstacles);
        if obstacles != self.obstacles {
            self.obstacles = obstacles.into();
            match self.springs.is_empty() {
                true => self.world = self.world.among(&self.rig, obstacles),
                false => self.springs.set_obstacles(obstacles),
            }
        }
        let plans = plan
            .company
            .neighbours
            .iter()
            .map(|it| &it.plan)
            .chain([plan]);
        self.overlays = plans.flat_map(|it| &it.overlays).copied().collect();
    }

    fn animate(&mut self, tick: u64, frame: f64) {
        if let Some(neighbourhood) = &mut self.neighbourhood {
            neighbourhood.pose(tick, frame);
            neighbourhood.place_obstacles(self.world.obstacles_mut());
            neighbourhood.place_obstacles(self.springs.obstacles_mut());
            self.animator
                .set_outside_parents(&neighbourhood.outside_parents);
        }
        self.animator.animate(frame, self.animator.fade_at(tick));
    }

    fn shift(&self) -> Option<[BoneMatrix; 2]> {
        self.neighbourhood.as_ref()?.shift
    }

    fn swings(&self) -> bool {
        self.settings.physics && !(self.world.driven_bones().is_empty() && self.springs.is_empty())
    }

    /// Whether a step would change nothing, since the pose stands still and the bodies sleep under it.
    fn sleeps_through(&self, step: &Step) -> bool {
        self.world.is_asleep()
            && self.posed.is_some()
            && self.simulated.is_some()
            && step.entry != Entry::Reset
            && self.neighbourhood.is_none()
            && self.gravities.is_empty()
            && (self.animator).repeats(step.frame, self.animator.fade_at(step.tick))
    }

    fn simulate(&mut self, step: &Step, moment: Moment) {
        let before = self.simulated.replace(moment);
        self.settings.gravity =
            gravity_at(&self.gravities, step.frame as f32).unwrap_or(self.settings.gravity);
        let advance = match step.entry {
            _ if before.is_none() => Advance::Settle,
            Entry::Reset => Advance::Settle,
            Entry::Seam(range) => Advance::AcrossCut(step.frame + (range.end - range.start)),
            _ if self.touches.keep_physics_on() => Advance::Step,
            _ if step.speed == 0.0 && before == Some(moment) => Advance::Hold,
            _ => Advance::Step,
        };
        if self.springs.is_empty() {
            self.move_bodies(advance);
        } else {
            self.swing_springs(advance, step);
        }
    }

    fn move_bodies(&mut self, advance: Advance) {
        self.world.weigh_morphs(self.animator.weights());
        let (shift, world, settings) = (self.shift(), &mut self.world, &self.settings);
        simulate_shifted(&mut self.animator, shift, |bones, physics_off| {
            let pose = Animated { bones, physics_off };
            match advance {
                Advance::Settle => world.settle(pose, settings),
                Advance::AcrossCut(_) => world.step_across_cut(pose, settings),
                Advance::Hold => {}
                Advance::Step => world.step(pose, settings),
            }
            world.write(bones);
        });
    }

    fn swing_springs(&mut self, advance: Advance, step: &Step) {
        if let Advance::AcrossCut(uncut) = advance {
            self.animate(step.tick, uncut);
            let shift = self.shift();
            simulate_shifted(&mut self.animator, shift, |bones, _| {
                self.springs.step(bones, &self.settings);
                self.springs.lift(bones);
            });
            self.animate(step.tick, step.frame);
        }
        let (shift, springs, settings) = (self.shift(), &mut self.springs, &self.settings);
        simulate_shifted(
            &mut self.animator,
            shift,
            |bones, physics_off| match advance {
                _ if physics_off.iter().all(|&off| off) => {}
                Advance::Settle => springs.settle(bones, settings),
                Advance::AcrossCut(_) => springs.land(bones),
                Advance::Hold => springs.hold(bones),
                Advance::Step => springs.step(bones, settings),
            },
        );
    }
}

/// As [`Animator::simulate`], with the bones taken to the space in which the bodies move, and back.
fn simulate_shifted(
    animator: &mut Animator,
    shift: Option<[BoneMatrix; 2]>,
    physics: impl FnOnce(&mut [BoneMatrix], &[bool]),
) {
    animator.simulate(|bones, physics_off| {
        let carry = |bones: &mut [BoneMatrix], way: usize| {
            if let Some(shift) = &shift {
                bones
                    .iter_mut()
                    .for_each(|bone| *bone = compose(&shift[way], bone));
            }
        };
        carry(bones, 0);
        physics(bones, physics_off);
        carry(bones, 1);
    });
}

fn gravity_at(keys: &[(f32, [f32; 3])], frame: f32) -> Option<[f32; 3]> {
    let next = keys.partition_point(|key| key.0 <= frame);
    let (from, to) = (
        keys.get(next.saturating_sub(1))?,
        keys.get(next).or(keys.last())?,
    );
    let progress = if to.0 > from.0 {
        (frame - from.0) / (to.0 - from.0)
    } else {
        0.0
    };
    Some(glam::Vec3::from(from.1).lerp(to.1.into(), progress).into())
}

impl Simulation for Builtin {
    fn prepare(&mut self, plan: &Plan, clips: &[Clip]) {
        self.animator.prepare(plan, clips);
        self.touches.prepare(plan);
        self.animator.touch(&self.touches.all);
        if plan.life.listens != self.lip_sync.is_some() {
            self.live.pop_if(|_| !plan.life.listens);
            self.live.extend(plan.life.listens.then(HumanPose::default));
            self.lip_sync = plan.life.listens.then(|| LipSync::new(&self.rig));
            self.lay_live_poses();
        }
        self.set_neighbours(plan);
        self.settings = plan.settings;
        self.gravities.clone_from(&plan.gravities);
        self.catch_up = CatchUp::of(plan, clips)
            .filter(|_| self.swings())
            .map(Box::new);
        self.posed = None;
    }

    fn step(&mut self, step: &Step, pose: &mut Pose) {
        let step = &mut { *step };
        if self
            .overlays
            .iter()
            .any(|it| (it.start..it.gone().saturating_add(AFTERSWING)).contains(&step.tick))
        {
            step.speed = 1.0;
        }
        let moment = self.moment(step);
        self.take_inputs(step);
        if let Some(mut catch_up) = self.catch_up.take() {
            if let Some(state) = catch_up.step(step.tick, &self.rig, |rig| Box::new(Self::new(rig)))
            {
                self.restore(state);
            }
            self.catch_up = Some(catch_up);
        }
        let standing =
            step.speed == 0.0 && step.entry != Entry::Reset && !self.touches.keep_physics_on();
        if self.sleeps_through(step) {
            (self.posed, self.simulated) = (Some(moment), Some(moment));
        } else if !standing || self.posed != Some(moment) {
            self.animate(step.tick, step.frame);
            self.posed = Some(moment);
            if self.swings() {
                self.simulate(step, moment);
            } else {
                self.simulated = None;
            }
        }
        self.animator.write(pose);
    }

    fn is_at_rest(&self, tick: u64) -> bool {
        self.overlays
            .iter()
            .all(|it| tick >= it.gone().saturating_add(AFTERSWING))
            && self.catch_up.as_ref().is_none_or(|it| it.is_over(tick))
            && self.fade_at(tick) == 1.0
            && !self.touches.keep_physics_on()
    }

    fn save(&self, state: &mut Vec<u8>) -> bool {
        if let Some(moment) = &self.simulated {
            state.extend_from_slice(bytemuck::bytes_of(moment));
            state.extend_from_slice(self.springs.state());
            self.world.save(state);
        }
        true
    }

    fn restore(&mut self, state: &[u8]) -> bool {
        self.posed = None;
        self.simulated = state
            .split_at_checked(size_of::<Moment>())
            .filter(|(_, physics)| {
                let parts = physics.split_at_checked(self.springs.state().len());
                parts.is_some_and(|(springs, world)| {
                    self.springs.restore(springs) && self.world.restore(world)
                })
            })
            .map(|(moment, _)| bytemuck::pod_read_unaligned(moment));
        self.simulated.is_some() || state.is_empty()
    }
}
