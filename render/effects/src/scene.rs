//! All that decides one picture, beside the setup.

use glam::{Vec2, Vec3, Vec4};
use troupe_render::Frame;

#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub frame: Frame<'a>,
    /// For each of the frame's instances.
    pub controls: &'a [Controls],
    /// Since the start of the motion.
    pub seconds: f32,
    pub mouse: Mouse,
    pub backdrop: Backdrop,
}

/// What is behind the models, unless the picture is transparent.
#[derive(Clone, Copy, PartialEq)]
pub enum Backdrop {
    /// The frame's colour, which the user has left open. A deferred shader clears to its own instead.
    Default,
    Colour,
    /// A picture, a video or a look, which the plain renderer draws.
    Drawn,
}

/// What MMD's accessory panel shows of an object.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    /// Its id in the setup.
    pub object: u64,
    pub position: Vec3,
    /// In radians, and not wrapped: effects use them as dials.
    pub rotation: Vec3,
    pub scale: f32,
    pub opacity: f32,
    pub is_hidden: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Mouse {
    /// From −1 to 1, with y up.
    pub position: Vec2,
    /// Left, middle and right: where it was last pressed, whether it is held, and when.
    pub buttons: [Vec4; 3],
}

impl Mouse {
    pub fn set_button(&mut self, button: usize, is_down: bool, seconds: f32) {
        let state = &mut self.buttons[button];
        *state = match is_down {
            true => self.position.extend(1.0).extend(seconds),
            false => state.with_z(0.0),
        };
    }
}
