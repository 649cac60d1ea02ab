//! Frame times, in memory that does not grow however long the show runs.

use std::time::Duration;

use hdrhistogram::Histogram;

use crate::frame::FrameTimes;
use crate::status::{FrameFigures, Phases, Spread};

const LONGEST_NANOS: u64 = 3_600_000_000_000;
const NANOS_PER_MS: f64 = 1e6;

pub struct FrameLog {
    intervals: Histogram<u64>,
    busy: Histogram<u64>,
    pub late: u64,
    stale: u64,
    poses: Duration,
    draw: Duration,
    panels: Duration,
    pub gpu_ms: Vec<(&'static str, f32)>,
    pub gpu_bytes: Option<u64>,
}

impl FrameLog {
    pub fn new() -> Self {
        let histogram = || Histogram::new_with_max(LONGEST_NANOS, 3).expect("the bounds are valid");
        Self {
            intervals: histogram(),
            busy: histogram(),
            late: 0,
            stale: 0,
            poses: Duration::ZERO,
            draw: Duration::ZERO,
            panels: Duration::ZERO,
            gpu_ms: Vec::new(),
            gpu_bytes: None,
        }
    }

    pub fn record(&mut self, times: &FrameTimes) {
        if let Some(interval) = times.interval {
            self.intervals.saturating_record(interval.as_nanos() as u64);
            self.late += u64::from(interval > times.period.mul_f64(1.5));
        }
        self.busy
            .saturating_record((times.poses + times.draw).as_nanos() as u64);
        self.stale += u64::from(times.stale);
        self.poses += times.poses;
        self.draw += times.draw;
        self.panels += times.panels;
    }

    pub fn figures(&self) -> FrameFigures {
        let frames = self.busy.len();
        let mean_ms = |total: Duration| total.as_secs_f64() * 1e3 / frames.max(1) as f64;
        let rate = |nanos: f64| if nanos > 0.0 { 1e9 / nanos } else { 0.0 };
        let (poses, draw) = (mean_ms(self.poses), mean_ms(self.draw));
        FrameFigures {
            frames,
            late_frames: self.late,
            stale_frames: self.stale,
            fps: rate(self.intervals.mean()),
            fps_low_1_percent: rate(self.slowest_hundredth()),
            jitter_ms: self.intervals.stdev() / NANOS_PER_MS,
            frame_ms: spread(&self.intervals),
            busy_ms: spread(&self.busy),
            phases_ms: Phases {
                poses,
                draw,
                panels: mean_ms(self.panels),
                wait: (self.intervals.mean() / NANOS_PER_MS - poses - draw).max(0.0),
            },
            gpu_ms: self
                .gpu_ms
                .iter()
                .map(|&(pass, ms)| (pass.into(), ms))
                .collect(),
            gpu_bytes: self.gpu_bytes,
        }
    }

    /// Their mean, in nanoseconds.
    fn slowest_hundredth(&self) -> f64 {
        let count = self.intervals.len().div_ceil(100);
        let (mut faster, mut total) = (self.intervals.len() - count, 0.0);
        for bucket in self.intervals.iter_recorded() {
            let skipped = bucket.count_at_value().min(faster);
            faster -= skipped;
            total += (bucket.count_at_value() - skipped) as f64 * bucket.value_iterated_to() as f64;
        }
        total / count.max(1) as f64
    }
}

fn spread(histogram: &Histogram<u64>) -> Spread {
    let [p50, p95, p99, max] =
        [0.5, 0.95, 0.99, 1.0].map(|at| histogram.value_at_quantile(at) as f64 / NANOS_PER_MS);
    Spread { p50, p95, p99, max }
}
