//! Plays dances and figures on a stand-in, and turns a humanoid's nodes as that turns.

use troupe_lanes::InstructionSet;
use troupe_protocol::pack::{Clip, HumanBone, Rig};
use troupe_protocol::{METRES_PER_UNIT, Plan};

use super::constraints::rotation_in_model;
use super::gaze::Gaze;
use super::stand_in::Proportions;
use crate::bone_animator::BoneAnimator;
use crate::human::{
    AHEAD, BOTH_EYES, GAZE_PER_EYE_TURN, HIPS_MARKER, HumanPose, mirrored, yaw_and_pitch,
};
use crate::keyed::Keyed;
use crate::laid::Side;
use crate::math::{NO_TURN, Quat, Vec3, position, rotation_of};
use crate::splines::is_of_figure;

struct Part {
    part: HumanBone,
    node: usize,
    /// The nearest part above it that the humanoid has.
    above: Option<HumanBone>,
    /// The rotation at rest of the node's parent, in model space.
    parent_axes: Quat,
}

struct StandIn {
    animator: BoneAnimator,
    bones: [usize; HumanBone::COUNT],
    hips: usize,
    eyes: usize,
}

pub(super) struct Retarget {
    proportions: Proportions,
    stand_in: StandIn,
    parts: Vec<Part>,
    /// What the axis of a turn is multiplied by on its way from the stage to model space.
    axis_signs: Vec3,
    /// What a move of the stand-in is multiplied by to be one in model space.
    to_model: Vec3,
    /// The scale at rest of the hips' parent.
    hips_scale: f32,
    gaze: Option<Gaze>,
    /// Some layer moves the figure.
    played: bool,
    /// The poses that lie over the layers, which each new stand-in is given again.
    over: Vec<HumanPose>,
    /// The stand-in has a dancer's lowered arms only for a gesture, so they are raised beneath that.
    raises_arms: bool,
}

impl StandIn {
    fn new(rig: &Rig, set: InstructionSet) -> Self {
        let find = |name| rig.find_bone(name).unwrap_or_default();
        let mut bones = [0; HumanBone::COUNT];
        HumanBone::all().for_each(|part| bones[part.index()] = find(part.mmd_name()));
        Self {
            animator: BoneAnimator::new(rig, set),
            bones,
            hips: find(HIPS_MARKER),
            eyes: find(BOTH_EYES),
        }
    }
}

impl Retarget {
    pub fn new(rig: &Rig, set: InstructionSet) -> Option<Self> {
        let proportions = Proportions::of(rig)?;
        let part = |part: HumanBone| {
            let node = rig.human_bone(part)?;
            Some(Part {
                part,
                node,
                above: part.ancestors().find(|&up| rig.human_bone(up).is_some()),
                parent_axes: rotation_in_model(rig, &rig.nodes, rig.bones[node].parent).normalize(),
            })
        };
        let hips_parent = rig.bones[rig.human_bone(HumanBone::HIPS)?].parent as usize;
        let column = |rows: &[[f32; 4]; 3]| Vec3::from(rows.map(|row| row[1])).length();
        let [x, y, z] = rig.to_stage().map(f32::signum);
        Some(Self {
            stand_in: StandIn::new(&proportions.stand_in(false), set),
            parts: HumanBone::all().filter_map(part).collect(),
            axis_signs: Vec3::new(y * z, x * z, x * y),
            to_model: rig.to_stage().map(|s| 1.0 / (s * proportions.scale)).into(),
            hips_scale: rig.rest_matrices().get(hips_parent).map_or(1.0, column),
            gaze: Gaze::of(rig),
            proportions,
            played: false,
            over: Vec::new(),
            raises_arms: false,
        })
    }

    pub fn prepare(&mut self, plan: &Plan, clips: &[Clip], set: InstructionSet) {
        let layers = plan.layers.iter().chain(&plan.outgoing).map(|it| it.clip);
        let all = layers.clone().chain(plan.overlays.iter().map(|it| it.clip));
        let dances = |at: u32| {
            clips
                .get(at as usize)
                .is_some_and(|it| !it.bone_tracks.is_empty())
        };
        let has_figure = |at: u32| {
            clips
                .get(at as usize)
                .is_some_and(|it| it.splines.iter().any(is_of_figure))
        };
        let for_dances = all.clone().any(dances);
        self.played = for_dances || all.clone().any(has_figure);
        self.raises_arms = for_dances && !layers.clone().any(dances);
        self.stand_in = StandIn::new(&self.proportions.stand_in(for_dances), set);
        self.stand_in.animator.prepare(plan, clips);
        let over = std::mem::take(&mut self.over);
        self.lay(Side::Over, &over);
        self.lay(Side::Under, &[]);
    }

    pub fn lay(&mut self, side: Side, poses: &[HumanPose]) {
        let figure = |pose: &HumanPose| HumanPose {
            expressions: Vec::new(),
            ..*pose
        };
        let (animator, metres) = (
            &mut self.stand_in.animator,
            METRES_PER_UNIT / self.proportions.scale,
        );
        match side {
            Side::Over => {
                self.over.clear();
                self.over.extend(poses.iter().map(figure));
                animator.lay(side, &self.over, metres);
            }
            Side::Under => {
                let mut pose = poses.first().map_or_else(HumanPose::default, figure);
                for arm in HumanBone::UPPER_ARMS.iter().filter(|_| self.raises_arms) {
                    pose.rotations[arm.index()].get_or_insert(NO_TURN.to_array());
                }
                pose.weight = f32::from(self.raises_arms || !poses.is_empty());
                animator.lay(side, &[pose], metres);
            }
        }
    }

    /// Adds the figure's turns to those that the nodes have.
    pub fn animate(&mut self, tick: u64, frame: f64, fade: f32, keyed: &mut Keyed) {
        if !self.played && !self.stand_in.animator.has_laid() {
            return;
        }
        self.stand_in.animator.set_tick(tick);
        self.stand_in.animator.animate(frame, fade);
        let StandIn {
            animator,
            bones,
            hips,
            eyes,
        } = &self.stand_in;
        let (world, lifts) = (animator.world(), &animator.human().lifts);
        let on_stage = |part: HumanBone| {
            rotation_of(&world[bones[part.index()]]) * lifts[part.index()].conjugate()
        };
        let eye_turn = on_stage(HumanBone::HEAD).conjugate() * rotation_of(&world[*eyes]);
        let angles =
            yaw_and_pitch(mirrored(eye_turn).rotate(AHEAD)).map(|angle| angle * GAZE_PER_EYE_TURN);
        let follow = |gaze: &Gaze| gaze.follow(angles.map(f32::to_degrees), &mut keyed.morphs);
        let eye_turns = self.gaze.as_ref().map_or([NO_TURN; 2], follow);

        // Whole rotations are copied, which folds in the bones that only one of the two has.
        let mut whole = [NO_TURN; HumanBone::COUNT];
        for part in &self.parts {
            whole[part.part.index()] = on_stage(part.part);
            let above = part.above.map_or(NO_TURN, |above| whole[above.index()]);
            let mut turn = above.conjugate() * whole[part.part.index()];
            if let Some(side) = HumanBone::EYES.iter().position(|&eye| eye == part.part) {
                turn = turn * mirrored(eye_turns[side]);
            }
            let (node, to_parent) = (&mut keyed.nodes[part.node], part.parent_axes.conjugate());
            let axis = to_parent.rotate(turn.vector().scale(self.axis_signs));
            node.rotation = (Quat::from_parts(axis, turn.w) * Quat::from(node.rotation)).to_array();
            if part.part == HumanBone::HIPS && self.hips_scale.is_normal() {
                let moved = position(&world[*hips]) - self.proportions.joint(part.part);
                let moved = to_parent.rotate(moved.scale(self.to_model)) * (1.0 / self.hips_scale);
                node.translation = (moved + node.translation.into()).to_array();
            }
        }
    }
}
