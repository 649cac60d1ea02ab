//! ARKit's 52 blend shapes.

pub(crate) const COUNT: usize = 52;

/// In the order of Live Link Face.
pub(crate) const NAMES: [&str; COUNT] = [
    "eyeBlinkLeft",
    "eyeLookDownLeft",
    "eyeLookInLeft",
    "eyeLookOutLeft",
    "eyeLookUpLeft",
    "eyeSquintLeft",
    "eyeWideLeft",
    "eyeBlinkRight",
    "eyeLookDownRight",
    "eyeLookInRight",
    "eyeLookOutRight",
    "eyeLookUpRight",
    "eyeSquintRight",
    "eyeWideRight",
    "jawForward",
    "jawLeft",
    "jawRight",
    "jawOpen",
    "mouthClose",
    "mouthFunnel",
    "mouthPucker",
    "mouthLeft",
    "mouthRight",
    "mouthSmileLeft",
    "mouthSmileRight",
    "mouthFrownLeft",
    "mouthFrownRight",
    "mouthDimpleLeft",
    "mouthDimpleRight",
    "mouthStretchLeft",
    "mouthStretchRight",
    "mouthRollLower",
    "mouthRollUpper",
    "mouthShrugLower",
    "mouthShrugUpper",
    "mouthPressLeft",
    "mouthPressRight",
    "mouthLowerDownLeft",
    "mouthLowerDownRight",
    "mouthUpperUpLeft",
    "mouthUpperUpRight",
    "browDownLeft",
    "browDownRight",
    "browInnerUp",
    "browOuterUpLeft",
    "browOuterUpRight",
    "cheekPuff",
    "cheekSquintLeft",
    "cheekSquintRight",
    "noseSneerLeft",
    "noseSneerRight",
    "tongueOut",
];

/// Weights from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shapes(pub [f32; COUNT]);

/// The shape whose name is these two parts, in any case.
fn index(stem: &str, side: &str) -> Option<usize> {
    NAMES.iter().position(|name| {
        name.len() == stem.len() + side.len()
            && name[..stem.len()].eq_ignore_ascii_case(stem)
            && name.ends_with(side)
    })
}

impl Shapes {
    pub const REST: Self = Self([0.0; COUNT]);

    /// Sides may also be spelt `_L` and `_R`. An unknown name is ignored.
    pub fn set(&mut self, name: &str, weight: f32) {
        let sided = |suffix, side| index(name.strip_suffix(suffix)?, side);
        let found = sided("_L", "Left")
            .or_else(|| sided("_R", "Right"))
            .or_else(|| index(name, ""));
        if let Some(at) = found {
            self.0[at] = weight;
        }
    }

    pub fn get(&self, name: &str) -> f32 {
        index(name, "").map_or(0.0, |at| self.0[at])
    }

    /// Left, then right.
    pub fn pair(&self, stem: &str) -> [f32; 2] {
        ["Left", "Right"].map(|side| index(stem, side).map_or(0.0, |at| self.0[at]))
    }

    pub fn mean(&self, stem: &str) -> f32 {
        self.pair(stem).iter().sum::<f32>() / 2.0
    }

    pub fn mirrored(&self) -> Self {
        Self(std::array::from_fn(|at| {
            let other = |side, opposite| index(NAMES[at].strip_suffix(side)?, opposite);
            self.0[other("Left", "Right")
                .or_else(|| other("Right", "Left"))
                .unwrap_or(at)]
        }))
    }

    /// What is left once the performer's face at rest is taken away.
    pub fn beyond(&self, rest: &Self) -> Self {
        Self(std::array::from_fn(|at| {
            // A neutral pose that was taken in a blink must not keep the eyes from closing.
            let rest = rest.0[at].clamp(0.0, 0.6);
            ((self.0[at] - rest) / (1.0 - rest)).clamp(0.0, 1.0)
        }))
    }
}
