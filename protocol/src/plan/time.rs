//! How ticks become motion frames.

use serde::{Deserialize, Serialize};

pub const TICKS_PER_SECOND: f64 = 60.0;
/// Motion frames, as MMD counts them.
pub const FRAMES_PER_SECOND: f64 = 30.0;

/// The map from ticks, which only count up, to motion frames, which loop, jump and change speed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimeMap {
    /// The show is at `frame` on this tick.
    pub tick: u64,
    pub frame: f64,
    /// 1 is normal and 0 is paused.
    pub speed: f64,
    pub range: Option<LoopRange>,
}

/// On reaching `end`, the show goes on from `start`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LoopRange {
    pub start: f64,
    pub end: f64,
}

impl Default for TimeMap {
    fn default() -> Self {
        Self {
            tick: 0,
            frame: 0.0,
            speed: 1.0,
            range: None,
        }
    }
}

impl TimeMap {
    /// The motion frame at a moment, in ticks.
    pub fn frame_at(&self, moment: f64) -> f64 {
        self.lap_and_frame(moment).1
    }

    /// The same, but counting on past the end of the range.
    pub fn unlooped_frame_at(&self, moment: f64) -> f64 {
        let ticks = moment - self.tick as f64;
        self.frame + ticks * self.speed * (FRAMES_PER_SECOND / TICKS_PER_SECOND)
    }

    /// The range, if the show went round it between the tick before and this one.
    pub(super) fn seam_at(&self, tick: u64) -> Option<LoopRange> {
        let lap = |moment| self.lap_and_frame(moment).0;
        self.range
            .filter(|_| lap(tick as f64) > lap(tick as f64 - 1.0))
    }

    fn lap_and_frame(&self, moment: f64) -> (f64, f64) {
        let frame = self.unlooped_frame_at(moment);
        match self.range {
            Some(LoopRange { start, end }) if end > start && frame >= end => {
                let (past, length) = (frame - start, end - start);
                ((past / length).floor(), start + past % length)
            }
            _ => (0.0, frame),
        }
    }
}
