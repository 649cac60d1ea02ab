//! Motions and poses: keys in any order become sorted tracks.

pub(crate) mod tracks;
mod vmd;
mod vpd;

use troupe_protocol::pack::{Clip, Curve};

use crate::counts;
use crate::error::Fault;
use crate::kind::MotionFormat;
use crate::warnings::Warnings;

pub(crate) const LINEAR: Curve = [20, 20, 107, 107];

/// The name of the model that it was made for, and the clip.
pub(crate) fn parse(
    format: MotionFormat,
    bytes: &[u8],
    warnings: &mut Warnings,
) -> Result<(String, Clip), Fault> {
    match format {
        MotionFormat::Vmd => vmd::parse(bytes, warnings),
        MotionFormat::Vpd => vpd::parse(bytes, warnings),
    }
}

/// The range of self shadow as MMD shows it, from the number that it saves.
pub(crate) fn shadow_range(saved: f32) -> f32 {
    10_000.0 - 100_000.0 * saved
}

pub(crate) fn spline_counts(clip: &Clip) -> Vec<(String, u64)> {
    counts::named([
        ("last_frame", clip.length() as usize),
        ("tracks", clip.splines.len()),
        ("keys", clip.spline_frames.len()),
    ])
}

pub(crate) fn counts(clip: &Clip) -> Vec<(String, u64)> {
    counts::named([
        ("last_frame", clip.length() as usize),
        ("bone_tracks", clip.bone_tracks.len()),
        ("bone_keys", clip.bone_keys.len()),
        ("morph_tracks", clip.morph_tracks.len()),
        ("morph_keys", clip.morph_keys.len()),
        ("camera_keys", clip.camera_keys.len()),
        ("light_keys", clip.light_keys.len()),
        ("shadow_keys", clip.shadow_keys.len()),
        ("ik_keys", clip.ik_keys.len()),
        ("visibility_keys", clip.visibility_keys.len()),
    ])
}
