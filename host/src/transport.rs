//! The show's motion time: its length, loop and speed, pauses and seeks. None of it is in the scene.

use std::ops::RangeInclusive;

use anyhow::{Result, anyhow, bail, ensure};
use troupe_document::{Document, Number, Part};
use troupe_protocol::{LoopRange, TimeMap};

use crate::animation::{Animation, length_of_keys};
use crate::library::{Library, Unavailable};
use crate::maximum::Maximum;
use crate::position::Position;

/// Ticks between a change and its effect: time for a worker to rewind and publish.
const NOTICE: u64 = 6;
/// More workers need longer, up to this.
const MAX_NOTICE: u64 = 30;
const SPEEDS: RangeInclusive<f64> = 0.1..=4.0;

/// A new map from ticks to motion frames, for the workers, the music and the frame thread.
#[derive(Clone, Copy)]
pub struct Retiming {
    /// The first tick that it affects.
    pub tick: u64,
    pub time: TimeMap,
    /// Time jumps, so hair has to settle.
    pub reset: bool,
}

/// How the show is playing, as the status and the window give it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Playback {
    pub paused: bool,
    /// As chosen, whether or not the show is paused.
    pub speed: f64,
    /// In motion frames.
    pub length: f64,
    pub loop_range: Option<[f64; 2]>,
}

pub struct Transport {
    tick: u64,
    soon: u64,
    time: TimeMap,
    speed: f64,
    /// It is played in place of the whole show.
    chosen_range: Option<LoopRange>,
    /// The scene asks to start over at its end.
    looping: bool,
    /// A film's frames are motion frames, so it never goes round.
    is_film: bool,
    /// Plans have been made from `time`, so it can change only from a later tick on.
    started: bool,
    lengths: Maximum<Part>,
    retimings: Vec<Retiming>,
}

impl Transport {
    pub fn new(is_film: bool) -> Self {
        Self {
            tick: 0,
            soon: 0,
            time: TimeMap::default(),
            speed: 1.0,
            chosen_range: None,
            looping: true,
            is_film,
            started: false,
            lengths: Maximum::default(),
            retimings: Vec::new(),
        }
    }

    /// For before the first plan. The clock must start at the position's tick.
    pub fn resume(&mut self, position: Position) {
        self.speed = position.speed;
        self.chosen_range = (position.loop_range).map(|[start, end]| LoopRange { start, end });
        (self.time.tick, self.time.frame) = (position.tick, position.motion_frame);
        self.time.speed = if position.paused { 0.0 } else { self.speed };
    }

    pub fn position(&self) -> Position {
        let playback = self.playback();
        Position {
            tick: self.tick,
            motion_frame: self.motion_frame(),
            paused: playback.paused,
            speed: playback.speed,
            loop_range: playback.loop_range,
        }
    }

    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The first tick that a new plan can still reach in time. It never goes back.
    pub fn soon(&self) -> u64 {
        self.soon
    }

    pub fn time(&self) -> TimeMap {
        self.time
    }

    pub fn length(&self) -> f64 {
        self.lengths.get().unwrap_or(0.0).max(0.0)
    }

    pub fn motion_frame(&self) -> f64 {
        self.time.frame_at(self.tick.max(self.time.tick) as f64)
    }

    /// The frame at which keys are set.
    pub fn whole_frame(&self) -> u32 {
        let last = if self.time.speed == 0.0 {
            troupe_motion::Keyframe::LAST_FRAME
        } else {
            self.length() as u32
        };
        (self.motion_frame() as u32).min(last)
    }

    pub fn playback(&self) -> Playback {
        Playback {
            paused: self.time.speed == 0.0,
            speed: self.speed,
            length: self.length(),
            loop_range: self.chosen_range.map(|range| [range.start, range.end]),
        }
    }

    /// Whether a pause has taken effect.
    pub fn stands_still(&self) -> bool {
        self.time.speed == 0.0 && self.tick > self.time.tick
    }

    /// Whether the whole show has been played once. One with no motion lasts `least` frames.
    pub fn has_played_out(&self, least: f64) -> bool {
        let length = Some(self.length()).filter(|&length| length > 0.0);
        self.chosen_range.is_none()
            && self.time.speed > 0.0
            && self.time.unlooped_frame_at(self.soon as f64) >= length.unwrap_or(least)
    }

    /// What has changed since the last call, oldest first.
    pub fn take_retimings(&mut self) -> Vec<Retiming> {
        std::mem::take(&mut self.retimings)
    }

    pub fn read_clock(&mut self, now: f64, workers: usize) {
        self.tick = now as u64;
        let notice = (NOTICE + workers as u64 / 3).min(MAX_NOTICE);
        self.soon = self.soon.max(self.tick + notice);
    }

    pub fn follow(&mut self, document: &Document, library: &Library, changed: &[Part]) {
        for &part in changed {
            // While its files load, or if they fail, a part plays on as it was.
            if let Ok(length) = length_of(part, document, library) {
                self.lengths.set(part, length);
            }
        }
        self.looping = document.globals().looping;
        let range = self.range();
        if !std::mem::replace(&mut self.started, true) {
            self.time.range = range;
            self.announce(0, false);
        } else if range != self.time.range {
            self.go_round(range);
        }
    }

    /// Plays from the start at the usual speed, for another scene.
    pub fn start_over(&mut self) {
        (self.chosen_range, self.speed) = (None, 1.0);
        self.play();
        self.seek(0.0);
    }

    /// Like the methods after it, it returns the first tick that it affects.
    pub fn pause(&mut self) -> u64 {
        let range = self.chosen_range;
        self.retime(|time| (time.speed, time.range) = (0.0, range))
    }

    /// Pauses, and goes so many whole frames on or back.
    pub fn step(&mut self, frames: i32) -> u64 {
        self.pause();
        self.seek((self.time.frame.floor() + f64::from(frames)).clamp(0.0, self.length()))
    }

    pub fn set_loop(&mut self, start: Option<f64>, end: Option<f64>) -> Result<u64> {
        self.chosen_range = match (start, end) {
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
        // A paused show may go past its end, where new keys make it longer.
        let loops = self.looping && !self.is_film && self.length() > 0.0 && self.time.speed > 0.0;
        self.chosen_range.or(loops.then_some(LoopRange {
            start: 0.0,
            end: self.length(),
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

    pub fn play(&mut self) -> u64 {
        let speed = self.speed;
        let tick = self.retime(|time| time.speed = speed);
        match self.range() {
            range if range == self.time.range => tick,
            range => self.go_round(range),
        }
    }

    /// A paused show stays paused.
    pub fn set_speed(&mut self, factor: f64) -> Result<u64> {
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
    fn retime(&mut self, change: impl FnOnce(&mut TimeMap)) -> u64 {
        let (tick, anchor) = (self.soon, self.anchor());
        (self.time.frame, self.time.tick) = (self.time.frame_at(anchor as f64), anchor);
        change(&mut self.time);
        self.announce(tick, false)
    }

    pub fn seek(&mut self, frame: f64) -> u64 {
        (self.time.tick, self.time.frame) = (self.soon, frame);
        self.announce(self.time.tick, true)
    }

    fn announce(&mut self, tick: u64, reset: bool) -> u64 {
        let time = self.time;
        self.retimings.push(Retiming { tick, time, reset });
        tick
    }
}

fn length_of(
    part: Part,
    document: &Document,
    library: &Library,
) -> Result<Option<f64>, Unavailable> {
    let globals = document.globals();
    let of_motion = |motion: &Option<_>| {
        (motion.as_ref()).map(|motion| Ok(library.view_motion(motion)?.length))
    };
    let length = match part {
        Part::Camera => of_motion(&globals.camera.motion),
        Part::Light => of_motion(&globals.light.motion),
        Part::Model(id) => (document.models().get(id)).map(|model| {
            Ok(Animation::of(model, globals, library)?
                .1
                .length()
                .max(length_of_keys(&model.keys)))
        }),
        Part::Crowd(id) => (document.crowds().get(id))
            .map(|crowd| Ok(library.crowd(crowd, &globals.physics)?.length)),
        Part::Keys => Some(Ok(length_of_keys(&globals.keys))),
        _ => None,
    };
    length.transpose()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Fixture;

    /// A transport at tick 100, whose show is a dance of 60 frames.
    fn playing() -> (Transport, Fixture) {
        let mut fixture = Fixture::new("[[model]]\nfile = 'a.pmx'\nmotion = '60.vmd'");
        let (mut transport, changed) = (Transport::new(false), fixture.load());
        transport.follow(&fixture.document, &fixture.library, &changed);
        transport.read_clock(100.0, 1);
        transport.take_retimings();
        (transport, fixture)
    }

    #[test]
    fn the_length_follows_the_longest_motion_and_a_shorter_loop_jumps_back() {
        let (mut transport, mut fixture) = playing();
        assert_eq!((transport.length(), transport.motion_frame()), (60.0, 50.0));
        for (model, key, file, length, jumps) in [
            ("", "camera.motion", "camera.vmd", 90.0, false),
            ("a", "motion", "absent.vmd", 90.0, false),
            ("", "camera.motion", "", 60.0, false),
            ("a", "motion", "30.vmd", 30.0, true),
        ] {
            let changed = fixture.change_file(model, key, file);
            transport.follow(&fixture.document, &fixture.library, &changed);
            let jumped = transport.take_retimings().iter().any(|it| it.reset);
            assert_eq!(
                (transport.length(), jumped),
                (length, jumps),
                "{key} = {file}"
            );
        }
    }

    #[test]
    fn a_change_leaves_the_frames_that_workers_have_been_promised() {
        let (mut transport, _fixture) = playing();
        let before = transport.time();
        let tick = transport.set_speed(2.0).unwrap();
        assert_eq!(tick, 100 + NOTICE);
        let frame = |time: TimeMap, tick: u64| time.frame_at(tick as f64);
        assert_eq!(frame(transport.time(), tick - 1), frame(before, tick - 1));
        assert_eq!(frame(transport.time(), tick), frame(before, tick - 1) + 1.0);
    }

    #[test]
    fn a_pause_keeps_the_speed_and_a_step_stays_within_the_show() {
        let (mut transport, _fixture) = playing();
        transport.step(1000);
        transport.set_speed(0.5).unwrap();
        assert_eq!(
            (transport.time().frame, transport.playback().paused),
            (60.0, true)
        );
        transport.play();
        assert_eq!(transport.time().speed, 0.5);
        assert!(transport.set_speed(f64::NAN).is_err());
        assert!(transport.set_loop(Some(9.0), Some(9.5)).is_err());
    }
}
