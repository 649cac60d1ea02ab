//! The order of a tick, for a rig of MMD's kind.

use troupe_lanes::InstructionSet;
use troupe_protocol::pack::{Bone, Clip, Rig};
use troupe_protocol::{BoneMatrix, Plan, Pose, PoseShape, Settings, Touch};

use crate::human::{Human, HumanPose};
use crate::ik::Solver;
use crate::keyed::{Keyed, KeyedPose};
use crate::laid::{Laid, Side};
use crate::layers::Mixer;
use crate::morphs::Morphs;
use crate::schedule::{Stage, schedule};
use crate::skeleton::{Drive, Skeleton};

/// Poses a rig of MMD's kind. Its methods are explained on [`Animator`](crate::Animator).
pub(crate) struct BoneAnimator {
    rig: Rig,
    set: InstructionSet,
    mixer: Mixer,
    keyed: Keyed,
    morphs: Morphs,
    skeleton: Skeleton,
    solver: Solver,
    /// Before physics, and after it.
    groups: [Vec<Stage>; 2],
    /// The topmost bones that are updated before their parents, and so have to be placed again.
    before_parents: Vec<usize>,
    keeps_update_order: bool,
    channels: Vec<f32>,
    /// What the rig's bodies do to each bone.
    drives: Vec<Drive>,
    settings: Settings,
    /// Beneath the layers, and above them.
    laid: [Laid; 2],
    tick: u64,
    touches: Vec<Touch>,
    /// The frame and the fade that the bones were last posed for, while nothing else has changed.
    held: Option<(f64, f32)>,
    /// Physics has moved the bones since they were last posed.
    is_simulated: bool,
}

impl BoneAnimator {
    pub fn new(rig: &Rig, set: InstructionSet) -> Self {
        let skeleton = Skeleton::new(rig);
        // The parent of a root has no rank, which is before any.
        let rank = |bone: usize| {
            let record = rig.bones.get(bone)?;
            Some((record.flags & Bone::AFTER_PHYSICS != 0, record.layer, bone))
        };
        let precedes_parent = |&bone: &usize| rank(bone) < rank(rig.bones[bone].parent as usize);
        let mut order: Vec<_> = (0..rig.bones.len()).collect();
        order.sort_by_key(|&bone| rank(bone));
        let waiting = order.partition_point(|&b| rig.bones[b].flags & Bone::AFTER_PHYSICS == 0);
        let groups = [&order[..waiting], &order[waiting..]].map(|o| schedule(rig, &skeleton, o));
        let plan = Plan::new(Vec::new(), Settings::default());
        Self {
            rig: rig.clone(),
            set,
            mixer: Mixer::new(rig, &plan, &[], set),
            keyed: Keyed::rest(rig),
            morphs: Morphs::new(rig),
            before_parents: skeleton
                .topmost((0..rig.bones.len()).filter(precedes_parent).collect()),
            keeps_update_order: false,
            skeleton,
            solver: Solver::new(rig, set),
            groups,
            channels: vec![0.0; PoseShape::of(rig).channels],
            drives: vec![Drive::Nothing; rig.bones.len()],
            settings: plan.settings,
            laid: Default::default(),
            tick: 0,
            touches: Vec::new(),
            held: None,
            is_simulated: false,
        }
    }

    pub fn set_drive(&mut self, bone: usize, drive: Drive) {
        self.drives[bone] = drive;
        self.held = None;
    }

    pub fn keep_update_order(&mut self) {
        self.keeps_update_order = true;
        self.held = None;
    }

    pub fn prepare(&mut self, plan: &Plan, clips: &[Clip]) {
        self.mixer = Mixer::new(&self.rig, plan, clips, self.set);
        self.settings = plan.settings;
        self.held = None;
        self.skeleton.drives.fill(Drive::Nothing);
    }

    /// `metres` is the length of one of the rig's units.
    pub fn lay(&mut self, side: Side, poses: &[HumanPose], metres: f32) {
        let hip_metres = self.human().hips.y * metres;
        self.laid[side as usize].set(poses, Some(hip_metres));
        self.held = None;
    }

    pub fn has_laid(&self) -> bool {
        !self.laid.iter().all(Laid::is_empty)
    }

    pub fn set_tick(&mut self, tick: u64) {
        self.tick = tick;
        self.held.take_if(|_| self.mixer.has_overlays());
    }

    pub fn weights(&self) -> &[f32] {
        &self.keyed.morphs
    }

    pub fn touch(&mut self, touches: &[Touch]) {
        touches.clone_into(&mut self.touches);
        self.held = None;
    }

    pub fn set_outside_parents(&mut self, parents: &[(usize, BoneMatrix)]) {
        self.skeleton.set_outside_parents(parents);
        self.held = None;
    }

    pub fn human(&self) -> &Human {
        &self.mixer.human
    }

    pub fn world(&self) -> &[BoneMatrix] {
        &self.skeleton.world[..self.drives.len()]
    }

    pub fn fade_at(&self, tick: u64) -> f32 {
        self.mixer.fade_at(tick)
    }

    fn key(&mut self, frame: f64, fade: f32) {
        let keyed = &mut self.keyed;
        self.mixer.mix(self.tick, frame, fade, &self.laid, keyed);
        self.mixer.correct(frame, &self.touches, keyed);
    }

    pub fn keyed_at(&mut self, frame: f64) -> KeyedPose {
        self.held = None;
        self.key(frame, 1.0);
        self.keyed.to_pose()
    }

    fn moment(&self, frame: f64, fade: f32) -> (f64, f32) {
        (frame.min(self.mixer.last_change()), fade)
    }

    pub fn repeats(&self, frame: f64, fade: f32) -> bool {
        self.held == Some(self.moment(frame, fade))
    }

    pub fn animate(&mut self, frame: f64, fade: f32) {
        if self.repeats(frame, fade) && !self.is_simulated {
            return;
        }
        let moment = self.moment(frame, fade);
        (self.held, self.is_simulated) = (Some(moment), false);
        self.key(moment.0, fade);
        let (rig, keyed) = (&self.rig, &mut self.keyed);
        self.morphs.spread(rig, &mut keyed.morphs);
        self.skeleton.is_solved = keyed.is_solved;
        if !keyed.is_solved {
            self.skeleton.fix_axes(&mut keyed.bones);
            self.morphs.move_bones(rig, &keyed.morphs, &mut keyed.bones);
        }

        let first_material = PoseShape::material_channel(rig.morphs.len(), 0);
        let (channels, materials) = self.channels.split_at_mut(first_material);
        channels[PoseShape::VISIBILITY] = keyed.visibility;
        channels[PoseShape::FIRST_MORPH..].copy_from_slice(&keyed.morphs);
        materials.copy_from_slice(bytemuck::cast_slice(&rig.animated_materials));
        self.morphs.tint_materials(rig, &keyed.morphs, materials);

        if self.settings.physics {
            self.skeleton.drives.copy_from_slice(&self.drives);
        }
        self.skeleton.reset(&keyed.bones);
        self.solver.start_tick();
        // Bones that wait for physics may carry bodies too, so they are posed once without it.
        self.update_group(0);
        self.update_group(1);
        // Solved keys come from bones that all hung from their parents.
        if self.keeps_update_order && !self.skeleton.is_solved {
            return;
        }
        for &bone in &self.before_parents {
            self.skeleton.place_with_descendants(bone);
        }
    }

    pub fn simulate(&mut self, physics: impl FnOnce(&mut [BoneMatrix], &[bool])) {
        let bones = &mut self.skeleton.world[..self.drives.len()];
        physics(bones, &self.keyed.physics_off);
        self.is_simulated = true;
        self.skeleton.follow_bodies();
        self.update_group(1);
    }

    pub fn write(&self, pose: &mut Pose) {
        let (bones, channels) = pose.parts_mut();
        bones.copy_from_slice(self.world());
        channels.copy_from_slice(&self.channels);
    }

    pub fn bones_mut(&mut self) -> &mut [BoneMatrix] {
        self.held = None;
        &mut self.skeleton.world[..self.drives.len()]
    }

    fn update_group(&mut self, group: usize) {
        for stage in &self.groups[group] {
            for &bone in &stage.bones {
                self.skeleton.update(bone as usize);
            }
            for batch in stage.batches.iter().filter(|_| self.settings.ik) {
                self.solver
                    .solve(batch, &self.keyed.chains, &mut self.skeleton);
            }
        }
    }
}
