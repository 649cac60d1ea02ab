//! The order of a tick, for a rig of nodes: keys, figure, gaze, expressions and constraints.

mod constraints;
mod gaze;
mod retarget;
pub(crate) mod stand_in;

use troupe_lanes::InstructionSet;
use troupe_protocol::pack::{Clip, Rig, compose};
use troupe_protocol::{BoneMatrix, Plan, Pose, PoseShape, Settings, Touch};

use crate::faces;
use crate::human::{HumanPose, set_weights};
use crate::keyed::Keyed;
use crate::layers::Mixer;
use crate::morphs::Morphs;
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
            retarget.prepare(plan, clips, self.set);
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

    pub fn animate(&mut self, frame: f64, fade: f32) {
        let (rig, keyed) = (&self.rig, &mut self.keyed);
        self.mixer.mix(frame, fade, keyed);
        set_weights(&mut keyed.morphs, &self.live_weights);
        if let Some(retarget) = &mut self.retarget {
            retarget.animate(frame, fade, keyed);
        }
        crate::touches::apply(&self.touches, keyed);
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
