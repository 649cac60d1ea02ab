//! Sets keys of the camera, the light and the look.

use std::sync::Arc;

use troupe_animation::{CameraPose, LightPose};
use troupe_document::Animated;
use troupe_language::msg;
use troupe_motion::{Channel, Track, Value};
use troupe_render::Camera;

use super::context::Context;
use crate::frame::carried;
use crate::keying::{camera_key, scene_edit, scene_tracks};
use crate::library::MotionAsset;
use crate::looks::Finish;

type Reading = fn(&Finish) -> f32;

/// The numbers of a look that may have keys, each with its label.
#[rustfmt::skip]
pub const LOOK: [(&str, &str, Reading); 21] = [
    ("look.lighting.strength", msg("Lighting"), |it| it.brightness),
    ("look.grade.exposure", msg("Exposure"), |it| it.look.exposure),
    ("look.bloom.strength", msg("Bloom"), |it| it.look.bloom),
    ("look.bloom.threshold", msg("Bloom's threshold"), |it| it.look.bloom_threshold),
    ("look.bloom.glow", msg("Glow"), |it| it.look.glow),
    ("look.focus.aperture", msg("Aperture"), |it| it.look.aperture),
    ("look.focus.distance", msg("Focus distance"), |it| it.look.focus),
    ("look.occlusion.strength", msg("Occlusion"), |it| it.look.occlusion),
    ("look.occlusion.radius", msg("Occlusion's radius"), |it| it.look.occlusion_radius),
    ("look.shadow.strength", msg("Shadows"), |it| it.look.shadow),
    ("look.shadow.softness", msg("Softness"), |it| it.look.shadow_softness),
    ("look.mirror.strength", msg("Mirror"), |it| it.look.mirror),
    ("look.mirror.height", msg("Mirror's height"), |it| it.look.floor),
    ("look.rim.strength", msg("Rim light"), |it| it.look.rim),
    ("look.fog.strength", msg("Fog"), |it| it.look.fog),
    ("look.fog.start", msg("Fog's start"), |it| it.look.fog_start),
    ("look.grade.warmth", msg("Warmth"), |it| it.look.warmth),
    ("look.grade.contrast", msg("Contrast"), |it| it.look.contrast),
    ("look.grade.saturation", msg("Saturation"), |it| it.look.saturation),
    ("look.grade.lut_strength", "LUT", |it| it.look.lut),
    ("look.vignette.strength", msg("Vignette"), |it| it.look.vignette),
];

/// Those of the camera and of the light.
pub fn motions<'a>(cx: &'a Context) -> [Option<&'a Arc<MotionAsset>>; 2] {
    [
        &cx.world.environment.camera_motion,
        &cx.world.environment.light_motion,
    ]
    .map(Option::as_ref)
}

fn change(channel: Channel, cx: &mut Context, change: impl FnOnce(Track) -> Track) {
    let globals = cx.show.document.globals();
    let track = scene_tracks(globals, motions(cx))
        .remove(&channel)
        .unwrap_or_default();
    cx.link.edit(scene_edit(
        globals,
        motions(cx),
        [(channel, change(track))].into(),
    ));
}

/// With a camera to cut from, that one stays up to the frame before.
pub fn key_camera(view: Camera, cut_from: Option<Camera>, cx: &mut Context) {
    let (frame, mount) = (cx.frame() as u32, cx.world.camera_mount());
    let key = |view: Camera| {
        let Camera {
            target,
            angles,
            distance,
            fov_degrees,
            orthographic,
        } = mount.map_or(view, |it| carried(view, it.inverse()));
        camera_key(
            CameraPose {
                target,
                angles,
                distance,
                fov_degrees,
                orthographic,
            },
            &cx.show.document.globals().camera,
        )
    };
    let (new, old) = (key(view), cut_from.map(key).zip(frame.checked_sub(1)));
    change(Channel::Camera, cx, |track| match old {
        Some((old, before)) => {
            let held = track.at(before as f32).unwrap_or(old);
            track.split_at(before).with(before, held).with(frame, new)
        }
        None => track.with(frame, new),
    });
}

/// A key of the value that it has now. The camera's keys are made of the view.
pub fn key(channel: Channel, cx: &mut Context) {
    let (frame, environment) = (cx.frame().floor(), &cx.world.environment);
    let value = match &channel {
        Channel::Light => {
            let light = environment.light(frame);
            Some(Value::Light(LightPose {
                colour: light.colour,
                direction: light.direction,
            }))
        }
        Channel::Shadow => {
            let shadow = environment.shadow(frame);
            Some(Value::Shadow {
                mode: shadow.mode,
                range: shadow.range,
            })
        }
        Channel::Property(name) => {
            let mut globals = cx.show.document.globals().clone();
            globals.animate(frame);
            let of_preset = || {
                Some(Value::Number(LOOK.iter().find(|it| it.0 == name)?.2(
                    &environment.finish(),
                )))
            };
            globals.value(name).or_else(of_preset)
        }
        _ => None,
    };
    value
        .into_iter()
        .for_each(|value| set(channel.clone(), value, cx));
}

pub fn set(channel: Channel, value: Value, cx: &mut Context) {
    let frame = cx.frame() as u32;
    change(channel, cx, |track| track.with(frame, value));
}
