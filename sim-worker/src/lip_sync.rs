//! The lips of a model that follows the microphone.

use troupe_animation::{HumanPose, find_expression};
use troupe_protocol::pack::{Expression, Rig};
use troupe_protocol::{Input, InputKind};

/// The morph of each vowel.
pub(crate) struct LipSync([Option<usize>; 5]);

impl LipSync {
    pub fn new(rig: &Rig) -> Self {
        Self(Expression::VOWELS.map(|name| find_expression(rig, name)))
    }

    /// `None` if this tick's inputs have no vowels.
    pub fn mouth(&self, inputs: &[Input]) -> Option<HumanPose> {
        let heard = inputs.iter().rfind(|it| it.kind == InputKind::VOWELS)?;
        let weights = self
            .0
            .iter()
            .zip(heard.values)
            .filter_map(|(morph, weight)| Some(((*morph)?, weight)));
        Some(HumanPose {
            expressions: weights.collect(),
            ..HumanPose::default()
        })
    }
}
