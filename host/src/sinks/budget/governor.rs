//! Shares out a frame's spare time among the models that are to blame for late frames.
//!
//! Ordinary models are never reduced, so a machine that is merely slow draws everything.

use std::collections::{BTreeMap, VecDeque};
use std::time::Instant;

use super::cost::Quality;
use super::suspect::Suspect;

/// Where the others are late by themselves, the suspects may add this share to their time.
const SLOWDOWN: f32 = 0.07;
/// The rest of a period is for presenting the frame.
const USABLE: f32 = 0.95;
/// A better quality is given only if it leaves this share of the whole room free.
const MARGIN: f32 = 0.25;
/// With no other model to spare, one is hidden only if the window could not be used beside it.
const UNUSABLE_MS: f32 = 250.0;
const REMEMBERED: usize = 5;

pub struct Governor<Key> {
    pub suspects: BTreeMap<Key, Suspect>,
    /// Between two frames that are on time.
    pub period_ms: f32,
    /// Something is on the stage that is not to blame.
    pub has_others: bool,
    /// What recent frames took without the models that are to blame.
    base_ms: VecDeque<f32>,
}

impl<Key> Governor<Key> {
    pub fn new(period_ms: f32) -> Self {
        Self {
            suspects: BTreeMap::new(),
            period_ms,
            has_others: false,
            base_ms: VecDeque::new(),
        }
    }

    pub fn note_base(&mut self, ms: f32) {
        self.base_ms.truncate(REMEMBERED - 1);
        self.base_ms.push_front(ms);
    }

    /// The time that all who are to blame may take together.
    pub fn room_ms(&self) -> f32 {
        let mut recent = Vec::from_iter(self.base_ms.iter().copied());
        recent.sort_by(f32::total_cmp);
        let median = recent.len().saturating_sub(1) / 2;
        let base = recent.get(median).copied().unwrap_or(0.0);
        (USABLE * self.period_ms - base).max(SLOWDOWN * base)
    }

    pub fn decide(&mut self, now: Instant) {
        let (mut room, period) = (self.room_ms(), self.period_ms);
        let (mut blamed, innocent): (Vec<_>, Vec<_>) =
            (self.suspects.values_mut()).partition(|suspect| suspect.is_to_blame(period));
        let has_others = self.has_others || !innocent.is_empty();
        for suspect in innocent {
            suspect.steer(now, [suspect.best(); 2], true);
            if !suspect.may_reduce {
                suspect.quality = suspect.best();
            }
        }
        // The cheapest are served first, so that the costliest is the one that gives way.
        let full_ms = |suspect: &Suspect| suspect.cost.ms(Quality::FULL);
        blamed.sort_by(|a, b| full_ms(a).total_cmp(&full_ms(b)));
        let offers = Vec::from_iter(blamed.iter().map(|it| Offer::new(it, has_others)));
        let mut reserved: f32 = offers.iter().map(|offer| offer.reserve(room)).sum();
        let (whole_room, count) = (room, blamed.len());
        for (served, (suspect, offer)) in blamed.into_iter().zip(offers).enumerate() {
            reserved -= offer.reserve(whole_room);
            let choose = |room| offer.best_within(room, reserved, count - served);
            let makes_late = suspect.cost.ms(suspect.quality) > room + period / 2.0;
            let is_impossible = suspect.quality.is_original && !suspect.best().is_original;
            let choices = [choose(room), choose(room - MARGIN * whole_room)];
            suspect.steer(now, choices, makes_late || is_impossible);
            room = (room - suspect.cost.ms(suspect.quality)).max(0.0);
        }
    }
}

/// A suspect's qualities with their costs, best first.
struct Offer {
    qualities: Vec<(Quality, f32)>,
    /// The cheapest is drawn even if there is no room for it.
    is_kept: bool,
}

impl Offer {
    fn new(suspect: &Suspect, has_others: bool) -> Self {
        let priced = |quality| (quality, suspect.cost.ms(quality));
        let qualities = Vec::from_iter(suspect.qualities().into_iter().map(priced));
        let is_bearable = qualities.last().is_some_and(|it| it.1 < UNUSABLE_MS);
        Self {
            is_kept: suspect.cost.excess().is_none() || !has_others && is_bearable,
            qualities,
        }
    }

    /// What must be left for it to be drawn at all, if that can be.
    fn reserve(&self, room: f32) -> f32 {
        let cheapest = self.qualities.last().map(|&(_, ms)| ms);
        cheapest.filter(|&ms| ms <= room).unwrap_or(0.0)
    }

    /// It shares the room with others, `sharers` in all, who need at least `reserved` of it.
    fn best_within(&self, room: f32, reserved: f32, sharers: usize) -> Quality {
        let all = &self.qualities;
        let whole = all.first().filter(|it| it.1 <= room - reserved);
        let fair = || all.iter().find(|it| it.1 <= room / sharers as f32);
        let least = || all.last().filter(|it| it.1 <= room || self.is_kept);
        (whole.or_else(fair).or_else(least)).map_or(Quality::HIDDEN, |it| it.0)
    }
}
