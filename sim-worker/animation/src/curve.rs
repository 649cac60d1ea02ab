//! Finding the keys around a frame, and easing between them.

use troupe_lanes::Real;
use troupe_protocol::pack::{Curve, Key};

/// How many of `keys` lie at or before `frame`. A good `guess` saves the search.
#[inline]
pub(crate) fn passed<K: Key>(keys: &[K], frame: f32, guess: usize) -> usize {
    let behind = |key: &K| key.frame() <= frame;
    let ahead = |index: usize| !keys.get(index).is_some_and(behind);
    if guess == 0 || !ahead(guess - 1) {
        if ahead(guess) {
            return guess;
        }
        if ahead(guess + 1) {
            return guess + 1;
        }
    }
    keys.partition_point(behind)
}

/// The keys on either side of a frame. Outside the track, both are its nearest key.
pub(crate) struct Segment<'a, K> {
    pub from: &'a K,
    pub to: &'a K,
}

impl<'a, K: Key> Segment<'a, K> {
    /// `keys` is not empty.
    #[inline]
    pub fn after(keys: &'a [K], passed: usize) -> Self {
        Self {
            from: &keys[passed.saturating_sub(1)],
            to: &keys[passed.min(keys.len() - 1)],
        }
    }

    pub fn around(keys: &'a [K], frame: f32) -> Option<Self> {
        (!keys.is_empty()).then(|| Self::after(keys, passed(keys, frame, 0)))
    }

    #[inline]
    pub fn frames(&self) -> f32 {
        self.to.frame() - self.from.frame()
    }

    /// From 0 to 1.
    #[inline]
    pub fn progress(&self, frame: f32) -> f32 {
        if self.frames() > 0.0 {
            (frame - self.from.frame()) / self.frames()
        } else {
            0.0
        }
    }
}

/// x1, y1, x2 and y2, from 0 to 1.
#[inline]
pub(crate) fn control_points(curve: Curve) -> [f32; 4] {
    curve.map(|byte| f32::from(byte.min(127)) * (1.0 / 127.0))
}

/// How far a value has come, when this share of the time between two keys has passed.
pub fn eased(curve: Curve, progress: f32) -> f32 {
    ease(control_points(curve), progress)
}

/// One coordinate of a Bézier from 0 to 1, as a polynomial.
#[derive(Clone, Copy)]
struct Cubic<F>([F; 3]);

impl<F: Real> Cubic<F> {
    #[inline(always)]
    fn through(first: F, second: F) -> Self {
        let (first, second) = (first * F::splat(3.0), second * F::splat(3.0));
        Self([first, second - first - first, F::one() + first - second])
    }

    #[inline(always)]
    fn at(self, t: F) -> F {
        let [linear, square, cube] = self.0;
        linear * t + (t * t) * (square + cube * t)
    }
}

/// The curve's y at `x`.
#[inline(always)]
pub(crate) fn ease<F: Real>([x1, y1, x2, y2]: [F; 4], x: F) -> F {
    // Newton's method fails where a curve stands upright, and authors like such curves.
    const BISECTIONS: usize = 9;
    let across = Cubic::through(x1, x2);
    let (mut t, mut width) = (F::zero(), 1.0);
    for _ in 0..BISECTIONS {
        width *= 0.5;
        let middle = t + F::splat(width);
        t = F::select(across.at(middle).less_or_equal(x), middle, t);
    }
    let (low, high) = (across.at(t), across.at(t + F::splat(width)));
    let part = ((x - low) / (high - low)).within(F::zero(), F::one());
    Cubic::through(y1, y2).at(t + part * F::splat(width))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn easing_follows_the_curve_even_at_its_extremes() {
        let bezier = |a: f32, b: f32, t: f64| {
            let s = 1.0 - t;
            3.0 * s * t * (s * f64::from(a) + t * f64::from(b)) + t * t * t
        };
        let bytes = [0, 1, 20, 64, 107, 127];
        for n in 0..bytes.len().pow(4) {
            let curve = [1, 6, 36, 216].map(|place| bytes[n / place % 6]);
            let points @ [x1, y1, x2, y2] = control_points(curve);
            assert_eq!(ease(points, 0.0), 0.0);
            for t in [0.05, 0.13, 0.3, 0.43, 0.61, 0.8, 0.93] {
                let eased = ease(points, bezier(x1, x2, t) as f32);
                let error = f64::from(eased) - bezier(y1, y2, t);
                assert!(error.abs() < 1e-4, "{curve:?} at {t}: off by {error}");
            }
        }
    }
}
