//! Swaps left and right.

use glam::Vec3;

use crate::keyframe::{Keyframe, Value};
use crate::motion::{Channel, Tracks};
use crate::track::Track;

/// MMD's winks of the left eye do not say so.
const WHOLE_NAMES: [[&str; 2]; 2] = [["ウィンク", "ウィンク右"], ["ウィンク２", "ｳｨﾝｸ２右"]];
const WORDS: [[&str; 2]; 4] = [
    ["左", "右"],
    ["left", "right"],
    ["Left", "Right"],
    ["_L_", "_R_"],
];
const ENDINGS: [[&str; 2]; 2] = [[".L", ".R"], ["_L", "_R"]];

fn both_ways(pairs: &[[&'static str; 2]]) -> impl Iterator<Item = [&'static str; 2]> {
    pairs.iter().flat_map(|&[a, b]| [[a, b], [b, a]])
}

fn counterpart(name: &str) -> String {
    let whole =
        both_ways(&WHOLE_NAMES).find_map(|[own, other]| (name == own).then(|| other.into()));
    let word = || {
        both_ways(&WORDS)
            .find_map(|[own, other]| name.contains(own).then(|| name.replace(own, other)))
    };
    let ending = || {
        both_ways(&ENDINGS)
            .find_map(|[own, other]| Some(format!("{}{other}", name.strip_suffix(own)?)))
    };
    whole.or_else(word).or_else(ending).unwrap_or(name.into())
}

pub fn mirrored(tracks: &Tracks) -> Tracks {
    const PLACE: Vec3 = Vec3::new(-1.0, 1.0, 1.0);
    let mirror = |(channel, track): (&Channel, &Track)| {
        let key = |key: &Keyframe| {
            let mut key = key.clone();
            match &mut key.value {
                Value::Bone {
                    translation,
                    rotation: [_, y, z, _],
                    ..
                } => (*translation, *y, *z) = (*translation * PLACE, -*y, -*z),
                Value::Camera(it) => {
                    (it.target, it.angles) = (it.target * PLACE, it.angles * -PLACE)
                }
                Value::Light(it) => it.direction *= PLACE,
                Value::Vector(it) if *channel == Channel::Property("rotation".into()) => {
                    *it *= -PLACE
                }
                Value::Vector(it) => *it *= PLACE,
                _ => {}
            }
            key
        };
        let mut other = channel.clone();
        if let Channel::Bone(name) | Channel::Morph(name) | Channel::Ik(name) = &mut other {
            *name = counterpart(name);
        }
        (other, Track::new(track.iter().map(key).collect()))
    };
    tracks.iter().map(mirror).collect()
}
