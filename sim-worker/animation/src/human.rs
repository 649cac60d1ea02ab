//! Poses a skeleton of MMD's kind as a human figure, whose motions fit every body.

use troupe_lanes::{atan2, sin_cos};
use troupe_protocol::pack::{HumanBone, Rig};

use crate::keyed::{Keyed, mix_value};
use crate::math::{NO_TURN, Quat, Transform, Vec3, unit};

/// Eyeballs are drawn too large to turn as far as the gaze does.
pub(crate) const GAZE_PER_EYE_TURN: f32 = 6.0;
/// The line of sight of a figure at rest.
pub(crate) const AHEAD: Vec3 = Vec3::new(0.0, 0.0, 1.0);

pub(crate) const CENTRE: &str = "センター";
pub(crate) const BOTH_EYES: &str = "両目";
/// MMD has no bone where a figure's hips are. A skeleton may mark the place with one of this name.
pub(crate) const HIPS_MARKER: &str = "hips";

/// A pose for any human model. What it leaves out plays on from the motions beneath.
///
/// At rest the figure stands in a T, and every bone has glTF's axes: X to its left, Y up, Z ahead.
#[derive(Clone, Debug, PartialEq)]
pub struct HumanPose {
    /// The turn of each [`HumanBone`] on its parent: x, y, z, w.
    pub rotations: [Option<[f32; 4]>; HumanBone::COUNT],
    /// Where the hips are, in metres.
    pub hips: Option<[f32; 3]>,
    /// Where the eyes look, as a turn on the head.
    pub gaze: Option<[f32; 4]>,
    /// Morphs from [`find_expression`](crate::find_expression), with their weights.
    pub expressions: Vec<(usize, f32)>,
    /// How much it counts, from 0 to 1.
    pub weight: f32,
}

impl Default for HumanPose {
    fn default() -> Self {
        Self {
            rotations: [None; HumanBone::COUNT],
            hips: None,
            gaze: None,
            expressions: Vec::new(),
            weight: 1.0,
        }
    }
}

/// The bones of a [`HumanPose`], with the hips as a multiple of their height at rest.
#[derive(Clone, Copy)]
pub(crate) struct Figure {
    pub rotations: [Option<Quat>; HumanBone::COUNT],
    pub hips: Option<Vec3>,
    pub gaze: Option<Quat>,
}

impl Figure {
    pub const UNTOUCHED: Self = Self {
        rotations: [None; HumanBone::COUNT],
        hips: None,
        gaze: None,
    };

    pub fn of(pose: &HumanPose, hip_metres: f32) -> Self {
        let hips = pose.hips.map(|hips| Vec3::from(hips) * (1.0 / hip_metres));
        Self {
            rotations: pose.rotations.map(|rotation| rotation.map(unit)),
            hips: hips.filter(|hips| hips.dot(*hips) < 1e8),
            gaze: pose.gaze.map(unit),
        }
    }
}

/// From glTF's axes to MMD's, or back.
pub(crate) fn mirrored(turn: Quat) -> Quat {
    Quat::new(-turn.x, -turn.y, turn.z, turn.w)
}

/// How far to the left and how far down a line of sight points, in radians.
pub(crate) fn yaw_and_pitch(sight: Vec3) -> [f32; 2] {
    let level = (sight.x * sight.x + sight.z * sight.z).sqrt();
    [atan2(sight.x, sight.z), atan2(-sight.y, level)]
}

/// The turn that takes [`AHEAD`] to a yaw and a pitch.
pub(crate) fn looking(angles: [f32; 2]) -> Quat {
    let [yaw, pitch] = angles.map(|angle| sin_cos(angle * 0.5));
    Quat::new(0.0, yaw.0, 0.0, yaw.1) * Quat::new(pitch.0, 0.0, 0.0, pitch.1)
}

/// How far below level a limb points, in radians.
pub(crate) fn droop(from: Vec3, to: Vec3) -> f32 {
    atan2(from.y - to.y, (to.x - from.x).abs())
}

/// Where a figure's parts are in one skeleton.
#[derive(Clone)]
pub(crate) struct Human {
    bones: [Option<usize>; HumanBone::COUNT],
    /// What takes each part from the skeleton's rest, with its arms lowered, to the T.
    pub lifts: [Quat; HumanBone::COUNT],
    /// The bone that carries both halves of the body, and where it rests.
    centre: Option<(usize, Vec3)>,
    pub hips: Vec3,
    eyes: Option<usize>,
    /// Bones that share the work of a part, and so must rest when the figure does it all.
    helpers: Vec<(HumanBone, usize)>,
    leg_chains: Vec<usize>,
}

impl Human {
    pub fn new(rig: &Rig) -> Self {
        let mut bones = [None; HumanBone::COUNT];
        for part in HumanBone::all() {
            bones[part.index()] = rig.find_bone(part.mmd_name());
        }
        let rest = |bone: usize| Vec3::from(rig.bones[bone].position);
        let place = |part: HumanBone| bones[part.index()].map(rest);
        let mut lifts = [NO_TURN; HumanBone::COUNT];
        let mut helpers = Vec::new();
        let mut help = |part, name: &str| helpers.extend(rig.find_bone(name).map(|b| (part, b)));
        for name in ["全ての親", "グルーブ", "腰", HumanBone::HIPS.mmd_name()] {
            help(HumanBone::HIPS, name);
        }
        HumanBone::EYES
            .into_iter()
            .for_each(|eye| help(eye, BOTH_EYES));
        for (side, (prefix, sign)) in [("左", 0.5), ("右", -0.5)].into_iter().enumerate() {
            let (arm, forearm) = (HumanBone::UPPER_ARMS[side], HumanBone::LOWER_ARMS[side]);
            help(HumanBone::SHOULDERS[side], &format!("{prefix}肩P"));
            help(arm, &format!("{prefix}腕捩"));
            help(forearm, &format!("{prefix}手捩"));
            let ends = place(arm).zip(place(forearm));
            let (sin, cos) = sin_cos(ends.map_or(0.0, |(from, to)| droop(from, to)) * sign);
            let of_arm = |part: &HumanBone| *part == arm || part.ancestors().any(|up| up == arm);
            for part in HumanBone::all().filter(of_arm) {
                lifts[part.index()] = Quat::new(0.0, 0.0, sin, cos);
            }
        }
        let above_the_legs = || {
            let [left, right] = HumanBone::UPPER_LEGS.map(place);
            Some(place(HumanBone::HIPS)? * 0.5 + (left? + right?) * 0.25)
        };
        let hips = rig.find_bone(HIPS_MARKER).map(rest).or_else(above_the_legs);
        let legs = [HumanBone::LOWER_LEGS, HumanBone::FEET].concat();
        let is_leg = |bone: u32| {
            legs.iter()
                .any(|leg| bones[leg.index()] == Some(bone as usize))
        };
        let bends_a_leg = |&chain: &usize| {
            let links = rig.iks[chain].links.of(&rig.ik_links);
            links.iter().any(|link| is_leg(link.bone))
        };
        Self {
            bones,
            lifts,
            centre: rig.find_bone(CENTRE).map(|bone| (bone, rest(bone))),
            hips: hips.unwrap_or_default(),
            eyes: rig.find_bone(BOTH_EYES),
            helpers,
            leg_chains: (0..rig.iks.len()).filter(bends_a_leg).collect(),
        }
    }

    pub fn lay_over(&self, figure: &Figure, keyed: &mut Keyed, weight: f32) {
        let turn = |part: HumanBone| figure.rotations[part.index()].map(mirrored);
        let moves = |part| turn(part).is_some() || part == HumanBone::HIPS && figure.hips.is_some();
        let mut set = |bone, rotation, translation| {
            let transform = Transform {
                rotation,
                translation,
            };
            keyed.mix_bone(bone, transform, false, weight);
        };
        for &(_, bone) in self.helpers.iter().filter(|(part, _)| moves(*part)) {
            set(bone, NO_TURN, Vec3::zero());
        }
        if let Some((bone, rest)) = self.centre.filter(|_| moves(HumanBone::HIPS)) {
            let rotation = turn(HumanBone::HIPS).unwrap_or(NO_TURN);
            let on_stage = |hips: Vec3| Vec3::new(hips.x, hips.y, -hips.z) * self.hips.y;
            let hips = figure.hips.map_or(self.hips, on_stage);
            set(
                bone,
                rotation,
                hips - rest - rotation.rotate(self.hips - rest),
            );
        }
        for part in HumanBone::all() {
            let (Some(bone), Some(parent)) = (self.bones[part.index()], part.parent()) else {
                continue;
            };
            // A part also makes the turns of those above it that the skeleton lacks.
            let lacking = |up: &HumanBone| self.bones[up.index()].is_none();
            let own = std::iter::once(part).chain(part.ancestors().take_while(lacking));
            if let Some(rotation) = own.filter_map(turn).reduce(|inner, outer| outer * inner) {
                let lowered = self.lifts[parent.index()].conjugate() * rotation;
                set(bone, lowered * self.lifts[part.index()], Vec3::zero());
            }
        }
        if let Some((bone, gaze)) = self.eyes.zip(figure.gaze) {
            let angles = yaw_and_pitch(gaze.rotate(AHEAD)).map(|angle| angle / GAZE_PER_EYE_TURN);
            set(bone, mirrored(looking(angles)), Vec3::zero());
        }
        if moves(HumanBone::HIPS) || HumanBone::UPPER_LEGS.into_iter().any(moves) {
            for &chain in &self.leg_chains {
                mix_value(&mut keyed.chains[chain], 0.0, weight);
            }
        }
    }
}
