//! Gathers keys by name, repairs them and puts them in order.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use troupe_protocol::pack::{
    Array, BoneKey, CameraKey, Key, LightKey, MorphKey, ShadowKey, Span, SwitchKey, Track,
    TrackAlias,
};

use crate::error::Fault;
use crate::limits;
use crate::numbers::{INVALID, repair_rotation, zero_wild};
use crate::warnings::{Warnings, quoted};

/// Six days in, where a float no longer tells frames apart.
const LAST_FRAME: f32 = 16_777_216.0;

const REPEATED: &str = "of differing keys on one frame, the last was kept";
const TOO_LATE: &str = "keys at impossible frames were dropped";
const NAMELESS: &str = "keys without a name were dropped";

/// The morph that holds a PMD's vertices at rest. MMD saves keys for it, which move nothing.
pub(crate) const BASE_MORPH: &str = "base";

pub(crate) trait Repair: Key + Copy + PartialEq + Send + Sync + 'static {
    /// Whether a number had to be replaced.
    fn repair(&mut self) -> bool;

    /// Whether it would change nothing, whatever it were bound to.
    fn is_idle(&self) -> bool {
        false
    }
}

impl Repair for BoneKey {
    fn repair(&mut self) -> bool {
        zero_wild(&mut self.translation) | repair_rotation(&mut self.rotation)
    }

    fn is_idle(&self) -> bool {
        self.translation == [0.0; 3] && self.rotation[..3] == [0.0; 3]
    }
}

impl Repair for MorphKey {
    fn repair(&mut self) -> bool {
        zero_wild(&mut self.weight)
    }

    fn is_idle(&self) -> bool {
        self.weight == 0.0
    }
}

impl Repair for SwitchKey {
    fn repair(&mut self) -> bool {
        false
    }

    fn is_idle(&self) -> bool {
        self.on != 0
    }
}

impl Repair for CameraKey {
    fn repair(&mut self) -> bool {
        zero_wild(&mut self.target) | zero_wild(&mut self.angles) | zero_wild(&mut self.distance)
    }
}

impl Repair for LightKey {
    fn repair(&mut self) -> bool {
        zero_wild(&mut self.colour) | zero_wild(&mut self.direction)
    }
}

impl Repair for ShadowKey {
    fn repair(&mut self) -> bool {
        zero_wild(&mut self.range)
    }
}

/// A key of which a clip has many tracks, each under a name.
pub(crate) trait NamedKey: Repair {
    /// What messages call keys of this kind.
    const PLURAL: &'static str;
    /// The name of a track that moves nothing, so that its repairs are worth no warning.
    const UNUSED: Option<&'static str> = None;

    /// What messages call a track.
    fn label(name: &str) -> String;
}

impl NamedKey for BoneKey {
    const PLURAL: &'static str = "bone keys";

    fn label(name: &str) -> String {
        format!("bone {}", quoted(name))
    }
}

impl NamedKey for MorphKey {
    const PLURAL: &'static str = "morph keys";
    const UNUSED: Option<&'static str> = Some(BASE_MORPH);

    fn label(name: &str) -> String {
        format!("morph {}", quoted(name))
    }
}

impl NamedKey for SwitchKey {
    const PLURAL: &'static str = "IK keys";

    fn label(name: &str) -> String {
        format!("IK switch {}", quoted(name))
    }
}

/// Makes one track's keys fit for a clip.
pub(crate) fn in_order<K: Repair>(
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
    let invalid = keys.iter_mut().fold(false, |any, key| any | key.repair());
    warn_if(invalid, INVALID);
    // MMD itself saves keys in any order, so this is no repair.
    if !keys.is_sorted_by_key(K::frame) {
        keys.sort_by_cached_key(|key| key.frame() as u32);
    }
    let mut differed = false;
    keys.dedup_by(|later, kept| {
        let repeats = later.frame() == kept.frame();
        if repeats {
            differed |= kept != later && !(kept.is_idle() && later.is_idle());
            *kept = *later;
        }
        repeats
    });
    warn_if(differed, REPEATED);
    keys
}

/// One way to read the bytes of a name.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Name {
    pub text: String,
    /// As [`Track::name_end`].
    pub end: u32,
}

impl Name {
    pub fn whole(text: &str) -> Self {
        Self {
            text: text.into(),
            end: Track::WHOLE,
        }
    }
}

/// The sections of a clip that hold the names of all its tracks.
#[derive(Default)]
pub(crate) struct Names {
    pub text: Vec<u8>,
    pub aliases: Vec<TrackAlias>,
}

struct Draft<K> {
    name: Name,
    aliases: Vec<Name>,
    keys: Vec<K>,
}

/// The tracks of one kind, in the order in which the file first names them.
pub(crate) struct Tracks<K> {
    tracks: Vec<Draft<K>>,
    by_name: HashMap<Name, usize>,
}

impl<K: NamedKey> Tracks<K> {
    pub fn new() -> Self {
        Self {
            tracks: Vec::new(),
            by_name: HashMap::new(),
        }
    }

    /// Adds keys to the track of that name, which is made if it is new.
    pub fn add(&mut self, name: Name, aliases: Vec<Name>, mut keys: Vec<K>) -> Result<(), Fault> {
        match self.by_name.entry(name) {
            Entry::Occupied(track) => self.tracks[*track.get()].keys.append(&mut keys),
            Entry::Vacant(place) => {
                let name = place.key().clone();
                place.insert(self.tracks.len());
                self.tracks.push(Draft {
                    name,
                    aliases,
                    keys,
                });
            }
        }
        limits::TRACKS.check(self.tracks.len() as u64).map(drop)
    }

    pub fn pack(self, names: &mut Names, warnings: &mut Warnings) -> (Array<Track>, Array<K>) {
        let mut tracks = Vec::new();
        let mut all_keys = Vec::with_capacity(self.tracks.iter().map(|it| it.keys.len()).sum());
        for Draft {
            name,
            aliases,
            keys,
        } in self.tracks
        {
            if name.text.is_empty() {
                if !keys.iter().all(K::is_idle) {
                    warnings.add(NAMELESS, || format!("{} ({})", K::PLURAL, keys.len()));
                }
                continue;
            }
            let label = || K::label(&name.text);
            let keys = match K::UNUSED == Some(name.text.as_str()) {
                true => in_order(keys, label, &mut Warnings::default()),
                false => in_order(keys, label, warnings),
            };
            if keys.is_empty() {
                continue;
            }
            let track = Track {
                name: Span::append(&mut names.text, name.text.bytes()),
                name_end: name.end,
                keys: Span::append(&mut all_keys, keys),
            };
            names.aliases.extend(aliases.iter().map(|alias| TrackAlias {
                of: track.name.start,
                name: Span::append(&mut names.text, alias.text.bytes()),
                name_end: alias.end,
            }));
            tracks.push(track);
        }
        (tracks.into(), all_keys.into())
    }
}
