//! Two ways to play a rig: as the player does, and with a hand on the solver itself.

use std::path::{Path, PathBuf};

use glam::Vec3;
use troupe_animation::{Animator, Drive};
use troupe_lanes::InstructionSet;
use troupe_physics::{Animated, World};
use troupe_protocol::import::{Content, Wanted};
use troupe_protocol::pack::{Body, Clip, NONE, Rig};
use troupe_protocol::{BoneMatrix, Layer, Plan, Pose, Settings, Simulation, TimeMap};
use troupe_worker::Builtin;

pub fn no_floor() -> Settings {
    Settings {
        floor: false,
        ..Settings::default()
    }
}

pub fn position(bone: &BoneMatrix) -> Vec3 {
    bone.map(|row| row[3]).into()
}

pub fn mean(values: impl IntoIterator<Item = f32>) -> f32 {
    let (sum, count) = values
        .into_iter()
        .fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

pub fn gaps<'a>(a: &'a [Vec3], b: &'a [Vec3]) -> impl Iterator<Item = f32> + 'a {
    a.iter().zip(b).map(|(a, b)| a.distance(*b))
}

pub fn dynamic_bones(rig: &Rig) -> Vec<usize> {
    let dynamic = rig
        .bodies
        .iter()
        .filter(|body| body.mode != Body::KINEMATIC && body.bone != NONE);
    dynamic.map(|body| body.bone as usize).collect()
}

/// A path in the folder of real models and their references that may lie beside the workspace.
pub fn shared(path: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../shared")
        .join(path);
    path.exists().then_some(path)
}

pub fn corpus(model: &str, motions: &[&str]) -> Option<(Rig, Vec<Clip>)> {
    let folder = shared("corpus")?;
    let open = |path: &str| {
        troupe_import::open_without_textures(&folder.join(path), Wanted::Anything)
            .unwrap()
            .content
    };
    let Content::Model(model) = open(model) else {
        panic!("{model} is not a model")
    };
    let clip = |path: &&str| match open(path) {
        Content::Motion(clip) => *clip,
        _ => panic!("{path} is not a motion"),
    };
    Some((model.rig, motions.iter().map(clip).collect()))
}

pub struct Player {
    pub simulation: Builtin,
    pub plan: Plan,
    pub pose: Pose,
    /// The next one.
    pub tick: u64,
    clips: Vec<Clip>,
    dynamic: Vec<usize>,
}

impl Player {
    pub fn new(rig: &Rig, clips: &[Clip], settings: Settings) -> Self {
        let plan = Plan::new((0..clips.len() as u32).map(Layer::of).collect(), settings);
        let mut simulation = Builtin::new(rig);
        simulation.prepare(&plan, clips);
        Self {
            simulation,
            plan,
            pose: Pose::rest(rig),
            tick: 0,
            clips: clips.to_vec(),
            dynamic: dynamic_bones(rig),
        }
    }

    /// Goes on under a changed plan.
    pub fn replan(&mut self, change: impl FnOnce(&mut Plan)) {
        let time = TimeMap {
            tick: self.tick,
            frame: self.plan.time.frame_at(self.tick as f64),
            ..self.plan.time
        };
        self.plan = Plan {
            first_tick: self.tick,
            reset: self.tick == 0,
            time,
            ..self.plan.clone()
        };
        change(&mut self.plan);
        self.simulation.prepare(&self.plan, &self.clips);
    }

    pub fn seek(&mut self, frame: f64) {
        self.replan(|plan| (plan.time.frame, plan.reset) = (frame, true));
    }

    pub fn step(&mut self) -> &Pose {
        self.simulation
            .step(&self.plan.step(self.tick, &[]), &mut self.pose);
        self.tick += 1;
        &self.pose
    }

    /// Takes that many steps, and gives the positions of the dynamic bones.
    pub fn play(&mut self, ticks: u64) -> Vec<Vec3> {
        for _ in 0..ticks {
            self.step().check().unwrap();
        }
        self.dynamic
            .iter()
            .map(|&bone| position(&self.pose.bones()[bone]))
            .collect()
    }
}

/// Starts with every body on its bone, as Bullet's players do, where Troupe would first settle.
pub struct Unsettled {
    pub world: World,
    animator: Animator,
    pose: Pose,
    tick: u32,
}

impl Unsettled {
    pub fn new(rig: &Rig, clip: &Clip, set: InstructionSet) -> Self {
        let (mut animator, world) = (Animator::new(rig), World::with_instruction_set(rig, set));
        for driven in world.driven_bones() {
            animator.set_drive(
                driven.bone,
                if driven.moves {
                    Drive::Whole
                } else {
                    Drive::Rotation
                },
            );
        }
        animator.prepare(
            &Plan::new(vec![Layer::of(0)], no_floor()),
            std::slice::from_ref(clip),
        );
        Self {
            world,
            animator,
            pose: Pose::rest(rig),
            tick: 0,
        }
    }

    pub fn play_to(&mut self, frame: u32, settings: &Settings) -> &Pose {
        while self.tick <= 2 * frame {
            self.animator.animate(f64::from(self.tick) / 2.0, 1.0);
            self.animator.simulate(|bones, physics_off| {
                match self.tick {
                    0 => self.world.reset(Animated { bones, physics_off }),
                    _ => self.world.step(Animated { bones, physics_off }, settings),
                }
                self.world.write(bones);
            });
            self.tick += 1;
        }
        self.animator.write(&mut self.pose);
        &self.pose
    }
}
