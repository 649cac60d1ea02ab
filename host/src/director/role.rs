//! A model of the scene, whether or not it has loaded.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::anyhow;
use troupe_protocol::Input;

use super::actor::Actor;
use crate::stage::Cue;
use crate::status::{ModelStatus, State};
use crate::supervisor::Round;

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
    /// The host wants it live until this tick, whatever its plugin asks.
    pub live_until: u64,
    /// Its named values, by target. They outlast its actors.
    pub values: BTreeMap<u32, Input>,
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
            live_until: 0,
            values: BTreeMap::new(),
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

    /// Returns what the stage must now be told.
    pub fn poll(&mut self, round: &mut Round) -> [Option<Cue>; 2] {
        let held_live = round.tick < self.live_until;
        [&mut self.actor, &mut self.outgoing].map(|actor| actor.as_mut()?.poll(held_live, round))
    }

    /// Keeps the counts of an actor that is leaving.
    pub fn remember(&mut self, actor: &Actor) {
        let mut status = self.history.clone();
        actor.describe(&mut status, 0);
        (self.history.restarts, self.history.stale_frames) = (status.restarts, status.stale_frames);
    }

    /// Why it is not playing as the scene asks, and will not by itself.
    pub fn failure(&self) -> Option<String> {
        let refused = |why| format!("{}: {why}", self.name);
        let error = self.error.clone().filter(|_| !self.loading);
        error.or_else(|| self.actor.as_ref()?.refusal().map(refused))
    }

    /// Why it will have no more poses.
    pub fn dead_end(&self) -> Option<anyhow::Error> {
        let supervisor = self.actor.as_ref()?.supervisor.as_ref()?;
        match supervisor.given_up() {
            Some(fault) => Some(anyhow!("{}: {fault}, again and again", self.name)),
            None => supervisor
                .refusal()
                .and(self.failure())
                .map(|it| anyhow!(it)),
        }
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
