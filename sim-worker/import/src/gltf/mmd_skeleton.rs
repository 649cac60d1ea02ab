//! A glTF clip that was baked from a model of MMD's kind becomes bone tracks again.

use glam::Vec3;
use troupe_protocol::UNITS_PER_METRE;
use troupe_protocol::pack::{BoneKey, Clip, Span, Spline, Track};

use super::json::Json;
use crate::motion::LINEAR;
use crate::numbers::zero_wild;

/// Whether a file was baked from a model of MMD's kind.
pub(super) fn is_in(root: Json) -> bool {
    root.get("extras").get("skeleton").text() == "mmd"
}

/// `rests` are the translations of the nodes. Their axes at rest are the model's.
pub(super) fn with_bone_tracks(clip: Clip, rests: &[Vec3]) -> Clip {
    let (mut tracks, mut keys, mut bones) = (Vec::new(), Vec::new(), Vec::new());
    let is_plain =
        |it: &Spline, property| (it.property, it.interpolation) == (property, Spline::LINEAR);
    for [turns, places] in clip.splines.array_windows() {
        let frames = turns.frames.of(&clip.spline_frames);
        let is_pair = is_plain(turns, Spline::ROTATION)
            && is_plain(places, Spline::TRANSLATION)
            && turns.target == places.target;
        let is_sound =
            frames == places.frames.of(&clip.spline_frames) && frames.is_sorted_by(|a, b| a < b);
        let Some(&rest) = rests
            .get(turns.target as usize)
            .filter(|_| is_pair && is_sound)
        else {
            continue;
        };
        let values = (turns.values.of(&clip.spline_values).as_chunks().0.iter())
            .zip(places.values.of(&clip.spline_values).as_chunks().0);
        let own = frames
            .iter()
            .zip(values)
            .map(|(&frame, (&[x, y, z, w], &place))| {
                let mut translation = ((Vec3::from_array(place) - rest)
                    * Vec3::new(1.0, 1.0, -1.0)
                    * UNITS_PER_METRE)
                    .to_array();
                zero_wild(&mut translation);
                BoneKey {
                    frame,
                    translation,
                    rotation: [-x, -y, z, w],
                    curves: [LINEAR; 4],
                    physics_off: 0,
                }
            });
        bones.push(turns.target);
        tracks.push(Track {
            name: turns.name,
            name_end: Track::WHOLE,
            keys: Span::append(&mut keys, own),
        });
    }
    let others = clip
        .splines
        .iter()
        .filter(|it| it.property == Spline::EXPRESSION);
    Clip {
        bone_tracks: tracks.into(),
        bone_keys: keys.into(),
        splines: others.copied().collect(),
        solved: bones.into(),
        ..clip
    }
}
