//! Chooses the frames that are measured, and gathers the pictures of each into one reading.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use troupe_render::{Fill, Gpu, Renderer};

use super::cost::Quality;
use crate::frame::SubjectId;

/// A measured frame costs a software driver a tenth more, so at most one in so many is measured, unless
/// that takes longer than `LONGEST_INTERVAL`.
const FRAMES_APART: u32 = 6;
const LONGEST_INTERVAL: Duration = Duration::from_secs(1);

/// What one frame cost, over all its pictures.
#[derive(Default)]
pub struct Reading {
    pub gpu_ms: f32,
    pub subjects: HashMap<SubjectId, SubjectReading>,
}

pub struct SubjectReading {
    pub quality: Quality,
    pub gpu_ms: f32,
    pub cpu_ms: f32,
    /// For each picture that it was in.
    pub fills: Vec<Fill>,
}

pub struct Readings {
    interval: Duration,
    /// What each picture that is yet to be read back had in it.
    pending: VecDeque<Vec<(SubjectId, Quality)>>,
    gathered: Reading,
    measured: Option<Instant>,
    frames_since: u32,
    is_measuring: bool,
    skips: bool,
    /// A picture has been drawn in the last frame.
    is_moving: bool,
    /// The picture has changed since it was last measured at rest.
    is_behind: bool,
    /// This frame is drawn only to be measured.
    is_last_look: bool,
}

impl Readings {
    pub fn new(interval: Duration) -> Self {
        Self {
            interval,
            pending: VecDeque::new(),
            gathered: Reading::default(),
            measured: None,
            frames_since: 0,
            is_measuring: false,
            skips: true,
            is_moving: false,
            is_behind: false,
            is_last_look: false,
        }
    }

    pub fn skip_a_frame(&mut self) {
        self.skips = true;
    }

    pub fn is_measuring(&self) -> bool {
        self.is_measuring
    }

    /// Returns whether a picture that stands still should be drawn once more, to be measured.
    pub fn begin_frame(&mut self) -> bool {
        self.frames_since = self.frames_since.saturating_add(1);
        let interval = match self.frames_since >= FRAMES_APART {
            true => self.interval,
            false => LONGEST_INTERVAL,
        };
        let is_due = self.measured.is_none_or(|it| it.elapsed() > interval);
        self.is_measuring = is_due && self.pending.is_empty() && !self.skips;
        let stands_still = !std::mem::take(&mut self.is_moving);
        self.is_last_look = stands_still && self.is_behind && self.is_measuring;
        self.is_last_look
    }

    /// Returns whether it is to be measured.
    pub fn note_picture(&mut self, drawn: Vec<(SubjectId, Quality)>) -> bool {
        self.is_behind = !self.is_last_look;
        (self.is_moving, self.skips) = (true, false);
        if self.is_measuring {
            self.pending.push_back(drawn);
            (self.measured, self.frames_since) = (Some(Instant::now()), 0);
        }
        self.is_measuring
    }

    /// Never waits.
    pub fn poll(&mut self, gpu: &Gpu, renderer: &mut Renderer) -> Option<Reading> {
        while !self.pending.is_empty() {
            let Some(measurement) = renderer.measurement() else {
                if !self.is_moving {
                    // Results are delivered by a later submission.
                    gpu.after_submitted(|queue| _ = queue.submit([]));
                }
                break;
            };
            self.gathered.gpu_ms += measurement.gpu_ms;
            let drawn = self.pending.pop_front()?;
            for ((id, quality), cost) in drawn.into_iter().zip(measurement.costs) {
                let own = self.gathered.subjects.entry(id).or_insert(SubjectReading {
                    quality,
                    gpu_ms: 0.0,
                    cpu_ms: 0.0,
                    fills: Vec::new(),
                });
                if let Some(cost) = cost {
                    (own.gpu_ms, own.cpu_ms) = (own.gpu_ms + cost.gpu_ms, own.cpu_ms + cost.cpu_ms);
                    own.fills.push(cost.fill);
                }
            }
            if self.pending.is_empty() {
                return Some(std::mem::take(&mut self.gathered));
            }
        }
        None
    }
}
