//! Changes the speed of a sound and keeps its pitch, by waveform-similarity overlap-add (WSOLA).
//!
//! A *head* reads the sound at its own pace, and so drifts from the show. Once in each hop it fades
//! over to a new head near the show's place, where the waveform continues best. Plain WSOLA would
//! repeat or drop drum beats, and move them. Here one head is timed to reach each onset just when
//! the show does, and the others keep clear of it.

use std::f32::consts::PI;

use crate::onset::{self, mono};
use crate::resample;

const HOP_SECONDS: f64 = 0.012;
/// How far to each side a head is looked for. Both sides together hold a period of 50 Hz.
const SEARCH_SECONDS: f64 = 0.010;
/// The search runs at no more than this rate first, and is then refined.
const COARSE_RATE: f64 = 12_000.0;
/// At the coarse rate, room for two hops and both sides of the search.
const COARSE_SAMPLES: usize = 576;

/// Places and lengths are in the sound's samples, unless they say otherwise.
pub struct Stretch {
    speed: f64,
    rate: f64,
    /// How far a head moves for each sample of the device.
    step: f64,
    /// In the device's samples, as is `elapsed`.
    hop: u32,
    elapsed: u32,
    /// The head that fades out and the one that fades in.
    heads: Option<[f64; 2]>,
    /// The last onset that a head was timed for.
    onset: f64,
    /// That onset sounds in the coming hop, which therefore keeps its head.
    holding: bool,
}

impl Stretch {
    pub fn new(speed: f64, rate: f64, device_rate: f64) -> Self {
        Self {
            speed,
            rate,
            step: rate / device_rate,
            hop: (HOP_SECONDS * device_rate).ceil() as u32,
            elapsed: 0,
            heads: None,
            onset: f64::NEG_INFINITY,
            holding: false,
        }
    }

    /// The next sample for the device, at which the show has reached `place`.
    pub fn read(&mut self, samples: &[[i16; 2]], place: f64) -> [f32; 2] {
        let [old, new] = match self.heads {
            Some(heads) if self.elapsed > 0 => heads,
            Some([_, old]) => [old, self.next_head(samples, place, old)],
            None => [self.next_head(samples, place, place); 2],
        };
        let share = 0.5 - 0.5 * (PI * self.elapsed as f32 / self.hop as f32).cos();
        self.heads = Some([old + self.step, new + self.step]);
        self.elapsed = (self.elapsed + 1) % self.hop;
        let from = resample::read(samples, old, self.step);
        if old == new {
            return from;
        }
        let to = resample::read(samples, new, self.step);
        [0, 1].map(|side| from[side] + (to[side] - from[side]) * share)
    }

    /// A head is heard for two hops: one as it fades in, and one as it fades out.
    fn next_head(&mut self, samples: &[[i16; 2]], place: f64, old: f64) -> f64 {
        if std::mem::take(&mut self.holding) {
            return old;
        }
        let (hop, search) = (f64::from(self.hop) * self.step, SEARCH_SECONDS * self.rate);
        // This one would be level with the show when it is loudest.
        let level = place + hop * (self.speed - 1.0);
        let due = place + 2.0 * hop * self.speed;
        let ahead = (place - 1.0).max(self.onset + 1.0)..due.max(level + search + 2.0 * hop);
        let next_onset = onset::first_in(samples, self.rate, ahead).unwrap_or(f64::INFINITY);
        if next_onset < due {
            (self.onset, self.holding) = (next_onset, true);
            return next_onset - (next_onset - place) / self.speed;
        }
        let (after_onset, before_onset) = (self.onset + hop, next_onset - 2.0 * hop);
        let earliest = ((level + search).min(before_onset) - 2.0 * search).max(after_onset);
        let latest = (earliest + 2.0 * search).min(before_onset).max(earliest);
        if (earliest..=latest).contains(&old) {
            return old;
        }
        let [from, earliest, latest] = [old, earliest, latest].map(|place| place.round() as i64);
        let best = most_alike(samples, self.rate, from, [earliest, latest]);
        old + (best - from) as f64
    }
}

/// The place from `earliest` to `latest` at which the next two hops look most as they do at `from`.
fn most_alike(samples: &[[i16; 2]], rate: f64, from: i64, [earliest, latest]: [i64; 2]) -> i64 {
    let stride = (rate / COARSE_RATE).ceil() as i64;
    let length = (2.0 * HOP_SECONDS * rate) as i64;
    let coarse = |start: i64| -> [f32; COARSE_SAMPLES] {
        std::array::from_fn(|at| {
            let start = start + at as i64 * stride;
            (start..start + stride).map(|at| mono(samples, at)).sum()
        })
    };
    let (wanted, offered) = (coarse(from), coarse(earliest));
    let wanted = &wanted[..(length / stride) as usize];
    let shift = best(0, (latest - earliest) / stride, |shift| {
        let offered = offered[shift as usize..].iter().copied();
        likeness(wanted.iter().copied().zip(offered))
    });
    let near = earliest + shift * stride;
    best(near - stride + 1, near + stride - 1, |place| {
        let pair = |at| (mono(samples, from + at), mono(samples, place + at));
        likeness((0..length).step_by(stride as usize).map(pair))
    })
}

/// The number with the highest score. In silence, where none stands out, it is the middle one.
fn best(first: i64, last: i64, score: impl Fn(i64) -> f32) -> i64 {
    let scored = (first..=last).map(|number| (number, score(number)));
    let higher = |best: (i64, f32), next: (i64, f32)| if next.1 > best.1 { next } else { best };
    scored.fold((first.midpoint(last), 0.0), higher).0
}

/// The correlation of two signals, whatever the loudness of the second.
fn likeness(pairs: impl Iterator<Item = (f32, f32)>) -> f32 {
    let sum = |(product, energy), (wanted, offered): (f32, f32)| {
        (product + wanted * offered, energy + offered * offered)
    };
    let (product, energy): (f32, f32) = pairs.fold((0.0, 1.0), sum);
    product / energy.sqrt()
}
