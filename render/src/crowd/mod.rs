//! Crowds: copies of a model that the GPU poses from curves, with no worker behind them.

mod resident;
mod table;
pub(crate) mod twin;

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec3A};
use troupe_protocol::pack::{Array, Clip, Rig};
use troupe_protocol::{BoneMatrix, Pose};

pub(crate) use self::resident::{Resident, Spares};
pub(crate) use self::table::Contents;
use self::table::Table;
use self::twin::Twin;
use crate::bounds::Aabb;
use crate::placed::Extent;
use crate::{Prepared, RenderError};

/// Every vertex of every member is stored once a frame, in 32 bytes.
const MOST_VERTICES: usize = 100_000_000;
/// How many poses, over all clips, are looked at for the space that they fill.
const POSES_FOR_BOUNDS: usize = 1024;

/// A model and the clips that its crowds can play, made off the frame thread.
#[derive(Debug)]
pub struct Repertoire {
    pub(crate) model: Arc<Prepared>,
    pub(crate) rest: Pose,
    table: Table,
    /// In motion frames.
    lengths: Vec<f32>,
    reach: Aabb,
}

impl Repertoire {
    /// `model` and `rig` must have been checked against each other. Of each clip, only the splines
    /// of nodes, morphs and materials are played.
    pub fn new(model: Arc<Prepared>, rig: &Rig, clips: &[Clip]) -> Self {
        let twin = Twin::new(rig, clips);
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
                reach = reach.union(bounds(&twin.pose(&[(clip, 1.0, frame)])));
            }
        }
        Self {
            table: Table::new(&model, &twin, &lengths),
            model,
            rest,
            lengths,
            reach,
        }
    }
}

/// One member of a crowd.
#[derive(Clone, Debug)]
pub struct Extra {
    pub placement: Mat4,
    /// Weights that sum to more than 1 are scaled down; what they leave of 1 goes to the rest pose.
    pub plays: Vec<Play>,
}

impl Extra {
    /// Plays after this many are left out.
    pub const MOST_PLAYS: usize = 4;
}

/// A clip that repeats for ever.
#[derive(Clone, Copy, Debug)]
pub struct Play {
    /// Among those of the [`Repertoire`].
    pub clip: usize,
    pub weight: f32,
    /// 1 is normal.
    pub speed: f64,
    /// The share of the clip that has passed at frame 0.
    pub phase: f64,
}

/// A motion frame as the GPU counts it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Clock {
    frames: u32,
    /// In 65,536ths.
    fraction: u32,
}

impl Clock {
    pub fn at(frame: f64) -> Self {
        let steps = (frame * 65_536.0).round() as i64;
        Self {
            frames: (steps >> 16) as u32,
            fraction: steps as u32 & 0xffff,
        }
    }
}

/// A [`Play`] as the GPU reads it. A lap of the clip is 2³².
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PackedPlay {
    pub clip: u32,
    pub weight: f32,
    pub rate: u32,
    pub phase: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PackedExtra {
    placement: BoneMatrix,
    /// Those with no weight come last.
    pub plays: [PackedPlay; Extra::MOST_PLAYS],
}

impl PackedExtra {
    fn new(extra: &Extra, lengths: &[f32]) -> Self {
        const LAP: f64 = (1_u64 << 32) as f64;
        let heard = |play: &&Play| play.weight > 0.0 && play.clip < lengths.len();
        let plays = || extra.plays.iter().filter(heard).take(Extra::MOST_PLAYS);
        let total = plays().map(|play| play.weight).sum::<f32>().max(1.0);
        let mut packed = Self {
            placement: [0, 1, 2].map(|row| extra.placement.row(row).into()),
            ..Self::zeroed()
        };
        for (slot, play) in packed.plays.iter_mut().zip(plays()) {
            *slot = PackedPlay {
                clip: play.clip as u32,
                weight: play.weight / total,
                // Rounded up, so that a step is not missed on the very frame of its key.
                rate: (play.speed / f64::from(lengths[play.clip]) * LAP).ceil() as u32,
                phase: (play.phase.rem_euclid(1.0) * LAP).ceil() as u32,
            };
        }
        packed
    }
}

/// Members in their places, ready for [`Renderer::add_crowd`](crate::Renderer::add_crowd).
#[derive(Debug)]
pub struct Crowd {
    pub(crate) repertoire: Arc<Repertoire>,
    pub(crate) extras: Array<PackedExtra>,
    /// Of each member that fills any space.
    reaches: Vec<Option<Extent>>,
}

impl Crowd {
    pub fn new(repertoire: Arc<Repertoire>, extras: &[Extra]) -> Result<Self, RenderError> {
        let most = MOST_VERTICES / repertoire.model.vertices.len().max(1);
        if extras.len() > most {
            return Err(RenderError::CrowdTooLarge { most });
        }
        let pack = |extra| PackedExtra::new(extra, &repertoire.lengths);
        let reach = |extra: &Extra| {
            let extent = || Extent::of(&repertoire.model, repertoire.reach, &extra.placement);
            (!repertoire.reach.is_empty()).then(extent)
        };
        Ok(Self {
            extras: extras.iter().map(pack).collect(),
            reaches: extras.iter().map(reach).collect(),
            repertoire,
        })
    }

    /// The least and greatest corners of the space that it fills in the world, over all its clips.
    pub fn bounds(&self) -> Option<[Vec3; 2]> {
        let all = self.reaches.iter().flatten().map(|reach| reach.bounds);
        let all = all.fold(Aabb::EMPTY, Aabb::union);
        (!all.is_empty()).then(|| [all.min.into(), all.max.into()])
    }

    /// For each run of so many members: its first, its length and what it may reach.
    fn ranks(&self, size: usize) -> Vec<(u32, u32, Extent)> {
        // Blends, and moments between the poses that were looked at, may reach a little farther.
        let padded = |Extent { bounds: reach, .. }: &Extent| {
            let spare = Vec3A::splat(0.25 * reach.half().max_element());
            Aabb::around(reach.centre(), reach.half() + spare)
        };
        let ranks = (0..).step_by(size).zip(self.reaches.chunks(size));
        Vec::from_iter(ranks.map(|(first, reaches)| {
            let seen = || reaches.iter().flatten();
            let all = Extent {
                bounds: seen().map(padded).fold(Aabb::EMPTY, Aabb::union),
                scale: seen().map(|reach| reach.scale).fold(0.0, f32::max),
            };
            (first, reaches.len() as u32, all)
        }))
    }
}
