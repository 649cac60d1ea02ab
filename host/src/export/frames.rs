//! Which moments a film shows.

use std::ops::Range;

use troupe_protocol::{FRAMES_PER_SECOND, TICKS_PER_SECOND};

/// About nine hours.
const LAST_FRAME: f64 = 1e6;

/// In motion frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FrameRange {
    One(f64),
    /// With no end, to the end of the show.
    Span(f64, Option<f64>),
}

impl std::str::FromStr for FrameRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let frame = |text: &str| {
            text.trim()
                .parse()
                .ok()
                .filter(|frame| (0.0..=LAST_FRAME).contains(frame))
        };
        let range = || match text.split_once("..") {
            None => frame(text).map(Self::One),
            Some((start, end)) => {
                let start = if start.is_empty() { 0.0 } else { frame(start)? };
                let end = if end.is_empty() {
                    None
                } else {
                    Some(frame(end).filter(|&end| end > start)?)
                };
                Some(Self::Span(start, end))
            }
        };
        range().ok_or(format!("expected a frame from 0 to {LAST_FRAME}, or a range such as 0..300 that ends after it starts"))
    }
}

impl FrameRange {
    /// Its start and its end, in a show of this length.
    pub fn bounds(self, length: f64) -> [f64; 2] {
        match self {
            Self::One(frame) => [frame; 2],
            Self::Span(start, end) => [start, end.unwrap_or(length)],
        }
    }

    /// No picture of the range needs an earlier pose.
    pub fn first_tick(self) -> u64 {
        let (Self::One(frame) | Self::Span(frame, _)) = self;
        // One less allows for a picture's moment being rounded down.
        ((frame * TICKS_PER_SECOND / FRAMES_PER_SECOND) as u64).saturating_sub(1)
    }
}

pub fn parse_rate(text: &str) -> Result<f64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|rate| (1.0..=240.0).contains(rate))
        .ok_or("expected a rate from 1 to 240")
}

#[derive(Clone, Copy)]
pub struct Shot {
    /// In the whole film.
    pub number: u64,
    /// In ticks.
    pub moment: f64,
}

pub struct Shots {
    pub numbers: Range<u64>,
    fps: f64,
    /// A lone picture may lie between those of the film.
    exact_frame: Option<f64>,
}

impl Shots {
    /// A picture belongs to the range that holds its moment, so ranges that meet share none and miss none.
    pub fn new(range: FrameRange, show_length: f64, fps: f64) -> Self {
        let number = |frame: f64| (frame * fps / FRAMES_PER_SECOND).ceil() as u64;
        match range {
            FrameRange::One(frame) => Self {
                numbers: number(frame)..number(frame) + 1,
                fps,
                exact_frame: Some(frame),
            },
            FrameRange::Span(start, end) => {
                // A show that stands still has one picture.
                let end = end.map_or(number(show_length.min(LAST_FRAME)).max(1), number);
                Self {
                    numbers: number(start)..end,
                    fps,
                    exact_frame: None,
                }
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Shot> {
        let exact = (self.exact_frame).map(|frame| frame * (TICKS_PER_SECOND / FRAMES_PER_SECOND));
        self.numbers.clone().map(move |number| Shot {
            number,
            moment: exact.unwrap_or(self.moment(number)),
        })
    }

    /// Those of the whole film that come before these.
    pub fn earlier(&self) -> impl Iterator<Item = Shot> {
        (0..self.numbers.start).map(|number| Shot {
            number,
            moment: self.moment(number),
        })
    }

    fn moment(&self, number: u64) -> f64 {
        number as f64 * TICKS_PER_SECOND / self.fps
    }

    /// From the start of the show.
    pub fn seconds(&self) -> Range<f64> {
        self.numbers.start as f64 / self.fps..self.numbers.end as f64 / self.fps
    }
}
