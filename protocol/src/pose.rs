//! A pose: what a simulation hands the host for one tick.

use crate::pack::pose_shape::{BONE_FLOATS, PoseShape};
use crate::pack::{BoneMatrix, Rig};

/// A bone at the origin, in the model's own axes.
pub const IDENTITY: BoneMatrix = [
    [1.0, 0.0, 0.0, 0.0],
    [0.0, 1.0, 0.0, 0.0],
    [0.0, 0.0, 1.0, 0.0],
];

/// The stage is measured in MMD's units.
pub const UNITS_PER_METRE: f32 = 12.5;
pub const METRES_PER_UNIT: f32 = 1.0 / UNITS_PER_METRE;

/// Bone matrices in model space, and float channels.
#[derive(Clone, Debug, PartialEq)]
pub struct Pose {
    shape: PoseShape,
    /// Pairs of floats, as the ring moves them.
    words: Vec<u64>,
    /// The model jumped to this pose, so nothing may blend into it.
    pub cut: bool,
}

/// A value that only a faulty simulation produces.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum PoseFault {
    #[error("{value} in bone {index}")]
    Bone { index: usize, value: f32 },
    #[error("{value} in channel {index}")]
    Channel { index: usize, value: f32 },
}

impl Pose {
    /// The largest magnitude that the host accepts: 800 km in MMD's units.
    pub const MAX_VALUE: f32 = 1e7;

    /// All zeros.
    pub fn new(shape: PoseShape) -> Self {
        Self {
            shape,
            words: vec![0; shape.words()],
            cut: false,
        }
    }

    pub fn rest(rig: &Rig) -> Self {
        let mut pose = Self::new(PoseShape::of(rig));
        let (bones, channels) = pose.parts_mut();
        bones.copy_from_slice(&rig.rest_matrices());
        channels[PoseShape::VISIBILITY] = 1.0;
        channels[PoseShape::FIRST_MORPH..][..rig.rest_weights.len()]
            .copy_from_slice(&rig.rest_weights);
        channels[PoseShape::material_channel(rig.morphs.len(), 0)..]
            .copy_from_slice(bytemuck::cast_slice(&rig.animated_materials));
        pose
    }

    /// Becomes a copy of a pose of the same shape, without allocating.
    pub fn copy_from(&mut self, other: &Self) {
        self.words.clone_from(&other.words);
        (self.shape, self.cut) = (other.shape, other.cut);
    }

    pub fn shape(&self) -> PoseShape {
        self.shape
    }

    #[inline]
    pub fn bones(&self) -> &[BoneMatrix] {
        bytemuck::cast_slice(&self.floats()[..self.shape.bones * BONE_FLOATS])
    }

    #[inline]
    pub fn channels(&self) -> &[f32] {
        &self.floats()[self.shape.bones * BONE_FLOATS..]
    }

    /// The bones and the channels, to write.
    #[inline]
    pub fn parts_mut(&mut self) -> (&mut [BoneMatrix], &mut [f32]) {
        let floats: &mut [f32] = bytemuck::cast_slice_mut(&mut self.words);
        let (bones, channels) = floats.split_at_mut(self.shape.bones * BONE_FLOATS);
        (
            bytemuck::cast_slice_mut(bones),
            &mut channels[..self.shape.channels],
        )
    }

    /// The bones and then the channels.
    #[inline]
    pub fn floats(&self) -> &[f32] {
        &bytemuck::cast_slice(&self.words)[..self.shape.bones * BONE_FLOATS + self.shape.channels]
    }

    /// Covers the matrices and the channels, bit for bit.
    pub fn hash(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(self.floats()))
    }

    pub fn check(&self) -> Result<(), PoseFault> {
        let valid = |value: &f32| value.abs() <= Self::MAX_VALUE;
        let floats = self.floats();
        // Without an early exit, the usual case vectorises.
        if floats.iter().fold(true, |all, value| all & valid(value)) {
            return Ok(());
        }
        let at = floats.iter().take_while(|value| valid(value)).count();
        let value = floats[at];
        Err(match at.checked_sub(self.shape.bones * BONE_FLOATS) {
            Some(index) => PoseFault::Channel { index, value },
            None => PoseFault::Bone {
                index: at / BONE_FLOATS,
                value,
            },
        })
    }

    pub(crate) fn words(&self) -> &[u64] {
        &self.words
    }

    pub(crate) fn words_mut(&mut self) -> &mut [u64] {
        &mut self.words
    }
}
