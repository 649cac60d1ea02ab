//! Posing by hand. A touch lasts in a plan, and follows the hand through the input ring.

use serde::{Deserialize, Serialize};

use crate::{Input, InputKind};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Touch {
    /// Added to what the layers do to a bone, in the axes of its parent.
    Bone {
        bone: u32,
        translation: [f32; 3],
        rotation: [f32; 4],
    },
    /// In place of the weight that the layers give a morph.
    Morph { morph: u32, weight: f32 },
}

impl Touch {
    pub fn has_target_of(self, other: Self) -> bool {
        let [own, other] = [self, other].map(|touch| touch.to_input(true));
        (own.kind, own.target) == (other.kind, other.target)
    }

    /// While it is held, it takes the place of the plan's touch on the same target.
    pub fn to_input(self, held: bool) -> Input {
        let held = f32::from(held);
        match self {
            Self::Bone {
                bone,
                translation: [x, y, z],
                rotation: [i, j, k, w],
            } => Input::new(InputKind::BONE_TOUCH, bone, &[held, x, y, z, i, j, k, w]),
            Self::Morph { morph, weight } => {
                Input::new(InputKind::MORPH_TOUCH, morph, &[held, weight])
            }
        }
    }

    /// The touch, and whether it is held.
    pub fn of_input(input: &Input) -> Option<(Self, bool)> {
        let [held, x, y, z, i, j, k, w] = input.values;
        let touch = match input.kind {
            InputKind::BONE_TOUCH => Self::Bone {
                bone: input.target,
                translation: [x, y, z],
                rotation: [i, j, k, w],
            },
            InputKind::MORPH_TOUCH => Self::Morph {
                morph: input.target,
                weight: x,
            },
            _ => return None,
        };
        Some((touch, held != 0.0))
    }
}
