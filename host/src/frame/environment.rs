//! The camera, the light and the background at a motion frame.

use std::sync::Arc;

use glam::{EulerRot, Mat4, Vec3};
use troupe_document::{Animated, Globals};
use troupe_protocol::import::Summary;
use troupe_protocol::pack::Textures;
use troupe_render::{Camera, Light, SelfShadow};

use super::crowd::PlacedCrowd;
use super::ids::Anchor;
use super::placement::Carriers;
use crate::bounds::{Bounds, corners};
use crate::keying::fitted;
use crate::library::MotionAsset;
use crate::looks::Finish;

/// Room around the models: for raised arms, and so that nothing touches the edge.
const HEADROOM: f32 = 0.1;
const MARGIN: f32 = 1.05;

/// The bones that the scene names for its camera, its focus and its lamps, as far as they are on the stage.
#[derive(Clone, Default, PartialEq)]
pub struct Anchors {
    pub focus: Option<Anchor>,
    /// For each lamp: what it rides on, and what it follows.
    pub lamps: Vec<[Option<Anchor>; 2]>,
    /// What the camera rides on, and what it follows.
    pub camera: Carriers,
    pub followed: Option<Anchor>,
}

#[derive(Clone, Default)]
pub struct Environment {
    pub camera: troupe_document::Camera,
    pub camera_motion: Option<Arc<MotionAsset>>,
    pub light: troupe_document::Light,
    pub light_motion: Option<Arc<MotionAsset>>,
    pub background: troupe_document::Background,
    pub picture: Option<Arc<Textures>>,
    pub sky: Option<Arc<Textures>>,
    pub look: troupe_document::Look,
    pub lut: Option<Arc<Textures>>,
    pub video: troupe_document::Video,
    pub video_file: Option<Arc<Summary>>,
    /// The scene's own values, if some of them have keys.
    pub keyed: Option<Box<Globals>>,
    pub anchors: Anchors,
    pub crowds: Vec<Arc<PlacedCrowd>>,
    /// What the camera must see, where the scene leaves it open.
    pub subject: Option<Bounds>,
}

/// A camera that was given relative to `mount`.
pub fn carried(camera: Camera, mount: Mat4) -> Camera {
    let turn = Some(mount.to_scale_rotation_translation().1)
        .filter(|it| it.is_finite() && !it.is_near_identity());
    // Angles that are left alone may go past a whole turn.
    let angles = turn.map_or(camera.angles, |turn| {
        let (y, x, z) = (turn.normalize() * camera.rotation()).to_euler(EulerRot::YXZ);
        -Vec3::new(x, y, z)
    });
    Camera {
        target: mount.transform_point3(camera.target),
        angles,
        ..camera
    }
}

impl Environment {
    pub(super) fn animate(&mut self, frame: f64) {
        if let Some(keyed) = &mut self.keyed {
            keyed.animate(frame);
            self.look.clone_from(&keyed.look);
        }
    }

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
            } = fitted(key, &self.camera);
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

    /// The first motion frame after this one at which the camera cuts.
    pub fn next_cut(&self, frame: f64) -> Option<f64> {
        troupe_animation::next_cut(&self.camera_motion.as_ref()?.clip, frame)
    }

    /// Whether the GPU needs the same crowds, pictures and video for both.
    pub fn has_assets_of(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|it| it.crowds.iter().map(Arc::as_ptr));
        let files = |it: &Self| {
            let pictures = [&it.picture, &it.sky, &it.lut].map(|it| it.as_ref().map(Arc::as_ptr));
            (pictures, it.video_file.as_ref().map(Arc::as_ptr))
        };
        own.eq(others) && files(self) == files(other)
    }

    /// The look's numbers, and the background's colour.
    pub fn finish(&self) -> Finish {
        Finish::of(&self.look, &self.background)
    }

    /// The light's own motion wins over the camera's.
    fn light_motions(&self) -> impl Iterator<Item = &Arc<MotionAsset>> {
        self.light_motion.iter().chain(&self.camera_motion)
    }

    pub fn light(&self, frame: f64) -> Light {
        let mut motions = self.light_motions();
        if let Some(key) =
            motions.find_map(|motion| troupe_animation::light_at(&motion.clip, frame))
        {
            return Light {
                colour: key.colour,
                direction: key.direction,
            };
        }
        let usual = Light::default();
        Light {
            colour: self
                .light
                .colour
                .map_or(usual.colour, |colour| colour.rgb()),
            direction: self
                .light
                .direction
                .map_or(usual.direction, |direction| direction.0),
        }
    }

    pub fn shadow(&self, frame: f64) -> SelfShadow {
        let mut motions = self.light_motions();
        match motions.find_map(|motion| troupe_animation::shadow_at(&motion.clip, frame)) {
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

/// The least distance from which the camera sees all of `subject`.
fn fitting_distance(camera: &Camera, subject: Bounds, aspect: f32) -> f32 {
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
