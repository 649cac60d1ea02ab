//! Live input on its way from the frame thread to models.

use std::collections::VecDeque;

use glam::Vec2;
use troupe_protocol::region::InputRing;
use troupe_protocol::{Input, InputKind};
use winit::event::WindowEvent;
use winit::keyboard::PhysicalKey;

use super::{ActorId, Stage};
use crate::size::Size;

/// The shape of the picture of a show that draws none.
const USUAL_ASPECT: f32 = 16.0 / 9.0;

/// The last input of each kind and target, oldest first: what a new worker must be told.
#[derive(Default)]
pub struct Standing(VecDeque<Input>);

impl Standing {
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

impl Stage {
    /// One that repeats the last of its kind and target is dropped.
    pub fn send(&mut self, actor: ActorId, input: Input) {
        if let Some(index) = self.find(actor) {
            self.performers[index].send(input);
        }
    }

    /// Passes keys and the pointer on to every live model.
    pub fn hear(&mut self, event: &WindowEvent, size: Size) {
        let switch = |kind, name: &dyn std::fmt::Debug, down: bool| {
            Input::new(kind, Input::id(&format!("{name:?}")), &[down.into()])
        };
        let input = match event {
            WindowEvent::KeyboardInput { event, .. } => {
                let PhysicalKey::Code(code) = event.physical_key else {
                    return;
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
            _ => return,
        };
        self.broadcast(input);
    }

    pub(super) fn broadcast(&mut self, input: Input) {
        let live = self.performers.iter_mut().filter(|found| found.is_live());
        live.for_each(|performer| performer.send(input));
    }

    /// Tells live models of the camera and the speed, and lets them step for the next frame.
    pub(super) fn prompt(&mut self) {
        if !self.performers.iter().any(|found| found.is_live()) {
            return;
        }
        self.broadcast(Input::new(
            InputKind::SPEED,
            0,
            &[self.times[0].speed as f32],
        ));
        let camera = self
            .view
            .unwrap_or_else(|| self.set.camera(self.motion_frame(), USUAL_ASPECT));
        for &(index, placement) in &self.placed {
            let performer = &mut self.performers[index];
            if performer.is_live() {
                let to_model = placement.inverse();
                let points = [camera.eye(), camera.target].map(|at| to_model.transform_point3(at));
                if points.iter().all(|point| point.is_finite()) {
                    let values = points.map(|point| point.to_array());
                    performer.send(Input::new(InputKind::CAMERA, 0, values.as_flattened()));
                }
            }
        }
        for performer in self.performers.iter().filter(|found| found.is_live()) {
            performer.feed.prompt(self.moment as u64);
        }
    }
}
