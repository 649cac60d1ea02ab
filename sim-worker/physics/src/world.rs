//! The physics of one model, and the stages of its step.

use troupe_lanes::{InstructionSet, Kernel, LANES, Wide};
use troupe_protocol::pack::Rig;
use troupe_protocol::{BoneMatrix, IDENTITY, Settings};

use crate::bodies::Bodies;
use crate::collision::Collisions;
use crate::contacts::Contacts;
use crate::driven::{DrivenBone, driven_bones};
use crate::easing::Easing;
use crate::follow::Follower;
use crate::impulses::Impulses;
use crate::joints::Joints;
use crate::layout::Layout;
use crate::motion::{self, Pace, Surroundings};
use crate::obstacle::Obstacle;
use crate::rows::Change;
use crate::stillness::Stillness;
use crate::tether::tethers;
use crate::{PASSES, state};

/// Settling eases the limbs into the pose, and then holds it.
const EASING_TICKS: u32 = 24;
const HOLDING_TICKS: (usize, usize) = (16, 120);
/// A large rig holds for fewer ticks, so that a seek stays quick: this many, times its bodies.
const HOLDING_WORK: usize = 100_000;
/// The share of its speed that a body keeps each tick meanwhile: about critical damping for hair.
const SETTLING_CALM: f32 = 0.88;

/// The pose that the animation gives, with an entry for each bone of the rig.
#[derive(Clone, Copy, Debug)]
pub struct Animated<'a> {
    /// Rigid, and in model space.
    pub bones: &'a [BoneMatrix],
    /// True while a motion has switched the bone's physics off.
    pub physics_off: &'a [bool],
}

/// The bodies and joints of one model. Only [`World::new`] allocates.
pub struct World {
    instruction_set: InstructionSet,
    bodies: Bodies,
    follower: Follower,
    easing: Easing,
    joints: Joints,
    collisions: Collisions,
    contacts: Contacts,
    surroundings: Surroundings,
    stillness: Stillness,
    impulses: Impulses,
    /// The bodies never sleep, and tremble under a still pose as they do under Bullet. It is true for
    /// a rig with a motor, which may turn too slowly to count as moving.
    pub is_restless: bool,
    /// Where each obstacle is.
    obstacles: Vec<BoneMatrix>,
    /// The slot of each of the rig's own bodies.
    slots: Vec<u32>,
    /// For each slot, what the solver does to its velocity, and to its position alone.
    changes: Vec<Change>,
    pushes: Vec<Change>,
    /// For each slot, the matrix that it gives its bone.
    bones: Vec<BoneMatrix>,
    driven: Vec<DrivenBone>,
}

/// Runs a stage in the world's instruction set. Each is a function of its own, which keeps them
/// apart in a profile.
macro_rules! stage {
    ($world:expr, $name:ident, |$this:ident| $body:expr) => {{
        struct $name<'a>(&'a mut World);

        impl Kernel for $name<'_> {
            type Output = ();

            #[inline(always)]
            fn run<F: Wide>(self) {
                let $this = self.0;
                $body
            }
        }
        let instruction_set = $world.instruction_set;
        instruction_set.run($name($world))
    }};
}

impl World {
    /// At the rest pose. The rig must have passed its check.
    pub fn new(rig: &Rig) -> Self {
        Self::with_instruction_set(rig, InstructionSet::best())
    }

    /// Every instruction set gives the same bits.
    pub fn with_instruction_set(rig: &Rig, instruction_set: InstructionSet) -> Self {
        Self::build(rig, &[], instruction_set)
    }

    /// A world with the same bodies in the same motion, but with other obstacles.
    /// [`Self::obstacles_mut`] places those.
    pub fn among(&self, rig: &Rig, obstacles: &[Obstacle]) -> Self {
        let mut world = Self::build(rig, obstacles, self.instruction_set);
        for (&from, &to) in self.slots.iter().zip(&world.slots) {
            world
                .bodies
                .set_motion(to as usize, self.bodies.motion(from as usize));
        }
        world.place_bones();
        world
    }

    fn build(rig: &Rig, obstacles: &[Obstacle], instruction_set: InstructionSet) -> Self {
        let (own, rig) = (rig.bodies.len(), &mut rig.clone());
        if !obstacles.is_empty() {
            let foreign = (rig.bones.len() as u32..)
                .zip(obstacles)
                .map(|(bone, it)| it.as_body(bone));
            rig.bodies = rig.bodies.iter().copied().chain(foreign).collect();
        }
        let (layout, tethers, bone_order) = (Layout::of(rig, own), tethers(rig), rig.descent());
        let slots = layout.body_in.len();
        let mut world = Self {
            instruction_set,
            bodies: Bodies::new(rig, &layout, &tethers),
            follower: Follower::new(rig, &layout, &tethers, &bone_order),
            easing: Easing::new(rig, &bone_order),
            joints: Joints::new(rig, &layout),
            collisions: Collisions::new(rig, &layout),
            contacts: Contacts::new(slots, layout.kinematic_blocks * LANES),
            surroundings: Surroundings::new(&Settings::default()),
            stillness: Stillness::new(rig, &layout, &tethers),
            impulses: Impulses::new(rig, &layout),
            is_restless: !rig.motors.is_empty(),
            obstacles: vec![IDENTITY; obstacles.len()],
            slots: layout.slot_of[..own].into(),
            changes: vec![Change::default(); slots],
            pushes: vec![Change::default(); slots],
            bones: vec![Default::default(); slots],
            driven: driven_bones(rig, &layout),
        };
        world.place_bones();
        world
    }

    pub fn driven_bones(&self) -> &[DrivenBone] {
        &self.driven
    }

    /// Rigid matrices, which hold for the steps that follow.
    pub fn obstacles_mut(&mut self) -> &mut [BoneMatrix] {
        &mut self.obstacles
    }

    /// Takes the weights of the rig's morphs, for those that push bodies.
    pub fn weigh_morphs(&mut self, weights: &[f32]) {
        self.impulses.weigh(weights);
    }

    /// Whether a step does nothing until the pose or the settings change.
    pub fn is_asleep(&self) -> bool {
        self.stillness.is_asleep()
    }

    /// Forgets the past, and puts every body on its bone, at rest.
    pub fn reset(&mut self, pose: Animated) {
        self.aim(pose);
        self.stillness.wake(&mut self.bodies);
        motion::place(&mut self.bodies);
        self.collisions.manifolds.clear();
        self.place_bones();
    }

    /// Forgets the past, and lets the bodies come to hang from this pose. Costs 40 to 144 steps.
    pub fn settle(&mut self, pose: Animated, settings: &Settings) {
        self.surroundings = Surroundings {
            calm: SETTLING_CALM,
            ..Surroundings::new(settings)
        };
        let mut easing = std::mem::take(&mut self.easing);
        easing.aim(pose.bones);
        self.reset(Animated {
            bones: easing.ease(0.0),
            ..pose
        });
        for tick in 1..=EASING_TICKS {
            let time = tick as f32 / EASING_TICKS as f32;
            let bones = easing.ease(time * time * (3.0 - 2.0 * time));
            self.tick(Animated { bones, ..pose }, false);
        }
        self.easing = easing;
        for _ in 0..(HOLDING_WORK / self.bones.len()).clamp(HOLDING_TICKS.0, HOLDING_TICKS.1) {
            // Damping holds the bodies back here, so they would seem to have come to rest.
            self.stillness.wake(&mut self.bodies);
            self.tick(pose, false);
        }
    }

    /// Advances one tick, to this pose. A jump in the pose carries the chains along.
    pub fn step(&mut self, pose: Animated, settings: &Settings) {
        self.surroundings = Surroundings::new(settings);
        self.tick(pose, false);
    }

    /// As [`step`](Self::step), to a pose that does not follow from the last, as at the seam of a
    /// loop. Every chain is carried with what it hangs from, and keeps its swing.
    pub fn step_across_cut(&mut self, pose: Animated, settings: &Settings) {
        self.surroundings = Surroundings::new(settings);
        self.tick(pose, true);
    }

    /// Overwrites the driven bones with where their bodies put them.
    pub fn write(&self, bones: &mut [BoneMatrix]) {
        for driven in &self.driven {
            bones[driven.bone] = self.bones[driven.slot];
        }
    }

    /// Appends the whole state: at most 5 KiB, and 1 KiB for each body.
    pub fn save(&self, state: &mut Vec<u8>) {
        state::save(
            &self.bodies,
            &self.collisions.manifolds,
            &self.stillness,
            state,
        );
    }

    /// Takes back exactly what [`save`](Self::save) wrote for the same rig. Returns false, and
    /// changes nothing, if the bytes do not fit.
    #[must_use]
    pub fn restore(&mut self, state: &[u8]) -> bool {
        let restored = state::restore(
            &mut self.bodies,
            &mut self.collisions.manifolds,
            &mut self.stillness,
            state,
        )
        .is_some();
        self.place_bones();
        restored
    }

    fn tick(&mut self, pose: Animated, cut: bool) {
        let jumped = self.aim(pose);
        if jumped {
            self.stillness.wake(&mut self.bodies);
        }
        if jumped || cut && !self.is_asleep() {
            self.follower.carry(&mut self.bodies);
            self.collisions
                .manifolds
                .carry(|slot| self.follower.jump_of(slot));
        }
        stage!(self, MeasurePace, |world| {
            let pace = match world.is_restless || world.impulses.any_acts() {
                true => Pace::Brisk,
                false => motion::pace::<F>(&world.bodies),
            };
            world
                .stillness
                .count(pace, &world.surroundings, &mut world.bodies)
        });
        if self.is_asleep() {
            return;
        }
        stage!(self, Advance, |world| {
            motion::advance::<F>(&mut world.bodies, &world.surroundings);
        });
        if self.surroundings.calm == 1.0 {
            self.impulses.apply(&mut self.bodies);
        }
        stage!(self, FindPairs, |world| {
            let floor = world.surroundings.floor;
            world.collisions.find_pairs::<F>(&world.bodies, floor);
        });
        stage!(self, TestPairs, |world| {
            world.collisions.test_pairs::<F>(&world.bodies.records);
        });
        self.collisions.update_manifolds(&self.bodies.records);
        stage!(self, PrepareJoints, |world| {
            world
                .joints
                .prepare::<F>(&world.bodies.records, world.stillness.is_calm());
        });
        stage!(self, PrepareContacts, |world| {
            let (manifolds, records) = (&world.collisions.manifolds, &world.bodies.records);
            let (fall, changes) = (world.surroundings.fall, &mut world.changes);
            world
                .contacts
                .prepare::<F>(manifolds, records, fall, changes);
        });
        stage!(self, PushApart, |world| {
            world.contacts.push_apart::<F>(&mut world.pushes);
        });
        for _ in 0..PASSES {
            stage!(self, SolveJoints, |world| {
                world.joints.pass::<F>(&mut world.changes);
            });
            stage!(self, SolveContacts, |world| {
                world.contacts.pass::<F>(&mut world.changes);
            });
        }
        self.contacts.remember(&mut self.collisions.manifolds);
        stage!(self, Finish, |world| {
            motion::finish::<F>(
                &mut world.bodies,
                &mut world.changes,
                &mut world.pushes,
                world.stillness.liveliness(),
            );
            if world.stillness.has_drifts() {
                world
                    .stillness
                    .measure::<F>(&world.bodies, &world.collisions.manifolds);
            }
        });
        self.place_bones();
    }

    /// Returns whether the pose jumps.
    fn aim(&mut self, pose: Animated) -> bool {
        struct Aim<'a>(&'a mut World, &'a [BoneMatrix]);

        impl Kernel for Aim<'_> {
            type Output = bool;

            #[inline(always)]
            fn run<F: Wide>(self) -> bool {
                self.0
                    .follower
                    .aim::<F>(&mut self.0.bodies, self.1, &self.0.obstacles)
            }
        }
        self.follower
            .read_switches(&mut self.bodies, pose.physics_off);
        self.instruction_set.run(Aim(self, pose.bones))
    }

    fn place_bones(&mut self) {
        stage!(self, PlaceBones, |world| {
            world.stillness.smooth::<F>(&world.bodies);
            motion::place_bones::<F>(&world.bodies, world.stillness.shown(), &mut world.bones);
        });
    }
}
