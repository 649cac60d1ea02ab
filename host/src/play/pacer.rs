//! When the next frame is due.

use std::time::{Duration, Instant};

pub struct Pacer {
    pub period: Duration,
    due: Instant,
}

impl Pacer {
    pub fn new(period: Duration) -> Self {
        Self {
            period,
            due: Instant::now(),
        }
    }

    pub fn due(&self) -> Instant {
        self.due
    }

    /// Keeps to the beat; frames that were missed are not made up.
    pub fn start_frame(&mut self) {
        let missed = Instant::now()
            .saturating_duration_since(self.due)
            .div_duration_f64(self.period)
            .floor();
        self.due += self.period.mul_f64(missed + 1.0);
    }

    pub fn wait_for_frame(&mut self) {
        std::thread::sleep(self.due.saturating_duration_since(Instant::now()));
        self.start_frame();
    }
}
