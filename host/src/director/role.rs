//! A model of the scene, whether or not it has loaded.

use std::sync::Arc;

use super::actor::Actor;
use crate::status::{ModelStatus, State};

pub struct Role {
    pub name: Arc<str>,
    pub actor: Option<Actor>,
    /// Stays on stage until `actor`, which replaces it, can be drawn.
    pub outgoing: Option<Actor>,
    /// Whether `actor` is drawn.
    pub on_stage: bool,
    /// Some of the files that the scene now asks for are still loading.
    pub loading: bool,
    /// Why the scene's wish could not be met.
    pub error: Option<String>,
    /// The counts of its earlier actors.
    pub history: ModelStatus,
}

impl Role {
    pub fn new(name: &str) -> Self {
        let history = ModelStatus {
            name: name.into(),
            ..ModelStatus::default()
        };
        Self {
            name: name.into(),
            actor: None,
            outgoing: None,
            on_stage: false,
            loading: true,
            error: None,
            history,
        }
    }

    pub fn shown(&self) -> Option<&Actor> {
        if self.on_stage {
            self.actor.as_ref()
        } else {
            self.outgoing.as_ref()
        }
    }

    pub fn actors(&mut self) -> impl Iterator<Item = &mut Actor> {
        self.actor.iter_mut().chain(&mut self.outgoing)
    }

    /// Keeps the counts of an actor that is leaving.
    pub fn remember(&mut self, actor: &Actor) {
        let mut status = self.history.clone();
        actor.describe(&mut status, 0);
        (self.history.restarts, self.history.stale_frames) = (status.restarts, status.stale_frames);
    }

    pub fn status(&self, tick: u64) -> ModelStatus {
        let mut status = self.history.clone();
        match &self.actor {
            Some(actor) => actor.describe(&mut status, tick),
            None if self.error.is_some() => status.state = State::Failed,
            None => {}
        }
        status.last_error = self.error.clone().or(status.last_error);
        status
    }
}
