//! The show's clock. A moment is a tick with a fraction.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::Instant;

use troupe_protocol::TICKS_PER_SECOND;

/// How far the clock may run past the director's last look at it, in ticks. The director tells the
/// workers the time, so after a suspension the show goes on from where it was and finds its poses.
const SLACK: f64 = 15.0;

struct AtomicMoment(AtomicU64);

impl AtomicMoment {
    fn get(&self) -> f64 {
        f64::from_bits(self.0.load(Acquire))
    }

    fn set(&self, moment: f64) {
        self.0.store(moment.to_bits(), Release);
    }
}

/// It stands at 0 until it is first kept or set.
pub struct Clock {
    origin: Instant,
    /// Time since `origin` during which the show did not run.
    lost: AtomicMoment,
    limit: AtomicMoment,
}

impl Clock {
    pub fn new() -> Self {
        let zero = || AtomicMoment(AtomicU64::new(0));
        Self {
            origin: Instant::now(),
            lost: zero(),
            limit: zero(),
        }
    }

    pub fn now(&self) -> f64 {
        // The limit first: `keep` writes it last, so a new limit never meets an old `lost`.
        let limit = self.limit.get();
        (self.elapsed() - self.lost.get()).min(limit)
    }

    /// Lets the clock run on with the wall's. For the director alone.
    pub fn keep(&self) {
        let (elapsed, limit) = (self.elapsed(), self.limit.get());
        let lost = self.lost.get().max(elapsed - limit);
        self.lost.set(lost);
        self.limit.set(elapsed - lost + SLACK);
    }

    /// Stands the clock at a moment. For a film, which never calls `keep`.
    pub fn set(&self, moment: f64) {
        self.lost.set(f64::NEG_INFINITY);
        self.limit.set(moment);
    }

    fn elapsed(&self) -> f64 {
        self.origin.elapsed().as_secs_f64() * TICKS_PER_SECOND
    }
}
