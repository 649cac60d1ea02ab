//! The clips that a model's crowds can play, and the space that the model fills in them.

use std::sync::Arc;

use troupe_protocol::Pose;
use troupe_protocol::pack::{Clip, Rig};

use super::cpu_animator::CpuAnimator;
use super::table::Table;
use crate::assets::bounds::Aabb;
use crate::assets::prepared::PreparedModel;

/// How many poses, over all clips, are looked at for the space that they fill.
const POSES_FOR_BOUNDS: usize = 1024;

/// A model and the clips that its crowds can play, made off the frame thread.
#[derive(Debug)]
pub struct CrowdClips {
    pub(crate) model: Arc<PreparedModel>,
    pub(crate) rest: Pose,
    pub(super) table: Table,
    /// The length of each clip, in motion frames.
    pub(super) lengths: Vec<f32>,
    pub(super) reach: Aabb,
}

impl CrowdClips {
    /// `model` and `rig` must have been checked against each other. Of each clip, only the splines
    /// of nodes, morphs and materials are played.
    pub fn new(model: Arc<PreparedModel>, rig: &Rig, clips: &[Clip]) -> Self {
        let animator = CpuAnimator::new(rig, clips);
        let lengths = Vec::from_iter(clips.iter().map(|clip| clip.length() as f32));
        let rest = Pose::rest(rig);
        let bounds = |pose: &Pose| match model.bounds(pose) {
            Some([min, max]) if min.is_finite() && max.is_finite() => Aabb {
                min: min.into(),
                max: max.into(),
            },
            _ => Aabb::EMPTY,
        };
        let mut reach = bounds(&rest);
        for (clip, &length) in lengths.iter().enumerate() {
            let steps = (length as usize).clamp(1, POSES_FOR_BOUNDS.div_ceil(clips.len()));
            for step in 0..=steps {
                let frame = length * step as f32 / steps as f32;
                reach = reach.union(bounds(&animator.pose(&[(clip, 1.0, frame)])));
            }
        }
        Self {
            table: Table::new(&model, &animator, &lengths),
            model,
            rest,
            lengths,
            reach,
        }
    }
}
