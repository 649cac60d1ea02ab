//! The keys of one bone, morph or property.

use std::ops::{Deref, RangeInclusive};
use std::sync::Arc;

use crate::curve::{self, EASED};
use crate::keyframe::{Keyframe, Value};

/// A correction eases in and out over so many frames.
const EASE: u32 = 10;
/// Corrections that are no further apart than this become one.
const JOIN: u32 = 45;

/// In order, with at most one key to a frame. Clones share their keys.
#[derive(Clone)]
pub struct Track {
    keys: Arc<Vec<Keyframe>>,
    digest: u64,
}

impl Track {
    /// Of keys on one frame, the last is kept.
    pub fn new(mut keys: Vec<Keyframe>) -> Self {
        if !keys.is_sorted_by_key(|key| key.frame) {
            keys.sort_by_key(|key| key.frame);
        }
        keys.dedup_by(|later, kept| {
            (later.frame == kept.frame)
                .then(|| std::mem::swap(later, kept))
                .is_some()
        });
        let mut bytes = Vec::new();
        for key in &keys {
            bytes.extend(key.frame.to_le_bytes());
            bytes.extend(key.curves[..key.value.curves().len()].as_flattened());
            key.value.write_to(&mut bytes);
        }
        Self {
            keys: keys.into(),
            digest: xxhash_rust::xxh3::xxh3_64(&bytes),
        }
    }

    /// It stands for its keys, also from one run to the next.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// How many of its keys lie before this frame.
    pub fn before(&self, frame: u32) -> usize {
        self.partition_point(|key| key.frame < frame)
    }

    pub fn key(&self, frame: u32) -> Option<&Keyframe> {
        self.get(self.before(frame))
            .filter(|key| key.frame == frame)
    }

    /// `None` if it has no keys.
    pub fn at(&self, frame: f32) -> Option<Value> {
        let next = self.partition_point(|key| key.frame as f32 <= frame);
        let last = self.get(next.saturating_sub(1))?;
        Some(match self.get(next) {
            Some(next) if (last.frame as f32) < frame => last.towards(next, frame),
            _ => last.value.clone(),
        })
    }

    /// With these keys too, in place of any on their frames.
    pub fn plus(&self, keys: impl IntoIterator<Item = Keyframe>) -> Self {
        Self::new(self.iter().cloned().chain(keys).collect())
    }

    /// A key that is replaced leaves its curves.
    pub fn with(&self, frame: u32, value: Value) -> Self {
        let new = Keyframe::new(frame, value);
        self.plus([Keyframe {
            curves: self.key(frame).map_or(new.curves, |old| old.curves),
            ..new
        }])
    }

    /// For a track of offsets: with this one, and with keys of `rest` from which it eases in and out.
    pub fn with_offset(&self, frame: u32, value: Value, rest: Value) -> Self {
        if value.is_rest() || self.key(frame).is_some_and(|old| !old.value.is_rest()) {
            return self.with(frame, value);
        }
        let is_near = |key: &&Keyframe| !key.value.is_rest() && key.frame.abs_diff(frame) <= JOIN;
        let (earlier, later) = (&self[..self.before(frame)], &self[self.before(frame + 1)..]);
        let joined = [earlier.iter().rfind(is_near), later.iter().find(is_near)];
        let ends = [frame.saturating_sub(EASE), frame + EASE];
        let [start, end] = [0, 1].map(|side| joined[side].map_or(ends[side], |key| key.frame));
        let mut keys = Vec::from_iter(
            self.iter()
                .filter(|key| key.frame <= start || key.frame >= end)
                .cloned(),
        );
        let eased = |frame, value| Keyframe {
            frame,
            value,
            curves: [EASED; 6],
        };
        for (side, neighbour) in [earlier.last(), later.first()].into_iter().enumerate() {
            let is_open = joined[side].is_none() && neighbour.is_none_or(|key| key.value.is_rest());
            keys.extend(is_open.then(|| eased(ends[side], rest.clone())));
        }
        keys.push(eased(frame, value));
        Self::new(keys)
    }

    /// The same movement, with a key on this frame if that lies between two.
    pub fn split_at(&self, frame: u32) -> Self {
        let next = self.before(frame);
        let (Some(from), Some(to), None) = (self[..next].last(), self.get(next), self.key(frame))
        else {
            return self.clone();
        };
        let progress = (frame - from.frame) as f32 / (to.frame - from.frame) as f32;
        let halves = to.curves.map(|it| curve::split(it, progress));
        let middle = Keyframe {
            frame,
            value: from.towards(to, frame as f32),
            curves: halves.map(|it| it[0]),
        };
        self.plus([
            middle,
            Keyframe {
                curves: halves.map(|it| it[1]),
                ..to.clone()
            },
        ])
    }

    /// What it does in these frames, from frame 0 on.
    pub fn trimmed(&self, frames: RangeInclusive<u32>) -> Self {
        let (start, cut) = (
            *frames.start(),
            self.split_at(*frames.start()).split_at(*frames.end()),
        );
        let inside = cut.iter().filter(|key| frames.contains(&key.frame));
        let moved = inside.map(|key| Keyframe {
            frame: key.frame - start,
            ..key.clone()
        });
        let held = self.at(start as f32).map(|value| Keyframe::new(0, value));
        Self::new(held.into_iter().chain(moved).collect())
    }

    pub fn delayed(&self, frames: u32) -> Self {
        let moved = |key: &Keyframe| Keyframe {
            frame: (key.frame + frames).min(Keyframe::LAST_FRAME),
            ..key.clone()
        };
        // MMD saves one key for all that its author has left alone, which must not pass for a movement.
        if self.len() == 1 && self[0].frame == 0 {
            return self.clone();
        }
        Self::new(
            self.first()
                .cloned()
                .into_iter()
                .chain(self.iter().map(moved))
                .collect(),
        )
    }
}

impl Default for Track {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

impl Deref for Track {
    type Target = [Keyframe];

    fn deref(&self) -> &[Keyframe] {
        &self.keys
    }
}

impl PartialEq for Track {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl std::fmt::Debug for Track {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "[{} keys, {:x}]", self.len(), self.digest)
    }
}
