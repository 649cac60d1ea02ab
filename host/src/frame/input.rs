//! Live input on its way from the frame thread to models.

use std::collections::VecDeque;

use glam::Vec2;
use troupe_effects::Mouse;
use troupe_protocol::region::InputRing;
use troupe_protocol::{Input, InputKind};
use winit::event::WindowEvent;
use winit::keyboard::PhysicalKey;

use crate::size::Size;

/// The last input of each kind and target, oldest first: what a new worker must be told.
#[derive(Default)]
pub struct LatestInputs(VecDeque<Input>);

impl LatestInputs {
    /// Returns whether it is news.
    pub fn note(&mut self, input: Input) -> bool {
        let same = |old: &Input| (old.kind, old.target) == (input.kind, input.target);
        let old = self
            .0
            .iter()
            .rposition(same)
            .and_then(|at| self.0.remove(at));
        // The other half of the ring is for what comes while the worker starts.
        if self.0.len() == InputRing::SLOTS / 2 {
            let at_rest = self.0.iter().position(|old| old.values[0] == 0.0);
            self.0.remove(at_rest.unwrap_or(0));
        }
        self.0.push_back(input);
        old != Some(input)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Input> {
        self.0.iter()
    }
}

/// Returns whether the input was of the pointer.
pub fn follow_mouse(mouse: &mut Mouse, input: &Input, seconds: f32) -> bool {
    let button = ["Left", "Middle", "Right"]
        .iter()
        .position(|name| Input::id(name) == input.target);
    match (input.kind, button) {
        (InputKind::POINTER, _) => mouse.position = Vec2::new(input.values[0], input.values[1]),
        (InputKind::POINTER_BUTTON, Some(button)) => {
            mouse.set_button(button, input.values[0] != 0.0, seconds)
        }
        _ => return false,
    }
    true
}

/// What live models hear of a key or the pointer, in a window of this size.
pub fn window_input(event: &WindowEvent, size: Size) -> Option<Input> {
    let switch = |kind, name: &dyn std::fmt::Debug, down: bool| {
        Input::new(kind, Input::id(&format!("{name:?}")), &[down.into()])
    };
    let input = match event {
        WindowEvent::KeyboardInput { event, .. } => {
            let PhysicalKey::Code(code) = event.physical_key else {
                return None;
            };
            switch(InputKind::KEY, &code, event.state.is_pressed())
        }
        WindowEvent::MouseInput { button, state, .. } => {
            switch(InputKind::POINTER_BUTTON, button, state.is_pressed())
        }
        WindowEvent::CursorMoved { position, .. } => {
            let Vec2 { x, y } = Vec2::new(position.x as f32, position.y as f32)
                / Vec2::new(size.width as f32, size.height as f32);
            Input::new(InputKind::POINTER, 0, &[2.0 * x - 1.0, 1.0 - 2.0 * y])
        }
        _ => return None,
    };
    Some(input)
}
