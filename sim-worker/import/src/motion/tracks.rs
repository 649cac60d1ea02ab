//! Gathers keys by name, repairs them and puts them in order.

use std::collections::HashMap;

use troupe_protocol::pack::{
    Array, BoneKey, CameraKey, Key, LightKey, MorphKey, ShadowKey, Span, SwitchKey, Track,
};

use crate::error::Fault;
use crate::limits;
use crate::numbers::{INVALID, mend_rotation, zero_wild};
use crate::warnings::{Warnings, quoted};

/// Six days in, where a float no longer tells frames apart.
const LAST_FRAME: f32 = 16_777_216.0;

const REPEATED: &str = "of repeated keys on one frame, the last was kept";
const TOO_LATE: &str = "keys at impossible frames were dropped";
const NAMELESS: &str = "keys without a name were dropped";
const CUT: &str = "names cut in mid-character are matched by their beginning";

pub(super) trait Mend: Key + Copy + Send + Sync + 'static {
    /// Whether a number had to be replaced.
    fn mend(&mut self) -> bool;
}

impl Mend for BoneKey {
    fn mend(&mut self) -> bool {
        zero_wild(&mut self.translation) | mend_rotation(&mut self.rotation)
    }
}

impl Mend for MorphKey {
    fn mend(&mut self) -> bool {
        zero_wild(&mut self.weight)
    }
}

impl Mend for SwitchKey {
    fn mend(&mut self) -> bool {
        false
    }
}

impl Mend for CameraKey {
    fn mend(&mut self) -> bool {
        zero_wild(&mut self.target) | zero_wild(&mut self.angles) | zero_wild(&mut self.distance)
    }
}

impl Mend for LightKey {
    fn mend(&mut self) -> bool {
        zero_wild(&mut self.colour) | zero_wild(&mut self.direction)
    }
}

impl Mend for ShadowKey {
    fn mend(&mut self) -> bool {
        zero_wild(&mut self.range)
    }
}

/// Makes one track's keys fit for a clip.
pub(super) fn in_order<K: Mend>(
    mut keys: Vec<K>,
    label: impl Fn() -> String,
    warnings: &mut Warnings,
) -> Vec<K> {
    let mut warn_if = |happened: bool, repair| {
        if happened {
            warnings.add(repair, &label);
        }
    };
    let before = keys.len();
    keys.retain(|key| key.frame() <= LAST_FRAME);
    warn_if(keys.len() < before, TOO_LATE);
    let invalid = keys.iter_mut().fold(false, |any, key| any | key.mend());
    warn_if(invalid, INVALID);
    // MMD itself saves keys in any order, so this is no repair.
    if !keys.is_sorted_by_key(K::frame) {
        keys.sort_by_cached_key(|key| key.frame() as u32);
    }
    let before = keys.len();
    keys.dedup_by(|later, kept| {
        let repeats = later.frame() == kept.frame();
        if repeats {
            *kept = *later;
        }
        repeats
    });
    warn_if(keys.len() < before, REPEATED);
    keys
}

/// The tracks of one kind, in the order in which the file first names them.
pub(super) struct Tracks<K> {
    what: &'static str,
    tracks: Vec<(String, u32, Vec<K>)>,
    by_name: HashMap<(String, u32), usize>,
}

impl<K: Mend> Tracks<K> {
    pub fn new(what: &'static str) -> Self {
        Self {
            what,
            tracks: Vec::new(),
            by_name: HashMap::new(),
        }
    }

    /// The number of the track of that name and [`Track::name_end`], which is added if it is new.
    pub fn named(&mut self, name: String, name_end: u32) -> Result<usize, Fault> {
        let entry = self.by_name.entry((name, name_end));
        let track = *entry.or_insert_with_key(|(name, _)| {
            self.tracks.push((name.clone(), name_end, Vec::new()));
            self.tracks.len() - 1
        });
        limits::TRACKS.check(self.tracks.len() as u64)?;
        Ok(track)
    }

    pub fn push(&mut self, track: usize, key: K) {
        self.tracks[track].2.push(key);
    }

    pub fn pack(self, text: &mut Vec<u8>, warnings: &mut Warnings) -> (Array<Track>, Array<K>) {
        let mut tracks = Vec::new();
        let mut all_keys = Vec::with_capacity(self.tracks.iter().map(|track| track.2.len()).sum());
        for (name, name_end, keys) in self.tracks {
            if name.is_empty() {
                warnings.add(NAMELESS, || format!("{} {} keys", keys.len(), self.what));
                continue;
            }
            let label = || format!("{} {}", self.what, quoted(&name));
            if name_end == Track::CUT {
                warnings.add(CUT, label);
            }
            let keys = in_order(keys, label, warnings);
            if !keys.is_empty() {
                tracks.push(Track {
                    name: Span::append(text, name.bytes()),
                    name_end,
                    keys: Span::append(&mut all_keys, keys),
                });
            }
        }
        (tracks.into(), all_keys.into())
    }
}
