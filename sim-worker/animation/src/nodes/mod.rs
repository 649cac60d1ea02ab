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
use crate::human::{HumanPose, set_weights};
use crate::keyed::{Keyed, KeyedPose};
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
    /// Of a humanoid.
    retarget: Option<Retarget>,
    live_weights: Vec<(usize, f32)>,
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
            live_weights: Vec::with_capacity(rig.morphs.len()),
            touches: Vec::new(),
            world: rig.rest_matrices(),
        }
    }

    pub fn prepare(&mut self, plan: &Plan, clips: &[Clip]) {
        self.mixer = Mixer::new(&self.rig, plan, clips, self.set);
        if let Some(retarget) = &mut self.retarget {
            retarget.prepare(plan, &for_stand_in(&self.rig, plan, clips), self.set);
        }
    }

    pub fn lay_over(&mut self, pose: &HumanPose) {
        self.live_weights.clone_from(&pose.expressions);
        if let Some(retarget) = &mut self.retarget {
            retarget.lay_over(pose);
        }
    }

    pub fn touch(&mut self, touches: &[Touch]) {
        touches.clone_into(&mut self.touches);
    }

    pub fn fade_at(&self, tick: u64) -> f32 {
        self.mixer.fade_at(tick)
    }

    fn key(&mut self, frame: f64, fade: f32) {
        let keyed = &mut self.keyed;
        self.mixer.mix(frame, fade, keyed);
        set_weights(&mut keyed.morphs, &self.live_weights);
        if let Some(retarget) = &mut self.retarget {
            retarget.animate(frame, fade, keyed);
        }
        self.mixer.correct(frame, keyed);
        crate::touches::apply(&self.touches, keyed);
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
