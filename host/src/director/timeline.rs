//! The show's motion time: its length and loop, pauses and seeks.

use troupe_protocol::{LoopRange, TimeMap};

use super::role::Role;
use super::{Director, Mode, Phase};
use crate::stage::Cue;

/// Ticks between a change and its effect: time for a worker to rewind and publish.
const NOTICE: u64 = 6;
/// More workers need longer, up to this.
const MAX_NOTICE: u64 = 30;

impl Director {
    pub(super) fn read_clock(&mut self) {
        self.tick = self.clock.now() as u64;
        self.soon = self
            .soon
            .max(self.tick + (NOTICE + self.roles.len() as u64 / 3).min(MAX_NOTICE));
    }

    pub(super) fn set_length(&mut self, length: f64) {
        self.length = length;
        // A film's frames are motion frames, so it never goes round.
        let loops = self.scene.looping && self.options.mode == Mode::Live && length > 0.0;
        let range = loops.then_some(LoopRange {
            start: 0.0,
            end: length,
        });
        if range == self.time.range {
            return;
        }
        if self.phase == Phase::Loading {
            self.time.range = range;
            self.cue(Cue::Time(self.time));
        } else if range.is_some() && self.time.frame_at(self.soon as f64 - 1.0) >= length {
            self.time.range = range;
            self.seek(0.0);
        } else {
            self.retime(|time| time.range = range);
        }
    }

    /// Changes how time goes on, without a jump. Returns the first tick that it affects.
    pub(super) fn retime(&mut self, change: impl FnOnce(&mut TimeMap)) -> u64 {
        let tick = self.soon;
        let anchor = (tick - 1).max(self.time.tick);
        (self.time.frame, self.time.tick) = (self.time.frame_at(anchor as f64), anchor);
        change(&mut self.time);
        self.announce_time(tick, false)
    }

    pub(super) fn seek(&mut self, frame: f64) -> u64 {
        (self.time.tick, self.time.frame) = (self.soon, frame);
        self.announce_time(self.time.tick, true)
    }

    fn announce_time(&mut self, tick: u64, reset: bool) -> u64 {
        let time = self.time;
        for actor in self.roles.iter_mut().flat_map(Role::actors) {
            actor.script.amend(tick, |act| {
                (act.plan.time, act.plan.reset) = (time, act.plan.reset || reset)
            });
        }
        self.cue(Cue::Time(time));
        tick
    }
}
