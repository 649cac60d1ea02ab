//! From the packs that are played to tracks that can be edited, and back.

use troupe_animation::{CameraPose, LightPose, track_names};
use troupe_protocol::pack::{
    self, BoneKey, CameraKey, Clip, Key, LightKey, MorphKey, Rig, ShadowKey, Span, SwitchKey,
};

use crate::curve::LINEAR;
use crate::keyframe::{Keyframe, Value};
use crate::motion::{Channel, Tracks};
use crate::track::Track;

/// Tracks get the names that `rig` has for them. Splines are left out.
pub fn tracks_of(clip: &Clip, rig: &Rig) -> Tracks {
    fn track<K: Key>(
        keys: &[K],
        value: impl Fn(&K) -> Value,
        curves: impl Fn(&K) -> &[pack::Curve],
    ) -> Track {
        let key = |key: &K| {
            let mut made = Keyframe::new(key.frame().round() as u32, value(key));
            made.curves[..curves(key).len()].copy_from_slice(curves(key));
            made
        };
        Track::new(keys.iter().map(key).collect())
    }
    let switches = |keys: &[SwitchKey]| track(keys, |it| Value::Switch(it.on != 0), |_| &[]);
    let bone = |it: &BoneKey| Value::Bone {
        translation: it.translation.into(),
        rotation: it.rotation,
        physics_off: it.physics_off != 0,
    };
    let camera = |it: &CameraKey| {
        let (target, angles, orthographic) =
            (it.target.into(), it.angles.into(), it.orthographic != 0);
        Value::Camera(CameraPose {
            target,
            angles,
            distance: it.distance,
            fov_degrees: it.fov_degrees,
            orthographic,
        })
    };
    let light = |it: &LightKey| {
        Value::Light(LightPose {
            colour: it.colour.into(),
            direction: it.direction.into(),
        })
    };
    let mut all = vec![
        (Channel::Visibility, switches(&clip.visibility_keys)),
        (
            Channel::Camera,
            track(&clip.camera_keys, camera, |it| &it.curves),
        ),
        (Channel::Light, track(&clip.light_keys, light, |_| &[])),
        (
            Channel::Shadow,
            track(
                &clip.shadow_keys,
                |it| Value::Shadow {
                    mode: it.mode,
                    range: it.range,
                },
                |_| &[],
            ),
        ),
    ];
    let [bones, morphs, chains] = track_names(rig, clip);
    for (name, it) in bones.into_iter().zip(&*clip.bone_tracks) {
        all.push((
            Channel::Bone(name.into()),
            track(it.keys.of(&clip.bone_keys), bone, |it| &it.curves),
        ));
    }
    for (name, it) in morphs.into_iter().zip(&*clip.morph_tracks) {
        all.push((
            Channel::Morph(name.into()),
            track(
                it.keys.of(&clip.morph_keys),
                |it| Value::Weight(it.weight),
                |_| &[],
            ),
        ));
    }
    for (name, it) in chains.into_iter().zip(&*clip.ik_tracks) {
        all.push((
            Channel::Ik(name.into()),
            switches(it.keys.of(&clip.ik_keys)),
        ));
    }
    // Of two tracks that come to one name, the later wins unless it is at rest, as when they are played.
    all.retain(|(_, track)| !track.is_empty());
    all.sort_by_key(|(_, track)| track.len() > 1 || !track[0].value.is_rest());
    all.into_iter().collect()
}

pub fn clip_of<'a>(tracks: impl IntoIterator<Item = (&'a Channel, &'a Track)>) -> Clip {
    let (mut text, mut named) = (Vec::new(), [const { Vec::new() }; 3]);
    let (mut bones, mut morphs, mut chains) = (Vec::new(), Vec::new(), Vec::new());
    let (mut visibility, mut camera, mut light, mut shadow) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (channel, track) in tracks {
        let starts = [bones.len(), morphs.len(), chains.len()];
        for Keyframe {
            frame,
            value,
            curves,
        } in track.iter()
        {
            let frame = *frame as f32;
            match (channel, value) {
                (
                    Channel::Bone(_),
                    &Value::Bone {
                        translation,
                        rotation,
                        physics_off,
                    },
                ) => {
                    let curves = *curves.first_chunk().unwrap_or(&[LINEAR; 4]);
                    bones.push(BoneKey {
                        frame,
                        translation: translation.into(),
                        rotation,
                        curves,
                        physics_off: physics_off.into(),
                    });
                }
                (Channel::Morph(_), &Value::Weight(weight)) => {
                    morphs.push(MorphKey { frame, weight })
                }
                (Channel::Ik(_), &Value::Switch(on)) => chains.push(SwitchKey {
                    frame,
                    on: on.into(),
                }),
                (Channel::Visibility, &Value::Switch(on)) => visibility.push(SwitchKey {
                    frame,
                    on: on.into(),
                }),
                (
                    Channel::Camera,
                    &Value::Camera(CameraPose {
                        target,
                        angles,
                        distance,
                        fov_degrees,
                        orthographic,
                    }),
                ) => {
                    let (target, angles, orthographic) =
                        (target.into(), angles.into(), orthographic.into());
                    camera.push(CameraKey {
                        frame,
                        target,
                        angles,
                        distance,
                        fov_degrees,
                        orthographic,
                        curves: *curves,
                    });
                }
                (Channel::Light, Value::Light(it)) => light.push(LightKey {
                    frame,
                    colour: it.colour.into(),
                    direction: it.direction.into(),
                }),
                (Channel::Shadow, &Value::Shadow { mode, range }) => {
                    shadow.push(ShadowKey { frame, mode, range })
                }
                _ => {}
            }
        }
        let ends = [bones.len(), morphs.len(), chains.len()];
        if let Channel::Bone(name) | Channel::Morph(name) | Channel::Ik(name) = channel
            && let Some(kind) = (0..3).find(|&kind| starts[kind] < ends[kind])
        {
            let keys = Span {
                start: starts[kind] as u32,
                len: (ends[kind] - starts[kind]) as u32,
            };
            named[kind].push(pack::Track {
                name: Span::append(&mut text, name.bytes()),
                name_end: pack::Track::WHOLE,
                keys,
            });
        }
    }
    let [bone_tracks, morph_tracks, ik_tracks] = named.map(Into::into);
    Clip {
        text: text.into(),
        bone_tracks,
        bone_keys: bones.into(),
        morph_tracks,
        morph_keys: morphs.into(),
        ik_tracks,
        ik_keys: chains.into(),
        visibility_keys: visibility.into(),
        camera_keys: camera.into(),
        light_keys: light.into(),
        shadow_keys: shadow.into(),
        ..Clip::default()
    }
}
