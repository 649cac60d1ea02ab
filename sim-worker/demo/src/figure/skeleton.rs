//! MMD's standard bones, so that dances made for other models play on ours.

use glam::{Vec3, vec3};

use crate::mesh::Axis;
use crate::paint::ramp;
use crate::pmx::{Bone, Ik, IkLink, Model, NONE, Skin};

pub(super) const HEAD_CENTRE: Vec3 = vec3(0.0, 16.85, 0.0);
pub(super) const WAIST: f32 = 9.9;
pub(super) const CHEST: f32 = 11.3;
pub(super) const HIP: f32 = 7.9;
pub(super) const KNEE: f32 = 4.4;
pub(super) const ANKLE: f32 = 1.1;
/// How far each leg is from the middle.
pub(crate) const STANCE: f32 = 0.85;
/// Distances along the arm.
pub(super) const ELBOW: f32 = 2.35;
pub(super) const WRIST: f32 = 4.5;

/// From the index finger to the little one.
pub(crate) const FINGERS: [&str; 4] = ["人指", "中指", "薬指", "小指"];
pub(crate) const DIGITS: [char; 4] = ['０', '１', '２', '３'];
pub(super) const PHALANX: f32 = 0.23;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Left,
    Right,
}

impl Side {
    pub(crate) const BOTH: [Self; 2] = [Self::Left, Self::Right];

    pub(crate) fn sign(self) -> f32 {
        if self == Self::Left { 1.0 } else { -1.0 }
    }

    pub(crate) fn other(self) -> Self {
        if self == Self::Left {
            Self::Right
        } else {
            Self::Left
        }
    }

    /// Carries a point or direction on the left to this side.
    pub(crate) fn of(self, left: Vec3) -> Vec3 {
        left * vec3(self.sign(), 1.0, 1.0)
    }

    pub(crate) fn name(self, bone: &str) -> String {
        format!("{}{bone}", if self == Self::Left { '左' } else { '右' })
    }

    /// The arm at rest, 35° below level.
    pub(crate) fn arm(self) -> Axis {
        Axis {
            origin: self.of(vec3(1.35, 12.75, 0.0)),
            direction: self.of(vec3(0.819_152, -0.573_576_4, 0.0)),
        }
    }

    /// The way that the palm faces at rest.
    pub(crate) fn palm(self) -> Vec3 {
        self.arm().direction.cross(Vec3::Z) * self.sign()
    }

    pub(super) fn leg(self) -> Axis {
        Axis::upright(self.of(Vec3::X * STANCE))
    }

    /// The thumb, then [`FINGERS`], each from its first joint.
    pub(super) fn digits(self) -> [Axis; 5] {
        let arm = self.arm();
        let digit = |along: f32, back: f32, fan: f32| Axis {
            origin: arm.at(WRIST + along) + Vec3::Z * back,
            direction: (arm.direction + Vec3::Z * fan).normalize(),
        };
        [
            digit(0.3, -0.25, -1.2),
            digit(0.72, -0.32, -0.36),
            digit(0.78, -0.1, 0.0),
            digit(0.75, 0.12, 0.18),
            digit(0.63, 0.32, 0.42),
        ]
    }
}

pub(super) struct Limbs {
    pub(super) side: Side,
    pub(super) arm: i32,
    pub(super) arm_twist: i32,
    pub(super) elbow: i32,
    pub(super) wrist: i32,
    pub(super) digits: [[i32; 3]; 5],
    pub(super) thigh: i32,
    pub(super) knee: i32,
    pub(super) ankle: i32,
}

pub(super) struct Skeleton {
    pub(super) hips: i32,
    pub(super) spine: i32,
    pub(super) chest: i32,
    pub(super) neck: i32,
    pub(super) head: i32,
    pub(super) limbs: [Limbs; 2],
}

impl Skeleton {
    pub(super) fn new(model: &mut Model) -> Self {
        let mut bone =
            |name, height, parent| model.add_bone(Bone::new(name, [0.0, height, 0.0], parent));
        let root = bone("全ての親", 0.0, NONE);
        let centre = bone("センター", 6.5, root);
        let groove = bone("グルーブ", 6.7, centre);
        let hips = bone("下半身", WAIST, groove);
        let spine = bone("上半身", WAIST, groove);
        let chest = bone("上半身2", CHEST, spine);
        let neck = bone("首", 13.4, chest);
        let head = bone("頭", 14.2, neck);
        let limbs = Side::BOTH.map(|side| Limbs::new(model, side, root, hips, chest));
        Self {
            hips,
            spine,
            chest,
            neck,
            head,
            limbs,
        }
    }

    pub(super) fn trunk_skin(&self, height: f32) -> Skin {
        blend(
            self.hips,
            &[(WAIST, self.spine), (CHEST, self.chest)],
            0.65,
            height,
        )
    }
}

impl Limbs {
    fn new(model: &mut Model, side: Side, root: i32, hips: i32, chest: i32) -> Self {
        let mut bone = |name: &str, position: Vec3, parent| {
            model.add_bone(Bone::new(&side.name(name), position.into(), parent))
        };
        let (axis, leg) = (side.arm(), side.leg());
        let shoulder = bone("肩", side.of(vec3(0.4, 12.9, 0.0)), chest);
        let arm = bone("腕", axis.origin, shoulder);
        let arm_twist = bone("腕捩", axis.at(0.5 * ELBOW), arm);
        let elbow = bone("ひじ", axis.at(ELBOW), arm_twist);
        let wrist_twist = bone("手捩", axis.at(0.5 * (ELBOW + WRIST)), elbow);
        let wrist = bone("手首", axis.at(WRIST), wrist_twist);
        let digits = std::array::from_fn(|digit| {
            // The thumb's joints count from 0, the fingers' from 1.
            let (name, first) = digit
                .checked_sub(1)
                .map_or(("親指", 0), |finger| (FINGERS[finger], 1));
            let mut parent = wrist;
            [0, 1, 2].map(|joint| {
                let position = side.digits()[digit].at(joint as f32 * PHALANX);
                parent = bone(
                    &format!("{name}{}", DIGITS[first + joint]),
                    position,
                    parent,
                );
                parent
            })
        });

        let toe_position = leg.origin - 1.3 * Vec3::Z;
        let thigh = bone("足", leg.at(HIP), hips);
        // A knee set a little forward shows IK which way to bend.
        let knee = bone("ひざ", leg.at(KNEE) - 0.15 * Vec3::Z, thigh);
        let ankle = bone("足首", leg.at(ANKLE), knee);
        let toe = bone("つま先", toe_position, ankle);
        let leg_ik = bone("足ＩＫ", leg.at(ANKLE), root);
        let toe_ik = bone("つま先ＩＫ", toe_position, leg_ik);

        let links = vec![IkLink::knee(knee), IkLink::free(thigh)];
        model.bones[leg_ik as usize].ik = Some(Ik {
            effector: ankle,
            loops: 80,
            unit_angle: 2.0,
            links,
        });
        let links = vec![IkLink::free(ankle)];
        model.bones[toe_ik as usize].ik = Some(Ik {
            effector: toe,
            loops: 3,
            unit_angle: 4.0,
            links,
        });
        for twist in [arm_twist, wrist_twist] {
            model.bones[twist as usize].fixed_axis = Some(axis.direction.into());
        }
        Self {
            side,
            arm,
            arm_twist,
            elbow,
            wrist,
            digits,
            thigh,
            knee,
            ankle,
        }
    }

    pub(super) fn arm_skin(&self, distance: f32) -> Skin {
        blend(
            self.arm,
            &[(0.5 * ELBOW, self.arm_twist), (ELBOW, self.elbow)],
            0.4,
            distance,
        )
    }

    pub(super) fn leg_skin(&self, height: f32) -> Skin {
        blend(
            self.ankle,
            &[(ANKLE, self.knee), (KNEE, self.thigh)],
            0.55,
            height,
        )
    }
}

/// Weights along a run of bones. Each of `joints` is a place and the bone that takes over
/// there, within `width` either side.
pub(super) fn blend(first: i32, joints: &[(f32, i32)], width: f32, place: f32) -> Skin {
    let mut before = first;
    for &(joint, bone) in joints {
        if place <= joint - width {
            break;
        }
        if place < joint + width {
            return Skin::Bdef2 {
                bones: [bone, before],
                weight: ramp(joint - width, joint + width, place),
            };
        }
        before = bone;
    }
    Skin::Bdef1(before)
}
