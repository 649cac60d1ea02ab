//! MMD's camera.

use glam::camera::lh::proj::directx;
use glam::{EulerRot, Mat4, Quat, Vec2, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub target: Vec3,
    /// Radians about X, Y and Z, as a camera motion stores them.
    pub angles: Vec3,
    /// Negative when the target is in front.
    pub distance: f32,
    /// The vertical field of view.
    pub fov_degrees: f32,
    /// Shows `distance` units across the longer side.
    pub orthographic: bool,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            target: Vec3::new(0.0, 10.0, 0.0),
            angles: Vec3::ZERO,
            distance: -45.0,
            fov_degrees: 30.0,
            orthographic: false,
        }
    }
}

impl Camera {
    pub(crate) const NEAR: f32 = 0.25;
    const ORTHOGRAPHIC_FAR: f32 = 10_000.0;

    /// Turns +Z into the line of sight, and +Y into the picture's up.
    pub fn rotation(&self) -> Quat {
        let Vec3 { x, y, z } = -self.angles;
        Quat::from_euler(EulerRot::YXZ, y, x, z)
    }

    pub fn eye(&self) -> Vec3 {
        self.target + self.rotation() * Vec3::Z * self.distance
    }

    /// Half the width and height of what is seen at `depth`.
    pub fn half_size(&self, aspect: f32, depth: f32) -> Vec2 {
        let half_height = if self.orthographic {
            0.5 * self.distance.abs().max(0.01) / aspect.max(1.0)
        } else {
            depth * (0.5 * self.fov()).tan()
        };
        Vec2::new(aspect, 1.0) * half_height
    }

    /// From the world to clip space. Depth is reversed, 1 being nearest, for its precision.
    pub(crate) fn matrix(&self, aspect: f32) -> Mat4 {
        self.projection(aspect)
            * Mat4::from_quat(self.rotation().inverse())
            * Mat4::from_translation(-self.eye())
    }

    /// From the camera's own axes to clip space, with reversed depth.
    pub fn projection(&self, aspect: f32) -> Mat4 {
        if self.orthographic {
            let Vec2 { x, y } = self.half_size(aspect, 0.0);
            directx::orthographic(-x, x, -y, y, Self::ORTHOGRAPHIC_FAR, Self::NEAR)
        } else {
            directx::perspective_infinite_reverse(self.fov(), aspect, Self::NEAR)
        }
    }

    /// Its mirror image in a floor of this height, turned so that it sees that upside down.
    pub(crate) fn mirrored(&self, floor: f32) -> Self {
        Self {
            target: self.target.with_y(2.0 * floor - self.target.y),
            angles: self.angles * Vec3::new(-1.0, 1.0, -1.0),
            ..*self
        }
    }

    /// The width of an outline of size 1, over clip-space w.
    pub fn edge_width(&self, aspect: f32) -> f32 {
        let usual_fov = 30_f32.to_radians();
        0.001
            * if self.orthographic {
                self.half_size(aspect, 0.0).y / (0.5 * usual_fov).tan()
            } else {
                (self.fov() / usual_fov).min(1.0)
            }
    }

    fn fov(&self) -> f32 {
        self.fov_degrees.clamp(0.1, 179.0).to_radians()
    }
}
