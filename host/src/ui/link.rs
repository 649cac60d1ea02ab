//! The panels' line to the director. Nothing here waits.

use std::sync::mpsc::{Receiver, TryRecvError};

use crate::director::{Intercom, Snapshot};
use crate::request::{Answer, Edit, Request};

/// Names a request, to ask whether it has taken effect.
#[derive(Clone, Copy, PartialEq)]
pub struct Ticket(u64);

pub struct Link {
    intercom: Intercom,
    snapshots: Receiver<Snapshot>,
    pending: Vec<(Ticket, Receiver<Result<Answer, String>>)>,
    sent: u64,
    /// The model and the key that the drag under way has changed.
    dragged: Option<(Option<String>, String)>,
}

impl Link {
    pub fn new(intercom: Intercom) -> Self {
        Self {
            snapshots: intercom.watch(),
            intercom,
            pending: Vec::new(),
            sent: 0,
            dragged: None,
        }
    }

    pub fn intercom(&self) -> Intercom {
        self.intercom.clone()
    }

    pub fn snapshot(&self) -> Option<Snapshot> {
        self.snapshots.try_recv().ok()
    }

    pub fn send(&mut self, request: impl Into<Request>) -> Ticket {
        self.sent += 1;
        let ticket = Ticket(self.sent);
        let answer = self.intercom.post(request.into());
        self.pending.push((ticket, answer));
        ticket
    }

    /// Sets a key of the scene, or of one model. All that one drag does is undone together.
    pub fn change(&mut self, model: Option<&str>, key: &str, value: impl Into<toml::Value>) {
        let target = (model.map(String::from), key.to_owned());
        let continues = self.dragged.replace(target.clone()).as_ref() == Some(&target);
        self.send(Edit::Change {
            continues,
            value: Some(value.into().to_string()),
            model: target.0,
            key: target.1,
        });
    }

    pub fn clear(&mut self, model: Option<&str>, key: &str) {
        self.send(Edit::Change {
            key: key.into(),
            value: None,
            model: model.map(String::from),
            continues: false,
        });
    }

    pub fn follow_pointer(&mut self, ui: &egui::Ui) {
        let pointer = ui.input(|input| input.pointer.clone());
        if pointer.any_pressed() || !(pointer.any_down() || pointer.any_released()) {
            self.dragged = None;
        }
    }

    pub fn is_pending(&self, ticket: Ticket) -> bool {
        self.pending.iter().any(|(found, _)| *found == ticket)
    }

    pub fn is_idle(&self) -> bool {
        self.pending.is_empty()
    }

    /// Takes the answers that have come, and returns the refusals among them.
    pub fn errors(&mut self) -> Vec<String> {
        let mut errors = Vec::new();
        self.pending.retain(|(_, answer)| match answer.try_recv() {
            Ok(answer) => {
                errors.extend(answer.err());
                false
            }
            Err(error) => error == TryRecvError::Empty,
        });
        errors
    }
}

/// A vector as a scene has it, to a thousandth.
pub fn vector(value: glam::Vec3) -> Vec<f64> {
    value.to_array().map(number).into()
}

pub fn number(value: f32) -> f64 {
    // Adding zero takes the sign off -0.
    (f64::from(value) * 1e3).round() / 1e3 + 0.0
}
