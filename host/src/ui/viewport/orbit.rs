//! The mouse's change to the show's camera.

use glam::{Vec2, Vec3};
use troupe_render::Camera;

/// For a drag across the height of the picture.
const TURN: f32 = std::f32::consts::PI;
/// The distance changes by this factor for each notch of the wheel.
const ZOOM_STEP: f32 = 0.9;

#[derive(Default, PartialEq)]
pub struct Orbit {
    angles: Vec3,
    shift: Vec3,
    /// In notches.
    zoom: f32,
}

impl Orbit {
    pub fn apply(&self, camera: Camera) -> Camera {
        Camera {
            target: camera.target + self.shift,
            angles: camera.angles + self.angles,
            distance: camera.distance * ZOOM_STEP.powf(self.zoom),
            ..camera
        }
    }

    pub fn has_moved(&self) -> bool {
        *self != Self::default()
    }

    pub fn reset(&mut self) {
        *self = Self::default();
    }

    /// `moved` is in heights of the picture.
    pub fn turn(&mut self, moved: Vec2) {
        let limit = std::f32::consts::FRAC_PI_2;
        self.angles.x = (self.angles.x - moved.y * TURN).clamp(-limit, limit);
        self.angles.y -= moved.x * TURN;
    }

    pub fn pan(&mut self, shift: Vec3) {
        self.shift += shift;
    }

    pub fn zoom(&mut self, notches: f32) {
        self.zoom = (self.zoom + notches).clamp(-40.0, 40.0);
    }
}
