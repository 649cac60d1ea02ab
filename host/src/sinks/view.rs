//! What a sink wants drawn.

use troupe_render::{Camera, Sample};

use crate::frame::World;
use crate::size::Size;

/// A camera, and the picture that is wanted of it.
#[derive(Clone, Copy, PartialEq)]
pub struct View {
    pub camera: Camera,
    pub size: Size,
    /// The background is left out.
    pub transparent: bool,
    pub sample: Sample,
}

impl View {
    /// Through the scene's own camera.
    pub fn of(world: &World, size: Size, transparent: bool) -> Self {
        let camera = world.camera(size.aspect());
        Self {
            camera,
            size,
            transparent,
            sample: Sample::default(),
        }
    }

    pub(super) fn pixels(&self) -> f32 {
        self.size.width as f32 * self.size.height as f32
    }
}
