//! Samples bone tracks, eight at a time.

use troupe_lanes::{Block, Kernel, LANES, Mask, Quat, Vec3, Wide, lanes_in};
use troupe_protocol::pack::BoneKey;

use crate::binding::BoundTrack;
use crate::curve::{Segment, control_points, ease, passed};
use crate::keyed::Keyed;
use crate::math::{Transform, arc, near_side, slerp, unit};

/// Up to eight tracks, each with the segment that it was last sampled in.
#[derive(Default)]
pub(crate) struct TrackGroup {
    tracks: Vec<BoundTrack>,
    passed: [usize; LANES],
    /// The segment serves the frames from the first up to the second.
    serves: [Block; 2],
    start: Block,
    /// Progress in one frame; 0 outside the track.
    rate: Block,
    rotation: [Quat<Block>; 2],
    arc: Block,
    translation: Vec3<Block>,
    travel: Vec3<Block>,
    /// For X, Y, Z and rotation.
    curves: [[Block; 4]; 4],
    physics_off: [bool; LANES],
}

impl TrackGroup {
    pub fn all(tracks: &[BoundTrack], keys: &[BoneKey]) -> Vec<Self> {
        // Few bones travel, and many never move: together, each kind skips the curves it lacks.
        let mut tracks = tracks.to_vec();
        tracks.sort_by_cached_key(|track| {
            let keys = track.keys.of(keys);
            let travels = keys.iter().any(|k| k.translation != keys[0].translation);
            (travels, keys.len(), track.target)
        });
        let group = |tracks: &[BoundTrack]| {
            let mut group = Self::default();
            group.tracks.extend(tracks);
            group.serves[0].0[tracks.len()..].fill(f32::NEG_INFINITY);
            group.serves[1].0[tracks.len()..].fill(f32::INFINITY);
            group
        };
        tracks.rchunks(LANES).map(group).collect()
    }

    #[inline(never)]
    fn load_segment(&mut self, lane: usize, keys: &[BoneKey], frame: f32) {
        let keys = self.tracks[lane].keys.of(keys);
        let passed = passed(keys, frame, self.passed[lane]);
        let segment @ Segment { from, to } = Segment::after(keys, passed);
        self.passed[lane] = passed;
        self.serves[0][lane] = keys[..passed].last().map_or(f32::NEG_INFINITY, |k| k.frame);
        self.serves[1][lane] = keys.get(passed).map_or(f32::INFINITY, |key| key.frame);
        self.start[lane] = from.frame;
        self.rate[lane] = match segment.frames() {
            0.0 => 0.0,
            frames => 1.0 / frames,
        };

        let rotation = unit(from.rotation);
        self.rotation[0].set_lane(lane, rotation);
        self.rotation[1].set_lane(lane, near_side(unit(to.rotation), rotation));
        let translation = Vec3::from(from.translation);
        self.translation.set_lane(lane, translation);
        let travel = Vec3::from(to.translation) - translation;
        self.travel.set_lane(lane, travel);
        for (blocks, curve) in self.curves.iter_mut().zip(to.curves) {
            for (block, point) in blocks.iter_mut().zip(control_points(curve)) {
                block[lane] = point;
            }
        }
        self.physics_off[lane] = from.physics_off != 0;
    }

    #[inline(always)]
    fn sample<F: Wide>(&mut self, keys: &[BoneKey], frame: f32) -> (Quat<Block>, Vec3<Block>) {
        let now = F::splat(frame);
        let stale =
            now.less(F::load(&self.serves[0])) | now.greater_or_equal(F::load(&self.serves[1]));
        for lane in lanes_in(stale.bits()) {
            self.load_segment(lane, keys, frame);
        }
        let (from, to) = (self.rotation[0].load::<F>(), self.rotation[1].load());
        if stale.any() {
            self.arc = arc(from, to).store();
        }

        let progress = (now - F::load(&self.start)) * F::load(&self.rate);
        let turned = self.eased(3, progress, progress.greater(F::zero()));
        let rotation = slerp(from, to, F::load(&self.arc), turned);
        let travel = self.travel.load::<F>();
        let travelled = Vec3::new(
            self.eased(0, progress, !travel.x.equal(F::zero())),
            self.eased(1, progress, !travel.y.equal(F::zero())),
            self.eased(2, progress, !travel.z.equal(F::zero())),
        );
        let translation = self.translation.load() + travel.scale(travelled);
        (rotation.store(), translation.store())
    }

    #[inline(always)]
    fn eased<F: Wide>(&self, channel: usize, progress: F, matters: F::Mask) -> F {
        if !matters.any() {
            return progress;
        }
        let [x1, y1, x2, y2] = &self.curves[channel];
        let points @ [x1, y1, x2, y2] = [F::load(x1), F::load(y1), F::load(x2), F::load(y2)];
        let bent = matters & !(x1.equal(y1) & x2.equal(y2));
        if bent.any() {
            F::select(bent, ease(points, progress), progress)
        } else {
            progress
        }
    }
}

/// Lays the bone tracks of one layer over `keyed`.
pub(crate) struct SampleBones<'a> {
    pub groups: &'a mut [TrackGroup],
    pub keys: &'a [BoneKey],
    /// Finite.
    pub frame: f32,
    pub weight: f32,
    pub keyed: &'a mut Keyed,
}

impl Kernel for SampleBones<'_> {
    type Output = ();

    #[inline(always)]
    fn run<F: Wide>(self) {
        for group in self.groups {
            let (rotation, translation) = group.sample::<F>(self.keys, self.frame);
            for (lane, track) in (0..LANES).zip(&group.tracks) {
                let transform = Transform {
                    rotation: rotation.lane(lane),
                    translation: translation.lane(lane),
                };
                let (bone, physics_off) = (track.target as usize, group.physics_off[lane]);
                self.keyed
                    .mix_bone(bone, transform, physics_off, self.weight);
            }
        }
    }
}
