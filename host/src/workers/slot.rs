//! A model of the scene, whether or not it has loaded.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::anyhow;
use troupe_document::ModelId;
use troupe_protocol::Input;

use super::instance::{Direction, Instance};
use crate::frame::{Cue, InstanceId};
use crate::schedule::Schedule;
use crate::status::{ModelStatus, State};
use crate::supervisor::{Round, Supervisor};

/// Enough of a model to tell when something has happened to it.
pub struct Vitals<'a> {
    pub id: ModelId,
    pub name: &'a str,
    /// The instance that is drawn, and the frame at which its motions end.
    pub shown: Option<(InstanceId, f64)>,
    /// Of its newest instance.
    pub restarts: u64,
    /// Why it does not play.
    pub error: Option<&'a String>,
}

pub struct Slot {
    pub id: ModelId,
    pub name: Arc<str>,
    pub instance: Option<Instance>,
    /// It is drawn until `instance`, which replaces it, can be drawn.
    pub outgoing: Option<Instance>,
    /// Whether `instance` is drawn.
    pub is_shown: bool,
    /// Some of the files that the scene now asks for are still loading.
    pub loading: bool,
    /// Why it cannot play as the scene asks.
    pub error: Option<String>,
    /// The counts of its earlier instances.
    pub history: ModelStatus,
    /// The host wants it live until this tick, whatever its plugin asks.
    pub live_until: u64,
    /// Its named values, by target. They outlast its instances.
    pub values: BTreeMap<u32, Input>,
    /// So does this.
    pub direction: Direction,
}

impl Slot {
    pub fn new(id: ModelId, name: &str) -> Self {
        Self {
            id,
            name: name.into(),
            instance: None,
            outgoing: None,
            is_shown: false,
            loading: true,
            error: None,
            history: ModelStatus::default(),
            live_until: 0,
            values: BTreeMap::new(),
            direction: Direction::default(),
        }
    }

    pub fn shown(&self) -> Option<&Instance> {
        if self.is_shown {
            self.instance.as_ref()
        } else {
            self.outgoing.as_ref()
        }
    }

    pub fn instances(&mut self) -> impl Iterator<Item = &mut Instance> {
        self.instance.iter_mut().chain(&mut self.outgoing)
    }

    /// Returns what the frame thread must now be told.
    pub fn poll(&mut self, round: &mut Round) -> [Option<Cue>; 2] {
        let held_live = round.tick < self.live_until;
        [&mut self.instance, &mut self.outgoing]
            .map(|instance| instance.as_mut()?.poll(held_live, round))
    }

    /// Keeps the counts of an instance that is leaving.
    pub fn remember(&mut self, instance: &Instance) {
        let mut status = self.history.clone();
        instance.describe(&mut status, 0);
        (self.history.restarts, self.history.stale_frames) = (status.restarts, status.stale_frames);
    }

    /// Draws `instance` in place of the outgoing one, which it returns.
    pub fn show(&mut self) -> Option<Instance> {
        self.is_shown = true;
        self.outgoing
            .take()
            .inspect(|outgoing| self.remember(outgoing))
    }

    /// Its supervisor and its plans, or why it has no worker.
    pub fn supervised(&mut self) -> anyhow::Result<(&mut Supervisor, &Schedule)> {
        let name = &self.name;
        let instance = self.instance.as_mut();
        let instance = instance.ok_or(anyhow!("{name} has not loaded, so it has no worker"))?;
        let in_process = anyhow!("{name} is simulated in the host, so it has no worker");
        Ok((
            instance.supervisor.as_mut().ok_or(in_process)?,
            &instance.schedule,
        ))
    }

    /// Why the machine has no room for it.
    pub fn refusal(&self) -> Option<String> {
        let why = self.instance.as_ref()?.refusal()?;
        Some(format!("{}: {why}", self.name))
    }

    /// Why it will have no more poses.
    pub fn fatal_error(&self) -> Option<anyhow::Error> {
        let supervisor = self.instance.as_ref()?.supervisor.as_ref()?;
        match supervisor.given_up() {
            Some(fault) => Some(anyhow!("{}: {fault}, again and again", self.name)),
            None => self.refusal().map(|refusal| anyhow!(refusal)),
        }
    }

    pub fn vitals(&self) -> Vitals<'_> {
        let supervisor = self.instance.as_ref().and_then(|it| it.supervisor.as_ref());
        Vitals {
            id: self.id,
            name: &self.name,
            shown: self.shown().map(|it| (it.id, it.animation.length())),
            restarts: supervisor.map_or(0, Supervisor::restarts),
            error: self
                .error
                .as_ref()
                .or(supervisor.and_then(Supervisor::failure)),
        }
    }

    pub fn status(&self, tick: u64) -> ModelStatus {
        let mut status = self.history.clone();
        status.name = self.name.to_string();
        match &self.instance {
            Some(instance) => instance.describe(&mut status, tick),
            None if self.error.is_some() => status.state = State::Failed,
            None => {}
        }
        status.last_error = self.error.clone().or(status.last_error);
        status
    }
}
