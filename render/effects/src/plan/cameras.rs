//! The matrices of the camera and of the light, as Direct3D 9 has them: depth grows with distance.

use glam::camera::lh::proj::directx;
use glam::{Mat4, Quat, Vec2, Vec3};
use troupe_render::Frame;

const NEAR: f32 = 0.5;
const FAR: f32 = 100_000.0;
pub(super) const SHADOW_MAP_SIDE: u32 = 2048;
/// The depth of the shadow map, which the biases that effects copy from MMD are made for.
const SHADOW_DEPTH: f32 = 1000.0;

#[derive(Clone, Copy)]
pub(super) struct Viewpoint {
    pub view: Mat4,
    pub projection: Mat4,
    pub eye: Vec3,
    pub direction: Vec3,
}

impl Viewpoint {
    fn new(eye: Vec3, rotation: Quat, projection: Mat4) -> Self {
        let view = Mat4::from_quat(rotation.inverse()) * Mat4::from_translation(-eye);
        Self {
            view,
            projection,
            eye,
            direction: rotation * Vec3::Z,
        }
    }

    pub fn of_camera(frame: &Frame, size: Vec2) -> Self {
        let camera = &frame.camera;
        let half = camera.half_size(size.x / size.y, 1.0);
        let projection = match camera.orthographic {
            true => directx::orthographic(-half.x, half.x, -half.y, half.y, NEAR, FAR),
            false => directx::perspective(2.0 * half.y.atan(), size.x / size.y, NEAR, FAR),
        };
        // It takes back Direct3D 9's half pixel, so that a model stays where the plain picture has it.
        let shift = (2.0 * frame.shift + Vec2::new(-1.0, 1.0)) / size;
        Self::new(
            camera.eye(),
            camera.rotation(),
            Mat4::from_translation(shift.extend(0.0)) * projection,
        )
    }

    /// It looks along the light at what is near the camera.
    pub fn of_light(frame: &Frame) -> Self {
        let (camera, direction) = (&frame.camera, frame.light.unit_direction());
        // In steps, and moved by whole texels, so that shadows do not crawl when the camera moves.
        let radius = 1.25_f32.powf(camera.distance.abs().clamp(30.0, 400.0).log(1.25).ceil());
        let rotation = Quat::from_rotation_arc(Vec3::Z, direction);
        let centre =
            rotation.inverse() * (camera.eye() + camera.rotation() * Vec3::Z * 0.8 * radius);
        let texel = 2.0 * radius / SHADOW_MAP_SIDE as f32;
        let eye = rotation * ((centre / texel).round() * texel - Vec3::Z * 0.5 * SHADOW_DEPTH);
        let projection = directx::orthographic(-radius, radius, -radius, radius, 0.0, SHADOW_DEPTH);
        Self {
            direction,
            ..Self::new(eye, rotation, projection)
        }
    }

    /// The term and the factor that turn the plain picture's depth into this camera's.
    pub fn depth_from_plain(&self, frame: &Frame) -> [f32; 2] {
        let depths =
            |projection: Mat4| [1.0, 1000.0].map(|z| projection.project_point3(Vec3::Z * z).z);
        let (plain, own) = (
            depths(frame.camera.projection(1.0)),
            depths(self.projection),
        );
        let factor = (own[1] - own[0]) / (plain[1] - plain[0]);
        [own[1] - factor * plain[1], factor]
    }
}
