//! The mouse's change to the show's camera.

use glam::{Vec2, Vec3};
use troupe_render::Camera;
use winit::event::{ElementState, MouseButton, MouseScrollDelta};

/// For a drag across the height of the window.
const TURN: f32 = std::f32::consts::PI;
/// The distance changes by this factor for each notch of the wheel.
const ZOOM_STEP: f32 = 0.9;
const PIXELS_IN_A_NOTCH: f32 = 40.0;

#[derive(Default)]
pub struct Orbit {
    angles: Vec3,
    shift: Vec3,
    /// In notches.
    zoom: f32,
    button: Option<MouseButton>,
    cursor: Option<Vec2>,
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

    pub fn reset(&mut self) {
        (self.angles, self.shift, self.zoom) = (Vec3::ZERO, Vec3::ZERO, 0.0);
    }

    pub fn press(&mut self, button: MouseButton, state: ElementState) {
        self.button = state.is_pressed().then_some(button);
    }

    /// `cursor` is in heights of the window; `camera` is the show's own.
    pub fn drag(&mut self, cursor: Vec2, shift_held: bool, camera: Camera, aspect: f32) {
        let moved = cursor - self.cursor.replace(cursor).unwrap_or(cursor);
        match self.button {
            Some(MouseButton::Left) if !shift_held => {
                let limit = std::f32::consts::FRAC_PI_2;
                self.angles.x = (self.angles.x - moved.y * TURN).clamp(-limit, limit);
                self.angles.y -= moved.x * TURN;
            }
            Some(_) => {
                // What lies at the target stays under the cursor.
                let camera = self.apply(camera);
                let distance = camera.distance.abs().max(1.0);
                let height = match camera.orthographic {
                    true => distance / aspect.max(1.0),
                    false => 2.0 * distance * (camera.fov_degrees.to_radians() / 2.0).tan(),
                };
                self.shift += camera.rotation() * Vec3::new(-moved.x, moved.y, 0.0) * height;
            }
            None => {}
        }
    }

    pub fn scroll(&mut self, delta: MouseScrollDelta) {
        let notches = match delta {
            MouseScrollDelta::LineDelta(_, lines) => lines,
            MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_IN_A_NOTCH,
        };
        self.zoom = (self.zoom + notches).clamp(-40.0, 40.0);
    }
}
