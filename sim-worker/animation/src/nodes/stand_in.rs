//! A skeleton of MMD's kind with a humanoid's legs, on which dances are played for it.

use std::f32::consts::PI;

use troupe_lanes::sin_cos;
use troupe_protocol::pack::{Bone, HumanBone, Ik, IkLink, NONE, Rig, Span};

use crate::human::{BOTH_EYES, CENTRE, HIPS_MARKER, droop};
use crate::math::Vec3;

/// How high the hip joints are in the models that dances are made for, in MMD's units.
const LEG_LENGTH: f32 = 10.75;
const CENTRE_HEIGHT: f32 = 8.0;
/// How far from the middle their feet rest, at most. From further out, a step would be out of reach.
const STANCE: f32 = 1.5;
/// How far below level the arms of those models rest, in radians.
const ARM_DROOP: f32 = 37.0 * PI / 180.0;

/// A humanoid's joints in MMD's axes, at the size of those models.
pub(crate) struct Proportions {
    /// A part that it lacks is where its parent is.
    joints: [Vec3; HumanBone::COUNT],
    /// From MMD's units on the stage to these.
    pub scale: f32,
}

impl Proportions {
    /// `None` unless the rig is a humanoid on two legs.
    pub fn of(rig: &Rig) -> Option<Self> {
        let has = |part: &HumanBone| !rig.human_bones.is_empty() && rig.human_bone(*part).is_some();
        if !has(&HumanBone::HIPS) || !HumanBone::UPPER_LEGS.iter().all(has) {
            return None;
        }
        let mut joints = [Vec3::zero(); HumanBone::COUNT];
        for part in HumanBone::all() {
            joints[part.index()] = match rig.human_bone(part) {
                Some(bone) => Vec3::from(rig.bones[bone].position).scale(rig.to_stage().into()),
                None => joints[part.parent()?.index()],
            };
        }
        let [left, right] = HumanBone::UPPER_LEGS.map(|leg| joints[leg.index()].y);
        let scale = 2.0 * LEG_LENGTH / (left + right);
        // One whose legs do not start above the floor keeps its size.
        let scale = if (1e-3..1e3).contains(&scale) {
            scale
        } else {
            1.0
        };
        Some(Self {
            joints: joints.map(|joint| joint * scale),
            scale,
        })
    }

    pub fn joint(&self, part: HumanBone) -> Vec3 {
        self.joints[part.index()]
    }

    /// Without `for_dances` its arms rest as the humanoid's do, and it has no IK.
    pub fn stand_in(&self, for_dances: bool) -> Rig {
        let mut build = Builder::default();
        let root = build.bone("全ての親", NONE, Vec3::zero());
        let mut above = root;
        for name in [CENTRE, "グルーブ"] {
            above = build.bone(name, above, Vec3::new(0.0, CENTRE_HEIGHT, 0.0));
        }
        let waist = build.bone("腰", above, self.joint(HumanBone::HIPS));

        let mut bones = [NONE; HumanBone::COUNT];
        for part in HumanBone::all() {
            let mut parent = part.parent().map_or(waist, |parent| bones[parent.index()]);
            let mut place = self.joint(part);
            let side = |pair: [HumanBone; 2]| pair.iter().position(|&own| own == part);
            if part == HumanBone::HIPS || part == HumanBone::SPINE {
                // The two halves of the body turn about one point, each on its own.
                (parent, place) = (waist, self.joint(HumanBone::SPINE));
            } else if let Some(side) = side(HumanBone::SHOULDERS) {
                parent = build.sided("肩P", side, parent, place);
            } else if let Some(side) = side(HumanBone::UPPER_ARMS) {
                let shrug = build.bones[parent as usize].parent;
                parent = build.sided("肩C", side, parent, place);
                let cancel = &mut build.bones[parent as usize];
                (cancel.flags, cancel.append_source) = (Bone::APPEND_ROTATION, shrug);
                cancel.append_ratio = -1.0;
            } else if let Some(side) = side(HumanBone::LOWER_ARMS).or(side(HumanBone::HANDS)) {
                let name = ["腕捩", "手捩"][usize::from(part == HumanBone::HANDS[side])];
                let along = self.arm(side, for_dances);
                place = Vec3::from(build.bones[parent as usize].position) + along;
                parent = build.sided(name, side, parent, place);
                let twist = &mut build.bones[parent as usize];
                (twist.flags, twist.fixed_axis) = (Bone::FIXED_AXIS, along.to_array());
            }
            bones[part.index()] = build.bone(part.mmd_name(), parent, place);
        }
        let bone = |part: HumanBone| bones[part.index()];
        let head = HumanBone::HEAD;
        build.bone(
            HIPS_MARKER,
            bone(HumanBone::HIPS),
            self.joint(HumanBone::HIPS),
        );
        build.bone(BOTH_EYES, bone(head), self.joint(head));
        for side in (0..2).filter(|_| for_dances) {
            let [thigh, knee, foot] = [
                HumanBone::UPPER_LEGS,
                HumanBone::LOWER_LEGS,
                HumanBone::FEET,
            ]
            .map(|pair| bone(pair[side]));
            let ankle = self.joint(HumanBone::FEET[side]);
            build.leg(side, root, [thigh, knee, foot], ankle);
        }
        Rig {
            text: build.text.into(),
            bones: build.bones.into(),
            iks: build.iks.into(),
            ik_links: build.links.into(),
            ..Rig::default()
        }
    }

    /// The way that the stand-in's arm points. Only turns are taken from it, so its droop is what
    /// must be added to the humanoid's own.
    fn arm(&self, side: usize, for_dances: bool) -> Vec3 {
        let [arm, forearm] = [HumanBone::UPPER_ARMS, HumanBone::LOWER_ARMS];
        let own = droop(self.joint(arm[side]), self.joint(forearm[side]));
        let (sin, cos) = sin_cos(if for_dances { ARM_DROOP - own } else { 0.0 });
        Vec3::new([cos, -cos][side], -sin, 0.0)
    }
}

#[derive(Default)]
struct Builder {
    text: Vec<u8>,
    bones: Vec<Bone>,
    iks: Vec<Ik>,
    links: Vec<IkLink>,
}

impl Builder {
    fn bone(&mut self, name: &str, parent: u32, position: Vec3) -> u32 {
        self.bones.push(Bone::new(
            Span::append(&mut self.text, name.bytes()),
            parent,
            position.to_array(),
        ));
        self.bones.len() as u32 - 1
    }

    fn sided(&mut self, name: &str, side: usize, parent: u32, position: Vec3) -> u32 {
        self.bone(&[["左", "右"][side], name].concat(), parent, position)
    }

    fn leg(&mut self, side: usize, root: u32, [thigh, knee, foot]: [u32; 3], ankle: Vec3) {
        let tip = |ankle: Vec3| Vec3::new(ankle.x, 0.0, ankle.z - 2.0);
        let toe = self.sided("つま先", side, foot, tip(ankle));
        let ankle = Vec3::new(ankle.x.clamp(-STANCE, STANCE), ankle.y, ankle.z);
        let base = self.sided("足IK親", side, root, Vec3::new(ankle.x, 0.0, ankle.z));
        let goal = self.sided("足ＩＫ", side, base, ankle);
        let toe_goal = self.sided("つま先ＩＫ", side, goal, tip(ankle));
        let free = |bone| IkLink {
            bone,
            limited: 0,
            min: [0.0; 3],
            max: [0.0; 3],
        };
        let hinge = IkLink {
            bone: knee,
            limited: 1,
            min: [-PI, 0.0, 0.0],
            max: [-0.5 * PI / 180.0, 0.0, 0.0],
        };
        self.chain(goal, foot, 40, 2.0, &[hinge, free(thigh)]);
        self.chain(toe_goal, toe, 3, 4.0, &[free(foot)]);
    }

    fn chain(&mut self, bone: u32, effector: u32, loops: u32, unit_angle: f32, links: &[IkLink]) {
        self.iks.push(Ik {
            bone,
            effector,
            loops,
            unit_angle,
            links: Span::append(&mut self.links, links.iter().copied()),
        });
    }
}
