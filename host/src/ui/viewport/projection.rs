//! Between the stage and the points of the window.

use egui::{Pos2, Rect};
use glam::{Quat, Vec2, Vec3};
use troupe_render::{Camera, Ray};

const NEAREST: f32 = 0.25;

#[derive(Clone, Copy)]
pub struct Projection {
    pub camera: Camera,
    pub rect: Rect,
    eye: Vec3,
    rotation: Quat,
}

impl Projection {
    pub fn new(camera: Camera, rect: Rect) -> Self {
        Self {
            camera,
            rect,
            eye: camera.eye(),
            rotation: camera.rotation(),
        }
    }

    fn seen(&self, point: Vec3) -> Vec3 {
        self.rotation.inverse() * (point - self.eye)
    }

    /// The length on the stage that one point of the window covers at this place.
    pub fn scale_at(&self, point: Vec3) -> f32 {
        let camera = &self.camera;
        let height = match camera.orthographic {
            true => camera.distance.abs().max(0.01) / self.rect.aspect_ratio().max(1.0),
            false => {
                2.0 * self.seen(point).z.max(1.0) * (camera.fov_degrees.to_radians() / 2.0).tan()
            }
        };
        height / self.rect.height()
    }

    /// `None` behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        let seen = self.seen(point);
        let offset = egui::vec2(seen.x, -seen.y) / self.scale_at(point);
        (seen.z > NEAREST).then(|| self.rect.center() + offset)
    }

    /// The move, square to the line of sight, that keeps `point` under the pointer.
    pub fn slide(&self, point: Vec3, moved: egui::Vec2) -> Vec3 {
        self.rotation * Vec3::new(moved.x, -moved.y, 0.0) * self.scale_at(point)
    }

    pub fn ray(&self, at: Pos2) -> Ray {
        let offset = (at - self.rect.center()) / self.rect.size() * 2.0;
        let at = Vec2::new(offset.x, -offset.y);
        Ray::through(&self.camera, self.rect.aspect_ratio(), at)
    }
}

/// A circle of radius 1 about the origin, closed.
pub fn circle(axis: Vec3) -> impl Iterator<Item = Vec3> {
    const SIDES: u8 = 32;
    let (across, along) = axis.any_orthonormal_pair();
    (0..=SIDES).map(move |corner| {
        let (sin, cos) = (f32::from(corner) * std::f32::consts::TAU / f32::from(SIDES)).sin_cos();
        across * cos + along * sin
    })
}
