//! The members of a crowd: where each stands, and which clips it plays.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec3A};
use troupe_protocol::BoneMatrix;
use troupe_protocol::pack::Array;

use super::clips::CrowdClips;
use crate::assets::bounds::{Aabb, Extent};
use crate::assets::prepared::PreparedModel;
use crate::gpu::RenderError;

/// Every vertex of every member is stored once a frame, in 32 bytes.
const MOST_VERTICES: usize = 100_000_000;

/// One member of a crowd.
#[derive(Clone, Debug)]
pub struct CrowdMember {
    pub placement: Mat4,
    /// Weights that sum to more than 1 are scaled down; what they leave of 1 goes to the rest pose.
    pub plays: Vec<ClipPlayback>,
}

impl CrowdMember {
    /// Plays after this many are left out.
    pub const MOST_PLAYS: usize = 4;
}

/// A clip that repeats for ever.
#[derive(Clone, Copy, Debug)]
pub struct ClipPlayback {
    /// An index into the clips of the [`CrowdClips`].
    pub clip: usize,
    pub weight: f32,
    /// A speed of 1 plays the clip as it was keyed.
    pub speed: f64,
    /// The share of the clip that has passed at frame 0.
    pub phase: f64,
}

/// A [`ClipPlayback`] as the GPU reads it. A lap of the clip is 2³².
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
pub(crate) struct PackedMember {
    placement: BoneMatrix,
    /// Plays with no weight come last.
    pub plays: [PackedPlay; CrowdMember::MOST_PLAYS],
}

impl PackedMember {
    fn new(member: &CrowdMember, lengths: &[f32]) -> Self {
        const LAP: f64 = (1_u64 << 32) as f64;
        let is_played = |play: &&ClipPlayback| play.weight > 0.0 && play.clip < lengths.len();
        let plays = || {
            member
                .plays
                .iter()
                .filter(is_played)
                .take(CrowdMember::MOST_PLAYS)
        };
        let total = plays().map(|play| play.weight).sum::<f32>().max(1.0);
        let mut packed = Self {
            placement: [0, 1, 2].map(|row| member.placement.row(row).into()),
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
    pub(crate) clips: Arc<CrowdClips>,
    pub(crate) members: Array<PackedMember>,
    /// The space that each member may fill, if it fills any.
    reaches: Vec<Option<Extent>>,
}

impl Crowd {
    pub fn model(&self) -> &Arc<PreparedModel> {
        &self.clips.model
    }

    pub fn count(&self) -> usize {
        self.members.len()
    }

    pub fn new(clips: Arc<CrowdClips>, members: &[CrowdMember]) -> Result<Self, RenderError> {
        let most = MOST_VERTICES / clips.model.vertices.len().max(1);
        if members.len() > most {
            return Err(RenderError::CrowdTooLarge { most });
        }
        let pack = |member| PackedMember::new(member, &clips.lengths);
        let reach = |member: &CrowdMember| {
            let extent = || clips.model.extent(clips.reach, &member.placement);
            (!clips.reach.is_empty()).then(extent)
        };
        Ok(Self {
            members: members.iter().map(pack).collect(),
            reaches: members.iter().map(reach).collect(),
            clips,
        })
    }

    /// The least and greatest corners of the space that it fills in the world, over all its clips.
    pub fn bounds(&self) -> Option<[Vec3; 2]> {
        let all = Aabb::of_all(self.reaches.iter().flatten().map(|reach| reach.bounds));
        (!all.is_empty()).then(|| [all.min.into(), all.max.into()])
    }

    /// Splits the members into chunks of `size`, each with its first, its length and its extent.
    pub(super) fn chunks(&self, size: usize) -> Vec<(u32, u32, Extent)> {
        // Blends, and moments between the poses that were looked at, may reach a little farther.
        let padded = |Extent { bounds: reach, .. }: &Extent| {
            let spare = Vec3A::splat(0.25 * reach.half().max_element());
            Aabb::around(reach.centre(), reach.half() + spare)
        };
        let chunks = (0..).step_by(size).zip(self.reaches.chunks(size));
        Vec::from_iter(chunks.map(|(first, reaches)| {
            let seen = || reaches.iter().flatten();
            let all = Extent {
                bounds: Aabb::of_all(seen().map(padded)),
                scale: seen().map(|reach| reach.scale).fold(0.0, f32::max),
            };
            (first, reaches.len() as u32, all)
        }))
    }
}
