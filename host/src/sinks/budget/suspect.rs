//! A model that is, or has been, beyond the ordinary: its qualities, and how it moves between them.

use std::time::{Duration, Instant};

use super::cost::{CostModel, Quality};

/// A cost that is only somewhat too high has to last this long, so that one hiccup changes nothing.
const TOLERATED: Duration = Duration::from_millis(400);
/// There must be room for this long before it gets a better quality.
const FIRST_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(64);
/// Losing a quality this soon after getting it doubles the wait.
const PROBATION: Duration = Duration::from_secs(120);

pub struct Suspect {
    pub cost: CostModel,
    /// The user has not asked for it to be drawn in full whatever it costs.
    pub may_reduce: bool,
    /// The GPU has memory for the original.
    pub fits_memory: bool,
    pub quality: Quality,
    over_since: Option<Instant>,
    room_since: Option<Instant>,
    raised: Option<Instant>,
    wait: Duration,
}

impl Suspect {
    pub fn new(cost: CostModel) -> Self {
        Self {
            cost,
            may_reduce: true,
            fits_memory: true,
            quality: Quality::FULL,
            over_since: None,
            room_since: None,
            raised: None,
            wait: FIRST_WAIT,
        }
    }

    /// Whether late frames can be its fault. Large textures cost no time unless the driver has to
    /// page them, and the model then takes a whole frame by itself.
    pub fn is_to_blame(&self, period_ms: f32) -> bool {
        let may_page = self.cost.complexity.texture_excess().is_some()
            && self.cost.ms(Quality::FULL) > period_ms;
        self.may_reduce && (self.cost.excess().is_some() || may_page)
    }

    /// It is hidden for what it fills, which can change, and its mesh is cheap enough to count that.
    pub fn needs_survey(&self) -> bool {
        let is_cheap = self.cost.has_draft() || self.cost.complexity.mesh_excess().is_none();
        self.quality == Quality::HIDDEN && self.cost.overfill().is_some() && is_cheap
    }

    pub fn best(&self) -> Quality {
        Quality {
            is_original: self.fits_memory || !self.cost.has_draft(),
            ..Quality::FULL
        }
    }

    /// Every way to draw it, best first. The last leaves at least one layer.
    pub fn qualities(&self) -> Vec<Quality> {
        let mut limits = vec![f32::INFINITY];
        if let Some(fill) = self.cost.overfill() {
            let highest = (0.999 * fill.need()).log2().floor().exp2();
            let halves = std::iter::successors(Some(highest), |limit| Some(limit / 2.0));
            limits.extend(halves.take_while(|&limit| limit >= fill.need() / fill.overdraw()));
        }
        let meshes = [
            Some(true).filter(|_| self.best().is_original),
            Some(false).filter(|_| self.cost.has_draft()),
        ];
        let at = |fill_limit| {
            (meshes.into_iter().flatten()).map(move |is_original| Quality {
                fill_limit,
                is_original,
            })
        };
        limits.into_iter().flat_map(at).collect()
    }

    /// `affordable` is the best quality that fits now, and `comfortable` the best that does so with
    /// time to spare. The gap between the two, and the waits, keep it from flickering.
    pub fn steer(&mut self, now: Instant, [affordable, comfortable]: [Quality; 2], urgent: bool) {
        let is_over = affordable < self.quality;
        let has_room = !is_over && comfortable > self.quality;
        self.over_since = is_over.then(|| self.over_since.unwrap_or(now));
        self.room_since = has_room.then(|| self.room_since.unwrap_or(now));
        let has_lasted = |since: Option<Instant>, time| since.is_some_and(|it| now - it >= time);
        if is_over && urgent || has_lasted(self.over_since, TOLERATED) {
            self.wait = match self.raised.take() {
                Some(raised) if now - raised < PROBATION => LONGEST_WAIT.min(2 * self.wait),
                Some(_) => FIRST_WAIT,
                None => self.wait,
            };
            (self.quality, self.over_since) = (affordable, None);
        } else if has_lasted(self.room_since, self.wait) {
            (self.quality, self.room_since, self.raised) = (comfortable, None, Some(now));
        }
    }
}
