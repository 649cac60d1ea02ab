//! The panels' line to the show thread. Nothing here waits.

use std::sync::mpsc::{Receiver, TryRecvError};

use troupe_document::{Amount, Camera, Edit, Gesture, Vector};

use crate::editor::EditCommand;
use crate::request::Answer;
use crate::show::{Client, Command, Update};

/// Names a request, to ask whether it has taken effect.
#[derive(Clone, Copy, PartialEq)]
pub struct Ticket(u64);

pub struct Link {
    client: Client,
    updates: Receiver<Update>,
    pending: Vec<(Ticket, Receiver<Result<Answer, String>>)>,
    sent: u64,
    /// The drag or the typing that is under way.
    gesture: Gesture,
    focus: Option<egui::Id>,
}

impl Link {
    pub fn new(client: Client) -> Self {
        Self {
            updates: client.watch(),
            client,
            pending: Vec::new(),
            sent: 0,
            gesture: Gesture::default(),
            focus: None,
        }
    }

    pub fn client(&self) -> Client {
        self.client.clone()
    }

    pub fn update(&self) -> Option<Update> {
        self.updates.try_recv().ok()
    }

    pub fn send(&mut self, command: impl Into<Command>) -> Ticket {
        self.sent += 1;
        let ticket = Ticket(self.sent);
        let answer = self.client.post(command);
        self.pending.push((ticket, answer));
        ticket
    }

    /// Makes an edit that is one step of undo.
    pub fn edit(&mut self, edit: impl Into<Edit>) -> Ticket {
        self.send(EditCommand::Apply(edit.into(), None))
    }

    /// Makes an edit that is undone along with the rest of the same drag or typing.
    pub fn adjust(&mut self, edit: impl Into<Edit>) -> Ticket {
        self.send(EditCommand::Apply(edit.into(), Some(self.gesture)))
    }

    /// A press begins a gesture, and so does going to another field.
    pub fn follow_input(&mut self, ui: &egui::Ui) {
        let focus = ui.memory(|memory| memory.focused());
        let (pressed, dragging) = ui.input(|it| {
            (
                it.pointer.any_pressed(),
                it.pointer.any_down() || it.pointer.any_released(),
            )
        });
        let refocused = std::mem::replace(&mut self.focus, focus) != focus;
        self.gesture.0 += u64::from(pressed || !dragging && (refocused || focus.is_none()));
    }

    pub fn is_pending(&self, ticket: Ticket) -> bool {
        self.pending.iter().any(|(found, _)| *found == ticket)
    }

    pub fn is_idle(&self) -> bool {
        self.pending.is_empty()
    }

    /// Takes the answers that have come.
    pub fn answers(&mut self) -> Vec<Result<Answer, String>> {
        let mut answers = Vec::new();
        self.pending.retain(|(_, answer)| match answer.try_recv() {
            Ok(answer) => {
                answers.push(answer);
                false
            }
            Err(error) => error == TryRecvError::Empty,
        });
        answers
    }
}

/// A vector as a scene has it, to a thousandth.
pub fn vector(value: glam::Vec3) -> Vector {
    Vector(value.map(|value| number(value) as f32))
}

pub fn number(value: f32) -> f64 {
    // Adding zero takes the sign off -0.
    (f64::from(value) * 1e3).round() / 1e3 + 0.0
}

/// A view as a scene has it.
pub fn fixed_camera(view: troupe_render::Camera) -> Camera {
    Camera {
        target: Some(vector(view.target)),
        angles: Some(vector(view.angles.map(f32::to_degrees))),
        distance: Some(Amount(number(view.distance.abs()))),
        fov: Some(Amount(number(view.fov_degrees))),
        orthographic: view.orthographic,
        ..Camera::default()
    }
}
