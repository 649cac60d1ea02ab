//! Human poses that are laid under the layers or over them.

use crate::human::{Figure, Human, HumanPose};
use crate::keyed::{Keyed, mix_value};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Under,
    Over,
}

#[derive(Default)]
pub(crate) struct Laid {
    figures: Vec<(Figure, f32)>,
    /// A morph, its weight, and how much that counts.
    morphs: Vec<(usize, f32, f32)>,
}

impl Laid {
    /// `hip_metres` is the height of the hips at rest. Without it only faces are taken.
    pub fn set(&mut self, poses: &[HumanPose], hip_metres: Option<f32>) {
        self.figures.clear();
        self.morphs.clear();
        for pose in poses.iter().filter(|it| it.weight > 0.0) {
            self.figures
                .extend(hip_metres.map(|it| (Figure::of(pose, it), pose.weight)));
            let sane = pose.expressions.iter().filter(|it| it.1.abs() < 1e3);
            self.morphs
                .extend(sane.map(|&(morph, value)| (morph, value, pose.weight)));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.figures.is_empty() && self.morphs.is_empty()
    }

    pub fn apply(&self, human: &Human, keyed: &mut Keyed) {
        for (figure, weight) in &self.figures {
            human.lay_over(figure, keyed, *weight);
        }
        for &(morph, value, weight) in &self.morphs {
            if let Some(own) = keyed.morphs.get_mut(morph) {
                mix_value(own, value, weight);
            }
        }
    }
}
