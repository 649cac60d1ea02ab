//! The order of a tick, for a rig of nodes: keys, figure, gaze, expressions and constraints.

mod constraints;
mod gaze;
mod retarget;
pub(crate) mod stand_in;

use troupe_lanes::InstructionSet;
use troupe_protocol::pack::{Clip, Rig, Spline, compose};
use troupe_protocol::{BoneMatrix, Plan, Pose, PoseShape, Settings, Touch};

use crate::binding::Binder;
use crate::faces;
use crate::human::HumanPose;
use crate::keyed::{Keyed, KeyedPose};
use crate::laid::{Laid, Side};
use crate::layers::Mixer;
use crate::morphs::Morphs;
use crate::splines::Targets;
use retarget::Retarget;

pub(crate) struct NodeAnimator {
    rig: Rig,
    set: InstructionSet,
    mixer: Mixer,
    keyed: Keyed,
    morphs: Morphs,
    descent: Vec<u32>,
    /// Only a humanoid has one.
    retarget: Option<Retarget>,
    /// The faces beneath the layers, and above them.
    laid: [Laid; 2],
    tick: u64,
    /// Some layer turns the nodes themselves, so a stance would be added to it.
    plays_nodes: bool,
    touches: Vec<Touch>,
    world: Vec<BoneMatrix>,
}

/// A clip that turns the nodes themselves must not turn them a second time by way of the stand-in.
fn for_stand_in(rig: &Rig, plan: &Plan, clips: &[Clip]) -> Vec<Clip> {
    let (targets, binder) = (Targets::new(rig), Binder::new(rig).with_nodes(rig));
    let turns_nodes = |at: u32, clip: &Clip| {
        let mut rotations = clip
            .splines
            .iter()
            .filter(|it| it.property == Spline::ROTATION);
        rotations.any(|it| targets.find(clip, it).is_some())
            || plan.corrections.iter().any(|it| it.clip == at)
                && !binder.bind(clip).bones.is_empty()
    };
    (0..)
        .zip(clips)
        .map(|(at, clip)| {
            if turns_nodes(at, clip) {
                Clip::default()
            } else {
                clip.clone()
            }
        })
        .collect()
}

impl NodeAnimator {
    pub fn new(rig: &Rig, set: InstructionSet) -> Self {
        let plan = Plan::new(Vec::new(), Settings::default());
        Self {
            rig: rig.clone(),
            set,
            mixer: Mixer::new(rig, &plan, &[], set),
            keyed: Keyed::rest(rig),
            morphs: Morphs::new(rig),
            descent: rig.descent(),
            retarget: Retarget::new(rig, set),
            laid: Default::default(),
            tick: 0,
            plays_nodes: false,
            touches: Vec::new(),
            world: rig.rest_matrices(),
        }
    }

    pub fn prepare(&mut self, plan: &Plan, clips: &[Clip]) {
        self.mixer = Mixer::new(&self.rig, plan, clips, self.set);
        if let Some(retarget) = &mut self.retarget {
            let passed = for_stand_in(&self.rig, plan, clips);
            let is_withheld = |at: usize| {
                clips
                    .get(at)
                    .is_some_and(|it| it.splines.len() != passed[at].splines.len())
            };
            self.plays_nodes = plan.layers.iter().any(|it| is_withheld(it.clip as usize));
            retarget.prepare(plan, &passed, self.set);
        }
    }

    pub fn lay(&mut self, side: Side, poses: &[HumanPose]) {
        self.laid[side as usize].set(poses, None);
        if let Some(retarget) = &mut self.retarget {
            let is_withheld = side == Side::Under && self.plays_nodes;
            retarget.lay(side, if is_withheld { &[] } else { poses });
        }
    }

    pub fn set_tick(&mut self, tick: u64) {
        self.tick = tick;
    }

    pub fn weights(&self) -> &[f32] {
        &self.keyed.morphs
    }

    pub fn world(&self) -> &[BoneMatrix] {
        &self.world
    }

    pub fn touch(&mut self, touches: &[Touch]) {
        touches.clone_into(&mut self.touches);
    }

    pub fn fade_at(&self, tick: u64) -> f32 {
        self.mixer.fade_at(tick)
    }

    fn key(&mut self, frame: f64, fade: f32) {
        let keyed = &mut self.keyed;
        self.mixer.mix(self.tick, frame, fade, &self.laid, keyed);
        if let Some(retarget) = &mut self.retarget {
            retarget.animate(self.tick, frame, fade, keyed);
        }
        self.mixer.correct(frame, &self.touches, keyed);
    }

    pub fn keyed_at(&mut self, frame: f64) -> KeyedPose {
        self.key(frame, 1.0);
        self.keyed.to_pose()
    }

    pub fn animate(&mut self, frame: f64, fade: f32) {
        self.key(frame, fade);
        let (rig, keyed) = (&self.rig, &mut self.keyed);
        faces::resolve(&rig.expressions, &mut keyed.morphs);
        self.morphs.spread(rig, &mut keyed.morphs);
        self.morphs
            .tint_materials(rig, &keyed.morphs, &mut keyed.materials);
        constraints::apply(rig, &mut keyed.nodes);
        for bone in self.descent.iter().map(|&bone| bone as usize) {
            let local = keyed.nodes[bone].matrix();
            let parent = self.world.get(rig.bones[bone].parent as usize);
            self.world[bone] = parent.map_or(local, |parent| compose(parent, &local));
        }
    }

    pub fn bones_mut(&mut self) -> &mut [BoneMatrix] {
        &mut self.world
    }

    pub fn simulate(&mut self, physics: impl FnOnce(&mut [BoneMatrix], &[bool])) {
        physics(&mut self.world, &self.keyed.physics_off);
    }

    pub fn write(&self, pose: &mut Pose) {
        let (bones, channels) = pose.parts_mut();
        bones.copy_from_slice(&self.world);
        channels[PoseShape::VISIBILITY] = self.keyed.visibility;
        let (morphs, materials) =
            channels[PoseShape::FIRST_MORPH..].split_at_mut(self.keyed.morphs.len());
        morphs.copy_from_slice(&self.keyed.morphs);
        materials.copy_from_slice(&self.keyed.materials);
    }
}
