//! Requests that make a model live, or send it input.

use anyhow::{Result, ensure};
use troupe_protocol::{Input, InputKind};

use super::Director;
use crate::gamepad;
use crate::stage::Cue;

/// A model that is given a value stays live this many ticks, in case more follow.
const LINGER: u64 = 60;
/// The gamepad is opened once a model has been live this many ticks, so that it hears how it stands.
const SETTLE: u64 = 30;

impl Director {
    pub(super) fn pass_on_gamepad(&mut self) {
        let mut actors = self.roles.iter().flat_map(|role| &role.actor);
        let listens =
            |actor: &super::Actor| actor.script.is_live_at(self.tick.saturating_sub(SETTLE));
        if let Some(device) = self.options.gamepad.take_if(|_| actors.any(listens)) {
            self.gamepad = gamepad::listen(device).ok();
        }
        for input in self.gamepad.iter().flat_map(|inputs| inputs.try_iter()) {
            self.cue(Cue::Input(None, input));
        }
    }

    /// Returns the tick at which it has taken effect.
    pub(super) fn hold_live(&mut self, role: usize, live: bool) -> u64 {
        self.roles[role].live_until = if live { u64::MAX } else { 0 };
        self.soon
    }

    /// Returns the tick by which it has taken effect.
    pub(super) fn set_value(&mut self, role: usize, key: &str, numbers: &[f32]) -> Result<u64> {
        ensure!(
            (1..=8).contains(&numbers.len()) && numbers.iter().all(|number| number.is_finite()),
            "a value is one to eight finite numbers"
        );
        let input = Input::new(InputKind::VALUE, Input::id(key), numbers);
        let role = &mut self.roles[role];
        role.values.insert(input.target, input);
        role.live_until = role.live_until.max(self.soon + LINGER);
        let Some(actor) = &role.actor else {
            return Ok(0);
        };
        let (id, live) = (actor.id, actor.script.is_live_at(self.tick));
        self.cue(Cue::Input(Some(id), input));
        Ok(if live { self.tick + 2 } else { self.soon })
    }
}
