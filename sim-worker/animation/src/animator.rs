//! Poses a rig, whether it is of MMD's kind or made of nodes.

use troupe_lanes::InstructionSet;
use troupe_protocol::pack::{Clip, Rig};
use troupe_protocol::{BoneMatrix, METRES_PER_UNIT, Plan, Pose, Touch};

use crate::bone_animator::BoneAnimator;
use crate::human::HumanPose;
use crate::keyed::KeyedPose;
use crate::laid::Side;
use crate::life::Life;
use crate::nodes::NodeAnimator;
use crate::skeleton::Drive;

/// Poses one rig. Posing it allocates nothing.
///
/// Without physics a tick is [`animate`](Self::animate) and [`write`](Self::write). With it,
/// [`simulate`](Self::simulate) comes between the two.
pub struct Animator {
    kind: Kind,
    rig: Rig,
    life: Option<Box<Life>>,
}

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

impl Kind {
    fn lay(&mut self, side: Side, poses: &[HumanPose]) {
        match self {
            Self::Bones(animator) => animator.lay(side, poses, METRES_PER_UNIT),
            Self::Nodes(animator) => animator.lay(side, poses),
        }
    }
}

impl Animator {
    /// Stands at rest until it is given a plan.
    pub fn new(rig: &Rig) -> Self {
        Self::with_instruction_set(rig, InstructionSet::best())
    }

    pub fn with_instruction_set(rig: &Rig, set: InstructionSet) -> Self {
        let kind = if rig.nodes.is_empty() {
            Kind::Bones(Box::new(BoneAnimator::new(rig, set)))
        } else {
            Kind::Nodes(Box::new(NodeAnimator::new(rig, set)))
        };
        Self {
            kind,
            rig: rig.clone(),
            life: None,
        }
    }

    /// Says what the rig's bodies do to a bone. It counts while a plan has physics on.
    pub fn set_drive(&mut self, bone: usize, drive: Drive) {
        if let Kind::Bones(animator) = &mut self.kind {
            animator.set_drive(bone, drive);
        }
    }

    /// Leaves a bone that is updated before its parent as if that were at the origin, as
    /// babylon-mmd does.
    pub fn keep_update_order(&mut self) {
        if let Kind::Bones(animator) = &mut self.kind {
            animator.keep_update_order();
        }
    }

    /// Binds the clips of the plan's layers to the rig.
    pub fn prepare(&mut self, plan: &Plan, clips: &[Clip]) {
        either!(&mut self.kind, animator => animator.prepare(plan, clips));
        self.life = Life::of(&self.rig, plan).map(Box::new);
        self.kind.lay(Side::Under, &[]);
    }

    /// Lays poses over the layers, bottom first, until it is given others. They outlast a change of plan.
    pub fn lay_over(&mut self, poses: &[HumanPose]) {
        self.kind.lay(Side::Over, poses);
    }

    /// The tick times the overlays, and lets breathing go on across the seam of a loop.
    pub fn set_tick(&mut self, tick: u64) {
        if let Some(life) = &mut self.life {
            life.set_tick(tick);
        }
        either!(&mut self.kind, animator => animator.set_tick(tick));
    }

    /// Poses bones and morphs by hand, until it is given other touches.
    pub fn touch(&mut self, touches: &[Touch]) {
        either!(&mut self.kind, animator => animator.touch(touches));
    }

    /// Takes bones of an MMD model off their parents, each to a matrix in model space, until it is given others.
    pub fn set_outside_parents(&mut self, parents: &[(usize, BoneMatrix)]) {
        if let Kind::Bones(animator) = &mut self.kind {
            animator.set_outside_parents(parents);
        }
    }

    /// How far the plan's cross-fade has gone at a tick, from 0 to 1.
    pub fn fade_at(&self, tick: u64) -> f32 {
        either!(&self.kind, animator => animator.fade_at(tick))
    }

    /// Poses every bone and channel as the layers have it at a frame of the show.
    pub fn animate(&mut self, frame: f64, fade: f32) {
        if let Some(life) = &mut self.life {
            for step in life.begin(frame) {
                self.kind.lay(Side::Under, std::slice::from_ref(&life.pose));
                either!(&mut self.kind, animator => {
                    animator.animate(frame, fade);
                    life.react(step, frame, animator.world(), animator.weights());
                });
            }
            self.kind.lay(Side::Under, std::slice::from_ref(&life.pose));
        }
        either!(&mut self.kind, animator => animator.animate(frame, fade));
    }

    /// Whether [`animate`](Self::animate) is sure to give what it last gave. Only MMD's rigs can tell.
    pub fn repeats(&self, frame: f64, fade: f32) -> bool {
        self.life.is_none() && matches!(&self.kind, Kind::Bones(it) if it.repeats(frame, fade))
    }

    /// What the layers, the corrections and the touches say together. It leaves the bones unposed.
    pub fn keyed_at(&mut self, frame: f64) -> KeyedPose {
        if self.life.is_some() {
            self.animate(frame, 1.0);
        }
        either!(&mut self.kind, animator => animator.keyed_at(frame))
    }

    /// The posed bones, in model space.
    pub fn bones(&self) -> &[BoneMatrix] {
        either!(&self.kind, animator => animator.world())
    }

    /// The weights of the rig's morphs.
    pub fn weights(&self) -> &[f32] {
        either!(&self.kind, animator => animator.weights())
    }

    /// The posed bones, in model space. A change lasts until the next [`animate`](Self::animate).
    pub fn bones_mut(&mut self) -> &mut [BoneMatrix] {
        either!(&mut self.kind, animator => animator.bones_mut())
    }

    /// Lets `physics` overwrite the bones that it drives, then poses all that depends on them.
    /// Springs carry the bones below them by themselves.
    ///
    /// `physics` gets the animated bones, and for each that can have a body whether a key has its
    /// physics off.
    pub fn simulate(&mut self, physics: impl FnOnce(&mut [BoneMatrix], &[bool])) {
        either!(&mut self.kind, animator => animator.simulate(physics));
    }

    /// `pose` has the shape of the rig.
    pub fn write(&self, pose: &mut Pose) {
        either!(&self.kind, animator => animator.write(pose));
    }
}
