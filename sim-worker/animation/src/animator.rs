//! One way to pose every rig.

use troupe_lanes::InstructionSet;
use troupe_protocol::pack::{Clip, Rig};
use troupe_protocol::{BoneMatrix, METRES_PER_UNIT, Plan, Pose, Touch};

use crate::bone_animator::BoneAnimator;
use crate::human::HumanPose;
use crate::keyed::KeyedPose;
use crate::nodes::NodeAnimator;
use crate::skeleton::Drive;

/// Poses one rig. Posing it allocates nothing.
///
/// Without physics a tick is [`animate`](Self::animate) and [`write`](Self::write). With it,
/// [`simulate`](Self::simulate) comes between the two.
pub struct Animator(Kind);

enum Kind {
    Bones(Box<BoneAnimator>),
    Nodes(Box<NodeAnimator>),
}

macro_rules! either {
    ($kind:expr, $animator:ident => $call:expr) => {
        match $kind {
            Kind::Bones($animator) => $call,
            Kind::Nodes($animator) => $call,
        }
    };
}

impl Animator {
    /// Stands at rest until it is given a plan.
    pub fn new(rig: &Rig) -> Self {
        Self::with_instruction_set(rig, InstructionSet::best())
    }

    pub fn with_instruction_set(rig: &Rig, set: InstructionSet) -> Self {
        Self(if rig.nodes.is_empty() {
            Kind::Bones(Box::new(BoneAnimator::new(rig, set)))
        } else {
            Kind::Nodes(Box::new(NodeAnimator::new(rig, set)))
        })
    }

    /// Says what the rig's bodies do to a bone. It counts while a plan has physics on.
    pub fn set_drive(&mut self, bone: usize, drive: Drive) {
        if let Kind::Bones(animator) = &mut self.0 {
            animator.set_drive(bone, drive);
        }
    }

    /// Leaves a bone that is updated before its parent as if that were at the origin, as
    /// babylon-mmd does.
    pub fn keep_update_order(&mut self) {
        if let Kind::Bones(animator) = &mut self.0 {
            animator.keep_update_order();
        }
    }

    /// Binds the clips of the plan's layers to the rig.
    pub fn prepare(&mut self, plan: &Plan, clips: &[Clip]) {
        either!(&mut self.0, animator => animator.prepare(plan, clips));
    }

    /// Lays a pose over the layers, until it is given another. It outlasts a change of plan.
    pub fn lay_over(&mut self, pose: &HumanPose) {
        match &mut self.0 {
            Kind::Bones(animator) => animator.lay_over(pose, METRES_PER_UNIT),
            Kind::Nodes(animator) => animator.lay_over(pose),
        }
    }

    /// Poses bones and morphs by hand, until it is given other touches.
    pub fn touch(&mut self, touches: &[Touch]) {
        either!(&mut self.0, animator => animator.touch(touches));
    }

    /// How far the plan's cross-fade has gone at a tick, from 0 to 1.
    pub fn fade_at(&self, tick: u64) -> f32 {
        either!(&self.0, animator => animator.fade_at(tick))
    }

    /// Poses every bone and channel as the layers have it at a frame of the show.
    pub fn animate(&mut self, frame: f64, fade: f32) {
        either!(&mut self.0, animator => animator.animate(frame, fade));
    }

    /// What the layers, the corrections and the touches say together. It leaves the bones unposed.
    pub fn keyed_at(&mut self, frame: f64) -> KeyedPose {
        either!(&mut self.0, animator => animator.keyed_at(frame))
    }

    /// The posed bones, in model space. A change lasts until the next [`animate`](Self::animate).
    pub fn bones_mut(&mut self) -> &mut [BoneMatrix] {
        either!(&mut self.0, animator => animator.bones_mut())
    }

    /// Lets `physics` overwrite the bones that it drives, then poses all that depends on them.
    /// Springs carry the bones below them by themselves.
    ///
    /// `physics` gets the animated bones, and for each that can have a body whether a key has its
    /// physics off.
    pub fn simulate(&mut self, physics: impl FnOnce(&mut [BoneMatrix], &[bool])) {
        either!(&mut self.0, animator => animator.simulate(physics));
    }

    /// `pose` has the shape of the rig.
    pub fn write(&self, pose: &mut Pose) {
        either!(&self.0, animator => animator.write(pose));
    }
}
