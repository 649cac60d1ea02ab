//! Some keys of some tracks, and what can be done with them. Each change returns the tracks that it
//! makes anew.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::keyframe::Keyframe;
use crate::motion::{Channel, Tracks};
use crate::track::Track;

/// The frames of each channel, in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection(BTreeMap<Channel, Vec<u32>>);

impl Selection {
    pub fn of<'a>(
        tracks: impl IntoIterator<Item = (&'a Channel, &'a Track)>,
        frames: RangeInclusive<u32>,
    ) -> Self {
        let of_track = |(channel, track): (&Channel, &Track)| {
            let keys =
                &track[track.before(*frames.start())..track.before(frames.end().saturating_add(1))];
            (!keys.is_empty())
                .then(|| (channel.clone(), keys.iter().map(|key| key.frame).collect()))
        };
        Self(tracks.into_iter().filter_map(of_track).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.values().map(Vec::len).sum()
    }

    pub fn frames(&self, channel: &Channel) -> &[u32] {
        self.0.get(channel).map_or(&[], Vec::as_slice)
    }

    /// Its first frame and its last.
    pub fn span(&self) -> Option<[u32; 2]> {
        let firsts = self.0.values().filter_map(|it| it.first());
        Some([
            *firsts.min()?,
            *self.0.values().filter_map(|it| it.last()).max()?,
        ])
    }

    pub fn includes(&self, other: &Self) -> bool {
        other.0.iter().all(|(channel, frames)| {
            frames
                .iter()
                .all(|it| self.frames(channel).binary_search(it).is_ok())
        })
    }

    pub fn add(&mut self, other: Self) {
        for (channel, frames) in other.0 {
            let own = self.0.entry(channel).or_default();
            own.extend(frames);
            own.sort();
            own.dedup();
        }
    }

    pub fn remove(&mut self, other: &Self) {
        self.0.retain(|channel, frames| {
            frames.retain(|it| other.frames(channel).binary_search(it).is_err());
            !frames.is_empty()
        });
    }

    /// The first key of each channel that is still there.
    pub fn samples<'a>(&'a self, tracks: &'a Tracks) -> impl Iterator<Item = &'a Keyframe> {
        self.0
            .iter()
            .filter_map(|(channel, frames)| tracks.get(channel)?.key(*frames.first()?))
    }

    /// `make` gets the selected keys of each track, and then the others.
    fn remade(
        &self,
        tracks: &Tracks,
        make: impl Fn(Vec<Keyframe>, Vec<Keyframe>) -> Vec<Keyframe>,
    ) -> Tracks {
        let remade = |(channel, frames): (&Channel, &Vec<u32>)| {
            let (own, others) = tracks
                .get(channel)?
                .iter()
                .cloned()
                .partition(|key| frames.binary_search(&key.frame).is_ok());
            Some((channel.clone(), Track::new(make(own, others))))
        };
        self.0.iter().filter_map(remade).collect()
    }

    pub fn delete(&self, tracks: &Tracks) -> Tracks {
        self.remade(tracks, |_, others| others)
    }

    /// A key that lands on another takes its place.
    pub fn change(&self, tracks: &Tracks, change: impl Fn(&mut Keyframe)) -> Tracks {
        self.remade(tracks, |mut own, others| {
            own.iter_mut().for_each(&change);
            [others, own].concat()
        })
    }

    /// The selection goes along with its keys.
    pub fn retime(&mut self, tracks: &Tracks, retime: impl Fn(u32) -> u32) -> Tracks {
        let retime = |frame| retime(frame).min(Keyframe::LAST_FRAME);
        let changed = self.change(tracks, |key| key.frame = retime(key.frame));
        for frames in self.0.values_mut() {
            frames.iter_mut().for_each(|it| *it = retime(*it));
            frames.sort();
            frames.dedup();
        }
        changed
    }

    /// Its keys alone, with the first at frame 0.
    pub fn copy(&self, tracks: &Tracks) -> Tracks {
        let [first, _] = self.span().unwrap_or_default();
        self.remade(tracks, |mut own, _| {
            own.iter_mut().for_each(|key| key.frame -= first);
            own
        })
    }

    /// Puts what was copied at a frame, and selects it.
    pub fn paste(&mut self, tracks: &Tracks, copied: &Tracks, frame: u32) -> Tracks {
        let mut all = Self::of(copied, 0..=u32::MAX);
        let moved = all.retime(copied, |it| it + frame);
        *self = all;
        let paste = |(channel, keys): (Channel, Track)| {
            let track = tracks
                .get(&channel)
                .map_or(keys.clone(), |old| old.plus(keys.to_vec()));
            (channel, track)
        };
        moved.into_iter().map(paste).collect()
    }
}
