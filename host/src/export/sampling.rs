//! The moments at which the samples of one picture are drawn.

use troupe_protocol::{FRAMES_PER_SECOND, TICKS_PER_SECOND};
use troupe_render::Sample;

use crate::frame::Environment;

const TICKS_A_FRAME: f64 = TICKS_PER_SECOND / FRAMES_PER_SECOND;
/// The shutter closes this many motion frames before a cut, so that rounding cannot carry it over.
const BEFORE_A_CUT: f64 = 0.05;
/// A shutter that is given no number of samples gets so many.
const FOR_A_SHUTTER: u32 = 16;

pub struct Sampling {
    count: u32,
    /// How long the shutter stays open after a picture's moment, in ticks.
    open: f64,
}

impl Sampling {
    pub fn new(count: Option<u32>, shutter_degrees: Option<f64>, fps: f64) -> Self {
        Self {
            count: count.unwrap_or(shutter_degrees.map_or(1, |_| FOR_A_SHUTTER)),
            open: shutter_degrees.unwrap_or(0.0) / 360.0 * TICKS_PER_SECOND / fps,
        }
    }

    /// Each with its moment, in their order. They depend on nothing but the picture's own moment.
    pub fn samples(&self, moment: f64, environment: &Environment) -> Vec<(Sample, f64)> {
        let (cut, count) = (environment.next_cut(moment / TICKS_A_FRAME), self.count);
        let until_cut = cut.map(|cut| (cut - BEFORE_A_CUT) * TICKS_A_FRAME - moment);
        let open = until_cut.unwrap_or(self.open).clamp(0.0, self.open);
        let sample = |index| {
            (
                Sample { index, count },
                moment + open * f64::from(index) / f64::from(count),
            )
        };
        (0..count).map(sample).collect()
    }
}

pub fn parse_shutter(text: &str) -> Result<f64, &'static str> {
    let degrees = text.trim().parse().ok();
    (degrees.filter(|degrees| (0.0..=360.0).contains(degrees))).ok_or("expected 0 to 360 degrees")
}
