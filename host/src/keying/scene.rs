//! The keys of the camera, the light and the show as a whole.

use std::sync::Arc;

use troupe_animation::{CameraPose, LightPose};
use troupe_document::{Camera, Edit, GlobalKey, Globals, Source};
use troupe_motion::{Channel, Tracks, Value, tracks_of};
use troupe_protocol::pack::Rig;

use super::model::{edited, property_tracks, take_properties};
use crate::library::MotionAsset;

/// Those of the camera's motion and of the light's.
type Motions<'a> = [Option<&'a Arc<MotionAsset>>; 2];

fn of_motions(globals: &Globals, motions: Motions) -> [Tracks; 2] {
    let sources = [&globals.camera.motion, &globals.light.motion];
    [0, 1].map(|at| match sources[at].as_ref().map(|it| &it.edited) {
        Some(Some(motion)) => motion.tracks().clone(),
        Some(None) => motions[at].map_or(Tracks::new(), |it| tracks_of(&it.clip, &Rig::default())),
        None => Tracks::new(),
    })
}

/// The tracks that are played.
pub fn scene_tracks(globals: &Globals, motions: Motions) -> Tracks {
    let [mut tracks, of_light] = of_motions(globals, motions);
    tracks.extend(of_light.into_iter().filter(|it| it.0 != Channel::Camera));
    tracks
        .retain(|channel, _| matches!(channel, Channel::Camera | Channel::Light | Channel::Shadow));
    tracks.extend(property_tracks(&globals.keys));
    tracks
}

/// Each track goes back to the motion that it came from.
pub fn scene_edit(globals: &Globals, motions: Motions, mut changes: Tracks) -> Edit {
    let mut keys = Vec::from_iter(
        take_properties(&mut changes)
            .into_iter()
            .map(|it| GlobalKey::Keys(it.0, it.1)),
    );
    let old = of_motions(globals, motions);
    let is_of_camera = |it: &(Channel, _)| {
        it.0 == Channel::Camera || old[0].contains_key(&it.0) && !old[1].contains_key(&it.0)
    };
    let (of_camera, of_light): (Tracks, Tracks) = changes.into_iter().partition(is_of_camera);
    let mut put =
        |at: usize, changes: Tracks, (source, name): (&Option<Source>, &str), key: fn(_) -> _| {
            if !changes.is_empty() {
                let new = edited(
                    &source.as_ref().map_or(name.into(), Source::stem),
                    &old[at],
                    changes,
                );
                let has_keys = |it: &Source| {
                    it.edited
                        .iter()
                        .flat_map(|it| it.tracks().keys())
                        .any(|it| *it >= Channel::Camera)
                };
                keys.push(key(Some(new).filter(has_keys)));
            }
        };
    put(
        0,
        of_camera,
        (&globals.camera.motion, "camera"),
        GlobalKey::CameraMotion,
    );
    put(
        1,
        of_light,
        (&globals.light.motion, "light"),
        GlobalKey::LightMotion,
    );
    Edit::from_iter(keys)
}

/// A key of the camera's motion as the scene has it shown.
pub fn fitted(key: CameraPose, camera: &Camera) -> CameraPose {
    let scale = camera.scale.map_or(1.0, |it| it.0 as f32);
    CameraPose {
        target: key.target * scale + camera.offset.unwrap_or_default().0,
        distance: key.distance * scale,
        ..key
    }
}

/// The key that `fitted` turns into this view. MMD's field of view is in whole degrees.
pub fn camera_key(view: CameraPose, camera: &Camera) -> Value {
    let scale = camera.scale.map_or(1.0, |it| it.0 as f32);
    let target = (view.target - camera.offset.unwrap_or_default().0) / scale;
    Value::Camera(CameraPose {
        target,
        distance: view.distance / scale,
        fov_degrees: view.fov_degrees.round(),
        ..view
    })
}

/// For a change of a fixed value of the camera or the light that keys would hide: a key at this frame.
pub fn view_key_instead(
    edit: &Edit,
    globals: &Globals,
    motions: Motions,
    frame: u32,
) -> Option<Edit> {
    let [Edit::Global(key)] = edit.parts()[..] else {
        return None;
    };
    let channel = match key {
        GlobalKey::LightColour(Some(_)) | GlobalKey::LightDirection(Some(_)) => Channel::Light,
        GlobalKey::CameraFov(Some(_)) => Channel::Camera,
        _ => return None,
    };
    let track = scene_tracks(globals, motions).remove(&channel)?;
    let value = match (track.at(frame as f32)?, key) {
        (Value::Light(now), GlobalKey::LightColour(Some(colour))) => Value::Light(LightPose {
            colour: colour.rgb(),
            ..now
        }),
        (Value::Light(now), GlobalKey::LightDirection(Some(it))) => Value::Light(LightPose {
            direction: it.0,
            ..now
        }),
        (Value::Camera(now), GlobalKey::CameraFov(Some(it))) => Value::Camera(CameraPose {
            fov_degrees: (it.0 as f32).round().clamp(1.0, 179.0),
            ..now
        }),
        _ => return None,
    };
    Some(scene_edit(
        globals,
        motions,
        [(channel, track.with(frame, value))].into(),
    ))
}
