//! The show's motion time: its length, loop and speed, pauses and seeks.

use std::ops::RangeInclusive;

use anyhow::{Result, anyhow, bail, ensure};
use troupe_protocol::{LoopRange, TimeMap};

use super::role::Role;
use super::{Director, Mode, Phase};
use crate::scene::Number;
use crate::stage::Cue;

/// Ticks between a change and its effect: time for a worker to rewind and publish.
const NOTICE: u64 = 6;
/// More workers need longer, up to this.
const MAX_NOTICE: u64 = 30;
const SPEEDS: RangeInclusive<f64> = 0.1..=4.0;

impl Director {
    pub(super) fn read_clock(&mut self) {
        self.tick = self.clock.now() as u64;
        self.soon = self
            .soon
            .max(self.tick + (NOTICE + self.roles.len() as u64 / 3).min(MAX_NOTICE));
    }

    pub(super) fn set_length(&mut self, length: f64) {
        self.length = length;
        let range = self.range();
        if range == self.time.range {
            return;
        }
        if self.phase == Phase::Loading {
            self.time.range = range;
            self.cue(Cue::Time(self.time));
        } else {
            self.go_round(range);
        }
    }

    pub(super) fn set_passage(&mut self, start: Option<f64>, end: Option<f64>) -> Result<u64> {
        self.passage = match (start, end) {
            (None, None) => None,
            (Some(start), Some(end)) if start >= 0.0 && end >= start + 1.0 => Some(LoopRange {
                start,
                end: Number::try_from(end).map_err(|error| anyhow!(error))?.0,
            }),
            _ => bail!("a loop needs a start, and an end at least one frame later"),
        };
        Ok(self.go_round(self.range()))
    }

    fn range(&self) -> Option<LoopRange> {
        // A film's frames are motion frames, so it never goes round.
        let loops = self.scene.looping && self.options.mode == Mode::Live && self.length > 0.0;
        self.passage.or(loops.then_some(LoopRange {
            start: 0.0,
            end: self.length,
        }))
    }

    /// Jumps to the start of the range, unless the show is within it.
    fn go_round(&mut self, range: Option<LoopRange>) -> u64 {
        let frame = self.time.frame_at(self.anchor() as f64);
        match range {
            Some(LoopRange { start, end }) if !(start..end).contains(&frame) => {
                self.time.range = range;
                self.seek(start)
            }
            _ => self.retime(|time| time.range = range),
        }
    }

    pub(super) fn play(&mut self) -> u64 {
        let speed = self.speed;
        self.retime(|time| time.speed = speed)
    }

    /// A paused show stays paused.
    pub(super) fn set_speed(&mut self, factor: f64) -> Result<u64> {
        ensure!(
            SPEEDS.contains(&factor),
            "the speed is {factor}; give {} to {}",
            SPEEDS.start(),
            SPEEDS.end()
        );
        self.speed = factor;
        Ok(if self.time.speed == 0.0 {
            0
        } else {
            self.play()
        })
    }

    /// The last tick whose motion frame is settled.
    fn anchor(&self) -> u64 {
        (self.soon - 1).max(self.time.tick)
    }

    /// Changes how time goes on, without a jump. Returns the first tick that it affects.
    pub(super) fn retime(&mut self, change: impl FnOnce(&mut TimeMap)) -> u64 {
        let (tick, anchor) = (self.soon, self.anchor());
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
        self.retime_music();
        tick
    }
}
