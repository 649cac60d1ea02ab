//! The tracks of a clip that give a property outright, in steps, lines or cubics.

use super::Span;
use super::container::record;

record! {
    /// Before its first key and after its last, it holds that key's value.
    pub struct Spline {
        pub property: u32,
        /// Which bone, morph or value; the property says.
        pub target: u32,
        /// Of the bone or morph. In a rig whose `target` has another name, this one is looked for.
        pub name: Span,
        pub interpolation: u32,
        /// A run of `spline_frames`: not empty, and never falling. Two keys at one frame are a step.
        pub frames: Span,
        /// A run of `spline_values`: [`Spline::width`] floats a key. A cubic key has three times
        /// that: the slope in, the value and the slope out. Slopes are per motion frame.
        pub values: Span,
    }
}

impl Spline {
    pub const STEP: u32 = 0;
    /// Rotations take the short arc.
    pub const LINEAR: u32 = 1;
    /// Hermite. Rotations are then normalised.
    pub const CUBIC: u32 = 2;

    /// Each takes the place of that part of a bone's [`Node`](super::Node).
    pub const TRANSLATION: u32 = 0;
    pub const ROTATION: u32 = 1;
    pub const SCALE: u32 = 2;
    /// The weight of a morph.
    pub const MORPH: u32 = 3;
    /// One float of the rig's `animated_materials`, counted through them all.
    pub const MATERIAL: u32 = 4;
    /// The turn of a [`HumanBone`](super::HumanBone) on its parent. At rest the figure stands in a T, and every bone
    /// has glTF's axes: X to its left, Y up and Z ahead.
    pub const HUMAN_ROTATION: u32 = 5;
    /// Where that figure's hips are, as a multiple of their height at rest.
    pub const HIPS: u32 = 6;
    /// The weight of the expression that `name` names.
    pub const EXPRESSION: u32 = 7;
    /// Where the eyes look, as a turn on that figure's head.
    pub const GAZE: u32 = 8;

    /// How many floats a value has.
    pub fn width(&self) -> usize {
        match self.property {
            Self::ROTATION | Self::HUMAN_ROTATION | Self::GAZE => 4,
            Self::TRANSLATION | Self::SCALE | Self::HIPS => 3,
            _ => 1,
        }
    }
}
