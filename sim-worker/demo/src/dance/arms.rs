//! Arm positions, and the bone rotations that make them.

use glam::{Mat3, Quat, Vec3};

use crate::figure::skeleton::{DIGITS, FINGERS, Side};

/// How far each of [`FINGERS`] is curled, from 0 to 1.
type Hand = [f32; 4];

const OPEN: Hand = [0.0; 4];
const SOFT: Hand = [0.1, 0.18, 0.25, 0.28];
const FIST: Hand = [1.0; 4];
const POINTING: Hand = [0.0, 1.0, 1.0, 1.0];
const TWO_FINGERS: Hand = [0.0, 0.0, 1.0, 1.0];

/// Directions for the left arm in the chest's frame: X outwards, Y up, Z backwards.
#[derive(Clone, Copy)]
pub(super) struct Arm {
    upper: [f32; 3],
    fore: [f32; 3],
    fingers: [f32; 3],
    palm: [f32; 3],
    hand: Hand,
}

const fn arm([upper, fore, fingers, palm]: [[f32; 3]; 4], hand: Hand) -> Arm {
    Arm {
        upper,
        fore,
        fingers,
        palm,
        hand,
    }
}

const FRONT: [f32; 3] = [0.0, 0.0, -1.0];
const DOWN: [f32; 3] = [0.0, -1.0, 0.0];
const INWARDS: [f32; 3] = [-1.0, 0.0, 0.0];

pub(super) const LOW: Arm = arm(
    [[0.7, -0.8, 0.0], [0.8, -0.6, -0.2], [1.0, 0.0, -0.2], DOWN],
    SOFT,
);
pub(super) const WIDE: Arm = arm(
    [
        [1.0, -0.25, -0.15],
        [1.0, 0.05, -0.25],
        [1.0, 0.35, -0.2],
        [0.0, -1.0, -0.5],
    ],
    SOFT,
);
pub(super) const ACROSS: Arm = arm(
    [
        [0.45, -0.7, -0.6],
        [-0.65, 0.35, -0.7],
        [-0.6, 0.6, -0.5],
        [-0.3, -0.6, 0.3],
    ],
    FIST,
);
pub(super) const CHEER: Arm = arm(
    [
        [1.0, 0.42, -0.45],
        [0.8, 0.75, -0.45],
        [0.7, 0.9, -0.2],
        FRONT,
    ],
    OPEN,
);
pub(super) const WAVE_IN: Arm = arm(
    [
        [0.8, -0.2, -0.7],
        [0.05, 0.9, -0.75],
        [-0.35, 1.0, -0.2],
        FRONT,
    ],
    OPEN,
);
pub(super) const WAVE_OUT: Arm = arm(
    [
        [1.0, 0.0, -0.45],
        [0.8, 0.75, -0.4],
        [0.9, 0.6, -0.1],
        FRONT,
    ],
    OPEN,
);
pub(super) const ON_HIP: Arm = arm(
    [
        [0.8, -0.65, 0.2],
        [-0.55, -0.7, -0.35],
        [-0.3, -0.5, -0.7],
        INWARDS,
    ],
    FIST,
);
pub(super) const POINT: Arm = arm(
    [
        [1.0, 0.3, -0.55],
        [0.95, 0.55, -0.5],
        [0.9, 0.7, -0.4],
        [0.0, -0.5, -1.0],
    ],
    POINTING,
);
pub(super) const CLAP_OPEN: Arm = arm(
    [
        [0.55, -0.65, -0.55],
        [0.2, 0.55, -0.85],
        [0.3, 0.9, -0.5],
        [-1.0, 0.0, -0.3],
    ],
    OPEN,
);
pub(super) const CLAP: Arm = arm(
    [
        [0.15, -0.6, -0.8],
        [-0.66, 0.42, -0.62],
        [-0.1, 0.8, -0.6],
        INWARDS,
    ],
    OPEN,
);
pub(super) const TUCKED: Arm = arm(
    [
        [0.4, -0.8, -0.45],
        [-0.2, 0.75, -0.7],
        [-0.1, 0.6, -0.8],
        [0.0, -0.7, -0.6],
    ],
    FIST,
);
pub(super) const PAW_HIGH: Arm = arm(
    [
        [0.6, -0.35, -0.75],
        [0.15, 0.85, -0.6],
        [0.0, 0.3, -1.0],
        DOWN,
    ],
    FIST,
);
pub(super) const SWUNG_BACK: Arm = arm(
    [[0.65, -0.7, 0.4], [0.8, -0.6, -0.1], [0.9, -0.2, 0.0], DOWN],
    FIST,
);
pub(super) const PEACE: Arm = arm(
    [
        [0.6, -0.4, -0.8],
        [-0.15, 0.7, -0.8],
        [0.15, 1.0, -0.2],
        FRONT,
    ],
    TWO_FINGERS,
);
pub(super) const PRESENT: Arm = arm(
    [
        [0.9, -0.4, -0.35],
        [0.9, 0.15, -0.5],
        [1.0, 0.1, -0.3],
        [0.0, 1.0, -0.6],
    ],
    OPEN,
);

impl Arm {
    /// The rotations of the upper arm, the elbow and the wrist, each in its parent's frame.
    pub(super) fn rotations(&self, side: Side) -> [Quat; 3] {
        let [upper, fore, fingers, palm] = [self.upper, self.fore, self.fingers, self.palm]
            .map(|direction| side.of(direction.into()).normalize());
        let rest = side.arm().direction;
        let at_shoulder = Quat::from_rotation_arc(rest, upper);
        let at_elbow = Quat::from_rotation_arc(upper, fore) * at_shoulder;
        let at_wrist = frame(fingers, palm) * frame(rest, side.palm()).inverse();
        [
            at_shoulder,
            at_shoulder.inverse() * at_elbow,
            at_elbow.inverse() * at_wrist,
        ]
    }

    /// Each finger bone that bends, with its rotation.
    pub(super) fn finger_rotations(&self, side: Side) -> impl Iterator<Item = (String, Quat)> {
        let knuckles = side.arm().direction.cross(side.palm());
        let bend = move |curl: f32| Quat::from_axis_angle(knuckles, 1.45 * curl);
        let thumb = Quat::from_axis_angle(side.arm().direction, -1.3 * side.sign() * self.hand[3]);
        (FINGERS.into_iter().zip(self.hand))
            .flat_map(move |(finger, curl)| {
                [1, 2].map(|joint| (format!("{finger}{}", DIGITS[joint]), bend(curl)))
            })
            .chain([("親指１".to_owned(), thumb)])
    }
}

fn frame(fingers: Vec3, palm: Vec3) -> Quat {
    let palm = palm.reject_from(fingers).normalize();
    Quat::from_mat3(&Mat3::from_cols(fingers, palm, fingers.cross(palm)))
}
