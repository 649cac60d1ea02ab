//! Turns the head towards a point, a little late, and the eyes the rest of the way at once.

use troupe_lanes::Real;
use troupe_protocol::BoneMatrix;
use troupe_protocol::pack::{HumanBone, Rig};

use crate::human::{HumanPose, looking, yaw_and_pitch};
use crate::math::{NO_TURN, Quat, Vec3, into_axes, position, smooth};

/// The share of the way that the head goes, and how far at most, across and up, in radians.
const HEAD_SHARE: f32 = 0.65;
const HEAD_LIMITS: [f32; 2] = [0.9, 0.4];
const NECK_SHARE: f32 = 0.4;
/// The head follows the mean of so many frames.
const LAG: u8 = 14;
/// Interest fades between these angles, so that nothing flips when the point passes behind.
const OUT_OF_SIGHT: [f32; 2] = [1.7, 2.5];
/// A gaze is scaled down to eyeballs that are drawn large, which leaves small angles hard to read.
const EYE_GAIN: f32 = 2.0;
const EYE_LIMITS: [f32; 2] = [1.4, 0.9];

pub(super) struct Gaze {
    path: Vec<(f32, [f32; 3])>,
    head: usize,
    eyes: [usize; 2],
    /// The head's matrix at rest.
    rest: BoneMatrix,
    /// From model space to the figure's axes.
    signs: Vec3,
}

impl Gaze {
    pub fn of(rig: &Rig, path: &[(f32, [f32; 3])]) -> Option<Self> {
        path.first()?;
        let head = rig.human_bone(HumanBone::HEAD)?;
        let [x, y, z] = rig.to_stage().map(f32::signum);
        Some(Self {
            path: path.into(),
            head,
            eyes: HumanBone::EYES.map(|eye| rig.human_bone(eye).unwrap_or(head)),
            rest: rig.rest_matrices()[head],
            signs: Vec3::new(x, y, -z),
        })
    }

    fn point_at(&self, frame: f32) -> Vec3 {
        let next = self.path.partition_point(|key| key.0 <= frame);
        let (from, to) = (
            self.path[next.saturating_sub(1)],
            self.path[next.min(self.path.len() - 1)],
        );
        let share = if to.0 > from.0 {
            (frame - from.0) / (to.0 - from.0)
        } else {
            0.0
        };
        Vec3::from(from.1) * (1.0 - share) + Vec3::from(to.1) * share
    }

    /// How far to the left of the face and how far below it the point is, in radians.
    fn angles(&self, frame: f32, bones: &[BoneMatrix]) -> [f32; 2] {
        let eyes = (position(&bones[self.eyes[0]]) + position(&bones[self.eyes[1]])) * 0.5;
        let own = into_axes(&bones[self.head], self.point_at(frame) - eyes);
        let way =
            Vec3::from(self.rest.map(|[x, y, z, _]| Vec3::new(x, y, z).dot(own))).scale(self.signs);
        let angles = yaw_and_pitch(way);
        let [near, far] = OUT_OF_SIGHT;
        let interest = smooth((far - angles[0].abs()) / (far - near));
        angles.map(|it| if it.is_finite() { it * interest } else { 0.0 })
    }

    pub fn turn_head(&self, frame: f32, bones: &[BoneMatrix], pose: &mut HumanPose) {
        let (mut sum, mut total) = ([0.0; 2], 0.0);
        for back in 1..=LAG {
            let (angles, weight) = (
                self.angles(frame - f32::from(back), bones),
                f32::from(back * (LAG + 1 - back)),
            );
            sum = [0, 1].map(|at| {
                sum[at]
                    + (angles[at] * HEAD_SHARE).within(-HEAD_LIMITS[at], HEAD_LIMITS[at]) * weight
            });
            total += weight;
        }
        for (part, share) in [
            (HumanBone::NECK, NECK_SHARE),
            (HumanBone::HEAD, 1.0 - NECK_SHARE),
        ] {
            let own = &mut pose.rotations[part.index()];
            *own = Some(
                (looking(sum.map(|it| it * share / total)) * own.map_or(NO_TURN, Quat::from))
                    .to_array(),
            );
        }
    }

    pub fn turn_eyes(&self, frame: f32, bones: &[BoneMatrix], pose: &mut HumanPose) {
        let angles = self.angles(frame, bones);
        pose.gaze = Some(
            looking(
                [0, 1].map(|at| (angles[at] * EYE_GAIN).within(-EYE_LIMITS[at], EYE_LIMITS[at])),
            )
            .to_array(),
        );
    }
}
