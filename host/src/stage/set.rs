//! The camera, the light and the background at a motion frame.

use std::path::PathBuf;
use std::sync::Arc;

use glam::Vec3;
use troupe_protocol::pack::{Sound, Textures};
use troupe_render::{Camera, Light, SelfShadow};

use crate::library::MotionAsset;
use crate::scene;

/// Room around the models: for raised arms, and so that nothing touches the edge.
const HEADROOM: f32 = 0.1;
const MARGIN: f32 = 1.05;

#[derive(Clone, Default)]
pub struct Set {
    pub camera: scene::Camera,
    pub camera_motion: Option<Arc<MotionAsset>>,
    pub light: scene::Light,
    pub colour: Option<Vec3>,
    pub picture: Option<Arc<Textures>>,
    pub music: Option<Music>,
    pub crowds: Vec<Arc<super::Throng>>,
    /// What the camera must see, where the scene leaves it open.
    pub subject: Option<[Vec3; 2]>,
}

#[derive(Clone)]
pub struct Music {
    pub file: PathBuf,
    /// Seconds into the show at which it starts.
    pub offset: f64,
    pub volume: f64,
    /// `None` if it could not be decoded.
    pub sound: Option<Sound>,
    pub decoding_error: Option<String>,
}

impl Set {
    pub fn camera(&self, frame: f64, aspect: f32) -> Camera {
        if let Some(key) = self
            .camera_motion
            .as_ref()
            .and_then(|motion| troupe_animation::camera_at(&motion.clip, frame))
        {
            let troupe_animation::CameraPose {
                target,
                angles,
                distance,
                fov_degrees,
                orthographic,
                ..
            } = key;
            return Camera {
                target,
                angles,
                distance,
                fov_degrees,
                orthographic,
            };
        }
        let (given, mut camera) = (&self.camera, Camera::default());
        camera.orthographic = given.orthographic;
        camera.fov_degrees = given.fov.map_or(camera.fov_degrees, |fov| fov.0 as f32);
        camera.angles = given
            .angles
            .map_or(camera.angles, |angles| angles.0.map(f32::to_radians));
        let subject = self
            .subject
            .map(|[low, high]| [low, high + Vec3::Y * HEADROOM * (high.y - low.y)]);
        let centre = subject.map(|[low, high]| low.midpoint(high));
        camera.target = given
            .target
            .map(|target| target.0)
            .or(centre)
            .unwrap_or(camera.target);
        let distance = given
            .distance
            .map(|distance| distance.0 as f32)
            .or_else(|| Some(fitting_distance(&camera, subject?, aspect)));
        camera.distance = distance.map_or(camera.distance, |distance| -distance);
        camera
    }

    pub fn light(&self, frame: f64) -> Light {
        if let Some(key) = self
            .camera_motion
            .as_ref()
            .and_then(|motion| troupe_animation::light_at(&motion.clip, frame))
        {
            return Light {
                colour: key.colour,
                direction: key.direction,
            };
        }
        let usual = Light::default();
        Light {
            colour: self.light.colour.map_or(usual.colour, |colour| colour.0),
            direction: self
                .light
                .direction
                .map_or(usual.direction, |direction| direction.0),
        }
    }

    pub fn shadow(&self, frame: f64) -> SelfShadow {
        match self
            .camera_motion
            .as_ref()
            .and_then(|motion| troupe_animation::shadow_at(&motion.clip, frame))
        {
            _ if self.light.self_shadow == Some(false) => SelfShadow {
                mode: 0,
                ..SelfShadow::default()
            },
            Some(key) => SelfShadow {
                mode: key.mode,
                range: key.range,
            },
            None => SelfShadow::default(),
        }
    }
}

pub fn corners([low, high]: [Vec3; 2]) -> [Vec3; 8] {
    std::array::from_fn(|corner| {
        Vec3::select(
            glam::BVec3::new(corner & 1 > 0, corner & 2 > 0, corner & 4 > 0),
            high,
            low,
        )
    })
}

/// The least distance from which the camera sees all of `subject`.
fn fitting_distance(camera: &Camera, subject: [Vec3; 2], aspect: f32) -> f32 {
    let slope = (camera.fov_degrees.to_radians() / 2.0).tan();
    let needed = |corner: Vec3| {
        let seen = camera.rotation().inverse() * (corner - camera.target);
        let half_height = seen.y.abs().max(seen.x.abs() / aspect) * MARGIN;
        // An orthographic camera shows its distance across the longer side.
        if camera.orthographic {
            2.0 * half_height * aspect.max(1.0)
        } else {
            half_height / slope - seen.z
        }
    };
    corners(subject).into_iter().map(needed).fold(1.0, f32::max)
}
