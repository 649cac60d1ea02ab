//! The camera, light and shadow keys of a clip.

use std::array::from_fn;

use glam::Vec3;
use troupe_protocol::pack::{Clip, ShadowKey};

use crate::curve::{Segment, control_points, ease};
use crate::math::lerp;

/// A camera as MMD describes it.
///
/// With R = Ry(−y)·Rx(−x)·Rz(−z) of `angles`, the eye is at `target` + R·(0, 0, `distance`) and
/// looks along R·(0, 0, 1).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CameraPose {
    pub target: Vec3,
    /// Radians, not wrapped.
    pub angles: Vec3,
    /// Normally negative.
    pub distance: f32,
    /// Vertical.
    pub fov_degrees: f32,
    pub orthographic: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LightPose {
    pub colour: Vec3,
    /// The way the light travels; of any length.
    pub direction: Vec3,
}

/// `None` if the clip has no camera keys. Keys one frame apart are a cut: the first one holds.
pub fn camera_at(clip: &Clip, frame: f64) -> Option<CameraPose> {
    let segment = Segment::around(&clip.camera_keys, frame as f32)?;
    let Segment { from, to } = segment;
    let cut = segment.frames() <= 1.0;
    let progress = if cut {
        0.0
    } else {
        segment.progress(frame as f32)
    };
    let [x, y, z, angles, distance, fov] =
        to.curves.map(|curve| ease(control_points(curve), progress));
    Some(CameraPose {
        target: lerp_each(from.target, to.target, [x, y, z]),
        angles: lerp_each(from.angles, to.angles, [angles; 3]),
        distance: lerp(from.distance, to.distance, distance),
        fov_degrees: lerp(from.fov_degrees, to.fov_degrees, fov),
        orthographic: from.orthographic != 0,
    })
}

/// The first frame after this one at which [`camera_at`] jumps.
pub fn next_cut(clip: &Clip, frame: f64) -> Option<f64> {
    let keys = &clip.camera_keys;
    let next = keys.partition_point(|key| key.frame <= frame as f32);
    let mut pairs = keys[next.saturating_sub(1)..].array_windows();
    let [_, to] = pairs.find(|[from, to]| to.frame - from.frame <= 1.0)?;
    Some(to.frame.into())
}

/// `None` if the clip has no light keys.
pub fn light_at(clip: &Clip, frame: f64) -> Option<LightPose> {
    let segment = Segment::around(&clip.light_keys, frame as f32)?;
    let weights = [segment.progress(frame as f32); 3];
    Some(LightPose {
        colour: lerp_each(segment.from.colour, segment.to.colour, weights),
        direction: lerp_each(segment.from.direction, segment.to.direction, weights),
    })
}

/// The key in force, or `None` if the clip has no shadow keys.
pub fn shadow_at(clip: &Clip, frame: f64) -> Option<ShadowKey> {
    Segment::around(&clip.shadow_keys, frame as f32).map(|segment| *segment.from)
}

fn lerp_each(from: [f32; 3], to: [f32; 3], weights: [f32; 3]) -> Vec3 {
    Vec3::from_array(from_fn(|axis| lerp(from[axis], to[axis], weights[axis])))
}
