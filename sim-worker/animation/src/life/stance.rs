//! Standing at ease: lowered arms, loose fingers, breath and a slight sway.
//!
//! Hips and legs are left alone, since a figure that moves them switches off the legs' IK.

use std::f64::consts::TAU;

use troupe_lanes::sin_cos;
use troupe_protocol::pack::HumanBone;

use super::chance::chance;
use crate::human::{HumanPose, looking};
use crate::math::Quat;

/// Of the left side, from a T: pitch, yaw and roll in degrees.
const AT_EASE: [(&str, [f32; 3]); 17] = [
    ("leftUpperArm", [0.0, 0.0, -66.0]),
    ("leftLowerArm", [0.0, -14.0, -3.0]),
    ("leftHand", [0.0, -3.0, 4.0]),
    ("leftThumbProximal", [0.0, 12.0, -6.0]),
    ("leftThumbDistal", [0.0, 12.0, 0.0]),
    ("leftIndexProximal", [0.0, 0.0, -10.0]),
    ("leftIndexIntermediate", [0.0, 0.0, -14.0]),
    ("leftIndexDistal", [0.0, 0.0, -8.0]),
    ("leftMiddleProximal", [0.0, 0.0, -15.0]),
    ("leftMiddleIntermediate", [0.0, 0.0, -20.0]),
    ("leftMiddleDistal", [0.0, 0.0, -10.0]),
    ("leftRingProximal", [0.0, 0.0, -19.0]),
    ("leftRingIntermediate", [0.0, 0.0, -24.0]),
    ("leftRingDistal", [0.0, 0.0, -12.0]),
    ("leftLittleProximal", [0.0, 0.0, -23.0]),
    ("leftLittleIntermediate", [0.0, 0.0, -26.0]),
    ("leftLittleDistal", [0.0, 0.0, -14.0]),
];
/// In seconds: a breath, and three sways that seldom coincide.
const PERIODS: [f64; 4] = [4.1, 7.3, 11.9, 17.7];

pub(super) struct Stance(HumanPose);

fn turn(degrees: [f32; 3]) -> [f32; 4] {
    let [pitch, yaw, roll] = degrees.map(f32::to_radians);
    let (sin, cos) = sin_cos(roll * 0.5);
    (looking([yaw, pitch]) * Quat::new(0.0, 0.0, sin, cos)).to_array()
}

/// The right side mirrors the left.
fn turn_pair(pose: &mut HumanPose, left: HumanBone, [pitch, yaw, roll]: [f32; 3]) {
    pose.rotations[left.index()] = Some(turn([pitch, yaw, roll]));
    pose.rotations[left.opposite().index()] = Some(turn([pitch, -yaw, -roll]));
}

impl Stance {
    pub fn new() -> Self {
        let mut pose = HumanPose::default();
        for (name, degrees) in AT_EASE {
            if let Some(part) = HumanBone::named(name) {
                turn_pair(&mut pose, part, degrees);
            }
        }
        Self(pose)
    }

    pub fn pose(&self, seed: u32, seconds: f64, pose: &mut HumanPose) {
        let [breath, lean, twist, tilt] = [0, 1, 2, 3].map(|wave| {
            let phase = (seconds / PERIODS[wave] + chance(seed, 2, wave as u64)).fract();
            sin_cos(((phase - 0.5) * TAU) as f32).0
        });
        pose.rotations = self.0.rotations;
        turn_pair(
            pose,
            HumanBone::SHOULDERS[0],
            [0.0, 0.0, 0.9 * breath - 2.0],
        );
        for (part, degrees) in [
            (HumanBone::SPINE, [0.4 * breath, 1.2 * twist, 0.7 * lean]),
            (HumanBone::CHEST, [-1.3 * breath, 0.0, 0.0]),
            (HumanBone::NECK, [0.6 * breath, -0.5 * twist, -0.5 * lean]),
            (HumanBone::HEAD, [0.7 * tilt, 0.0, 1.4 * tilt]),
        ] {
            pose.rotations[part.index()] = Some(turn(degrees));
        }
    }
}
