//! One key, of any kind.

use std::sync::Arc;

use glam::{Quat, Vec3};
use troupe_animation::{CameraPose, LightPose, eased};
use troupe_protocol::pack::Curve;

use crate::curve::LINEAR;

#[derive(Clone, Debug, PartialEq)]
pub struct Keyframe {
    pub frame: u32,
    pub value: Value,
    /// On the way to this key. Only the first [`Value::curves`] of them count.
    pub curves: [Curve; 6],
}

/// A bone of a model, by their names.
#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub model: String,
    pub bone: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bone {
        translation: Vec3,
        rotation: [f32; 4],
        physics_off: bool,
    },
    Weight(f32),
    Switch(bool),
    Camera(CameraPose),
    Light(LightPose),
    Shadow {
        mode: u32,
        range: f32,
    },
    Number(f32),
    Vector(Vec3),
    Link(Option<Arc<Link>>),
}

impl Keyframe {
    /// MMD and the scene file both count this far.
    pub const LAST_FRAME: u32 = 1_000_000;

    pub fn new(frame: u32, value: Value) -> Self {
        Self {
            frame,
            value,
            curves: [LINEAR; 6],
        }
    }

    /// The value at a frame from this key's up to that of the next.
    pub fn towards(&self, next: &Self, frame: f32) -> Value {
        use Value::*;
        let length = (next.frame - self.frame) as f32;
        let progress = (frame - self.frame as f32) / length;
        let part = |at: usize| match next.curves[at] {
            LINEAR => progress,
            curve => eased(curve, progress),
        };
        let moved = |from: Vec3, to: Vec3| from + (to - from) * Vec3::from([0, 1, 2].map(part));
        match (&self.value, &next.value) {
            (
                &Bone {
                    translation,
                    rotation,
                    physics_off,
                },
                &Bone {
                    translation: to,
                    rotation: turned,
                    ..
                },
            ) => {
                let [from, turned] = [rotation, turned].map(|it| Quat::from_array(it).normalize());
                Bone {
                    translation: moved(translation, to),
                    rotation: from.slerp(turned, part(3)).into(),
                    physics_off,
                }
            }
            // Keys one frame apart are a cut.
            (Camera(from), Camera(to)) if length > 1.0 => Camera(CameraPose {
                target: moved(from.target, to.target),
                angles: from.angles.lerp(to.angles, part(3)),
                distance: from.distance + (to.distance - from.distance) * part(4),
                fov_degrees: from.fov_degrees + (to.fov_degrees - from.fov_degrees) * part(5),
                ..*from
            }),
            (Light(from), Light(to)) => Light(LightPose {
                colour: from.colour.lerp(to.colour, progress),
                direction: from.direction.lerp(to.direction, progress),
            }),
            (Weight(from), Weight(to)) => Weight(from + (to - from) * progress),
            (Number(from), Number(to)) if length > 1.0 => Number(from + (to - from) * part(0)),
            (Vector(from), Vector(to)) if length > 1.0 => Vector(from.lerp(*to, part(0))),
            (held, _) => held.clone(),
        }
    }
}

impl Value {
    pub const REST: Self = Self::Bone {
        translation: Vec3::ZERO,
        rotation: [0.0, 0.0, 0.0, 1.0],
        physics_off: false,
    };

    pub fn bone(translation: Vec3, rotation: Quat) -> Self {
        Self::Bone {
            translation,
            rotation: rotation.into(),
            physics_off: false,
        }
    }

    /// What each of its curves shapes.
    pub fn curves(&self) -> &'static [&'static str] {
        match self {
            Self::Bone { .. } => &["X", "Y", "Z", "Rotation"],
            Self::Camera(_) => &["X", "Y", "Z", "Rotation", "Distance", "Field of view"],
            Self::Number(_) | Self::Vector(_) => &["Value"],
            _ => &[],
        }
    }

    /// As an offset, it adds nothing.
    pub fn is_rest(&self) -> bool {
        match self {
            Self::Bone {
                translation,
                rotation,
                physics_off,
            } => {
                !physics_off
                    && translation.abs().max_element() < 1e-6
                    && rotation[..3].iter().all(|it| it.abs() < 1e-6)
            }
            other => *other == Self::Weight(0.0),
        }
    }

    /// All that tells it from another value of its kind.
    pub(crate) fn write_to(&self, bytes: &mut Vec<u8>) {
        let mut put = |parts: &[&[f32]]| {
            parts
                .iter()
                .for_each(|it| bytes.extend_from_slice(bytemuck::cast_slice(it)))
        };
        match self {
            Self::Bone {
                translation,
                rotation,
                physics_off,
            } => put(&[translation.as_ref(), rotation, &[f32::from(*physics_off)]]),
            Self::Weight(it) | Self::Number(it) => put(&[&[*it]]),
            Self::Switch(it) => put(&[&[f32::from(*it)]]),
            Self::Camera(it) => put(&[
                it.target.as_ref(),
                it.angles.as_ref(),
                &[it.distance, it.fov_degrees, it.orthographic.into()],
            ]),
            Self::Light(it) => put(&[it.colour.as_ref(), it.direction.as_ref()]),
            Self::Shadow { mode, range } => put(&[&[*mode as f32, *range]]),
            Self::Vector(it) => put(&[it.as_ref()]),
            Self::Link(link) => bytes.extend(
                link.iter()
                    .flat_map(|it| format!("{}\0{}\0", it.model, it.bone).into_bytes()),
            ),
        }
    }
}
