//! The show's clock. A moment is a tick with a fraction.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::time::Instant;

use troupe_protocol::TICKS_PER_SECOND;

/// How far the clock may run past the show thread's last look at it, in ticks. That thread tells the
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

    /// Returns the later of the two. Moments are never negative, so their bits have their order.
    fn raise(&self, moment: f64) -> f64 {
        let bits = if moment > 0.0 { moment.to_bits() } else { 0 };
        f64::from_bits(self.0.fetch_max(bits, AcqRel).max(bits))
    }
}

/// It stands at its first tick until it is first kept or set.
pub struct Clock {
    pub first_tick: u64,
    origin: Instant,
    /// Time since `origin` during which the show did not run.
    lost: AtomicMoment,
    limit: AtomicMoment,
    /// How far the sound device's clock has gained on the wall's.
    drift: AtomicMoment,
    /// The latest reading, so that a nudge never turns the clock back.
    latest: AtomicMoment,
}

impl Clock {
    pub fn new(first_tick: u64) -> Self {
        let first = first_tick as f64;
        let at = |moment: f64| AtomicMoment(AtomicU64::new(moment.to_bits()));
        Self {
            first_tick,
            origin: Instant::now(),
            lost: at(-first),
            limit: at(first),
            drift: at(0.0),
            latest: at(first),
        }
    }

    pub fn now(&self) -> f64 {
        // The limit first: `keep` writes it last, so a new limit never meets an old `lost`.
        let limit = self.limit.get();
        self.latest
            .raise((self.elapsed() - self.lost.get()).min(limit))
    }

    /// Moves the clock a little, to follow the sound device's. Only the speaker calls it.
    pub fn nudge(&self, ticks: f64) {
        self.drift.set(self.drift.get() + ticks);
    }

    /// Lets the clock run on with the wall's. Only the show thread calls it.
    pub fn keep(&self) {
        let (elapsed, limit) = (self.elapsed(), self.limit.get());
        let lost = self.lost.get().max(elapsed - limit);
        self.lost.set(lost);
        self.limit.set(elapsed - lost + SLACK);
    }

    /// Moves the clock on to a moment, and stands it there. For a film, which never calls `keep`.
    pub fn set(&self, moment: f64) {
        self.lost.set(f64::NEG_INFINITY);
        self.limit.set(moment);
    }

    fn elapsed(&self) -> f64 {
        self.origin.elapsed().as_secs_f64() * TICKS_PER_SECOND + self.drift.get()
    }
}
